"""What Telegram's servers and apps do to text."""

import random

import pytest
from telegram import MessageEntity
from telegram.error import BadRequest

from bot.sandbox.text import MAX_TEXT, Entity, Formatted, as_stored, split


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("a\tb\x01c", "a b c"),
        ("a\r\nb", "a\nb"),
        ("a\u2028\u202eb\u030a\u0333\u033f", "ab"),
        (" \n a  b \n", "a  b"),
        ("a\xa0b -- **c** :)", "a\xa0b -- **c** :)"),
    ],
)
def test_the_server_cleans_what_a_bot_sends(a, private, sent, stored):
    assert a.send_message(private.person.id, sent).text == stored
    assert private.messages[-1].text == stored


def test_blank_text_is_refused(a, private):
    with pytest.raises(BadRequest, match="empty"):
        a.send_message(private.person.id, " \t\r\n")


def test_limits_count_code_points(a, private):
    chat_id = private.person.id
    assert len(a.send_message(chat_id, "😀" * 4096).text) == 4096
    assert len(a.send_document(chat_id, b"x", caption="😀" * 1024).caption) == 1024
    with pytest.raises(BadRequest, match="too long"):
        a.send_message(chat_id, "a" * 4097)
    with pytest.raises(BadRequest, match="caption is too long"):
        a.send_document(chat_id, b"x", caption="a" * 1025)


def test_entity_offsets_count_utf16(a, private):
    sent = a.send_message(private.person.id, "😀 key", entities=[MessageEntity("spoiler", 3, 3)])
    assert private.messages[-1].spoiler == "key"
    assert sent.parse_entity(sent.entities[0]) == "key"
    with pytest.raises(BadRequest, match=r"(?i)utf-16"):
        a.send_message(private.person.id, "😀", entities=[MessageEntity("spoiler", 0, 1)])


def test_a_parse_mode_is_refused(a, private):
    with pytest.raises(BadRequest, match="parse_mode"):
        a.send_message(private.person.id, "1 < 2", parse_mode="HTML")


def test_apps_rewrite_what_people_type(a, private):
    private.send("a--b <<c>> :) **d** `e--f`")
    (message,) = a.heard()
    assert message.text == "a—b «c» 🙂 d e--f"
    marked = {entity.type: text for entity, text in message.parse_entities().items()}
    assert marked == {"bold": "d", "code": "e--f"}


def test_names_tags_commands_and_dotted_words_become_links(a, private):
    private.send("@name #tag /word end.Then")
    types = [entity.type for entity in a.heard()[0].entities]
    assert types == ["mention", "hashtag", "bot_command", "url"]


def test_apps_split_a_long_message(a, private):
    private.send("word " * 1000)
    assert [len(message.text.split()) for message in a.heard()] == [819, 181]


def test_copying_several_messages_stamps_each_and_spoils_spacing(a, private):
    first, second = private.send("one two\n\nthree"), private.send("four")
    lines = private.paste(first, second).text.split("\n")
    header = "Sender, ["
    assert [line[:9] for line in lines] == [header, "one\xa0two", "three", "", header, "four"]


def test_splitting_loses_nothing():
    dice = random.Random(1)
    for _ in range(50):
        text = "".join(dice.choices("a \n", [5000, dice.randrange(9), 1], k=dice.randrange(20000)))
        assert "".join(split(text)) == text
        assert max(map(len, split(text))) <= MAX_TEXT


def test_an_entity_keeps_its_letters_through_cleaning():
    dice = random.Random(2)
    for _ in range(2000):
        before, after = ("".join(dice.choices("a \n\r\t😀\u202a", k=4)) for _ in range(2))
        start = len(before)
        stored = as_stored(Formatted(f"{before}X\rY{after}", (Entity("bold", start, start + 3),)))
        assert [stored.text[e.start : e.end] for e in stored.entities] == ["XY"]
        assert as_stored(stored) == stored
