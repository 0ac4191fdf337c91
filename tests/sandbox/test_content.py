"""Every kind of content and of update, as python-telegram-bot reads it."""

import pytest
from telegram import Update
from telegram.constants import MessageAttachmentType

from bot.sandbox import (
    OTHER_KINDS,
    OTHER_UPDATES,
    TEXTLESS_KINDS,
    Attachment,
    NotPossible,
    sample_update,
)

FILES = ("document", "voice", "audio", "photo", "sticker", "animation", "video", "video_note")


def messages(client):
    return [update.message for update in client.updates()]


def test_each_kind_of_file_arrives_and_a_gif_is_a_document_too(a, private):
    for kind in FILES:
        private.send_file(Attachment(kind, b"data", "name"))
        (message,) = messages(a)
        assert message[kind]
        assert bool(message.document) == (kind in ("document", "animation"))


def test_an_album_is_an_update_for_each_file_with_one_caption(a, private):
    private.send_album(*[Attachment("photo", b"x")] * 3, caption="/hide", captioned=1)
    items = messages(a)
    assert [item.caption for item in items] == [None, "/hide", None]
    assert {item.media_group_id for item in items} == {items[0].media_group_id} != {None}
    with pytest.raises(NotPossible):
        private.send_album(Attachment("photo", b"x"), Attachment("document", b"x"))


def test_a_rich_message_has_blocks_and_no_text(a, private):
    sent = private.send_rich("Once upon a time.\n\nEnd.")
    (message,) = messages(a)
    styled = {"type": "bold", "text": ["On", {"type": "italic", "text": "ce "}]}
    assert (sent.text, message.text) == ("Once upon a time.\n\nEnd.", None)
    assert message.api_kwargs["rich_message"]["blocks"] == [
        {"type": "paragraph", "text": [styled, "upon a time."]},
        {"type": "blockquote", "blocks": [{"type": "paragraph", "text": "End."}]},
    ]


def test_a_reply_to_another_chat_has_a_quote_of_limited_length(a, person, private, group):
    story = person.chat(group).send("word " * 300)
    private.send("/reveal", quote=story)
    (message,) = messages(a)
    assert message.reply_to_message is None
    assert message.quote.text == story.text[:1024]
    assert (message.external_reply.chat.id, message.external_reply.message_id) == (
        group.id,
        story.id,
    )


def test_every_other_kind_of_content_parses_and_holds_its_text(a, private):
    assert set(MessageAttachmentType) - {*FILES, *OTHER_KINDS} == {"successful_payment"}
    for kind in OTHER_KINDS:
        sent = private.send_other(kind, "needle")
        (message,) = messages(a)
        assert message.text is None
        assert message.api_kwargs[kind] if kind == "hologram" else message[kind]
        held = "needle" in message.to_json()
        assert held == (sent.text == "needle") == (kind not in TEXTLESS_KINDS)


def test_every_other_kind_of_update_parses_whatever_is_allowed(sandbox, a, person, group):
    modelled = {"message", "edited_message", "my_chat_member"}
    assert {*OTHER_UPDATES, *modelled} == {*Update.ALL_TYPES, "telepathy"}
    a.get_updates(allowed_updates=["message"])
    for kind in OTHER_UPDATES:
        sandbox.deliver(a.account, kind, sample_update(kind, person, group))
        (update,) = a.updates()
        assert update.api_kwargs[kind] if kind == "telepathy" else update[kind]


@pytest.mark.parametrize("dated", [True, False])
def test_a_reaction_arrives_as_an_edit_that_changes_nothing(a, private, dated):
    private.react(private.messages[0], edit_date=dated)
    (update,) = a.updates()
    assert update.edited_message.text == "/start"
    assert bool(update.edited_message.edit_date) == dated


def test_an_answer_needs_its_thread_in_a_private_topic(a, person, private):
    window = person.chat(a.account, private.add_topic("Keys"))
    window.send("/hide")
    (message,) = a.heard()
    assert message.is_topic_message
    a.send_message(person.id, "lost")
    a.send_message(person.id, "found", message_thread_id=message.message_thread_id)
    assert [[m.text for m in w.replies] for w in (private, window)] == [["lost"], ["found"]]


def test_protected_content_can_be_neither_copied_nor_saved(a, person, private):
    for protect in (False, True):
        a.send_document(person.id, b"key", caption="yours", protect_content=protect)
    free, protected = private.replies
    assert (private.copy(free), private.save(free)) == ("yours", b"key")
    for take in (private.copy, private.save):
        with pytest.raises(NotPossible, match="protected"):
            take(protected)
