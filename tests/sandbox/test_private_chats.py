"""First contact, deleting, protection, buttons and files."""

import pytest
import telegram
from telegram.error import BadRequest, Forbidden, InvalidToken

from bot.sandbox import NotPossible


def button(data):
    key = telegram.InlineKeyboardButton("Post", callback_data=data)
    return telegram.InlineKeyboardMarkup([[key]])


def test_a_revoked_token_is_refused(a):
    a.account.token = "1:another"
    with pytest.raises(InvalidToken):
        a.get_me()


def test_a_bot_can_write_only_to_those_who_started_it_and_did_not_block_it(a, person):
    with pytest.raises(Forbidden, match="initiate"):
        a.send_message(person.id, "hello")
    person.chat(a.account).send("/start")
    a.send_message(person.id, "hello")
    person.block(a.account)
    with pytest.raises(Forbidden, match="blocked"):
        a.send_message(person.id, "hello")


@pytest.mark.parametrize(
    ("payload", "command"),
    [
        ("x" * 64, "/start " + "x" * 64),
        ("a--_", "/start a--_"),
        ("x" * 65, "/start"),
        ("a.b", "/start"),
    ],
)
def test_a_deep_link_carries_64_plain_characters(a, person, payload, command):
    person.open_link(f"https://t.me/a_bot?start={payload}")
    assert a.heard()[0].text == command


def test_a_message_can_be_deleted_for_48_hours(sandbox, a, private):
    first, second = private.send("first"), private.send("second")
    sandbox.age(47 * 3600)
    a.delete_message(private.person.id, first.id)
    sandbox.age(3600)
    with pytest.raises(BadRequest, match="can't be deleted"):
        a.delete_message(private.person.id, second.id)
    assert [message.text for message in private.messages] == ["/start", "second"]


def test_protected_content_can_be_neither_forwarded_nor_copied(a, b, person, private):
    a.send_message(person.id, "story")
    a.send_message(person.id, "secret", protect_content=True)
    story, secret = private.messages[-2:]
    other = person.chat(b.account)
    other.forward(story)
    assert b.heard()[0].forward_origin.sender_user.username == "a_bot"
    for passing_on in (other.forward, other.paste):
        with pytest.raises(NotPossible, match="protected"):
            passing_on(secret)


def test_button_data_is_limited_to_64_bytes(a, person, private):
    a.send_message(person.id, "fits", reply_markup=button("é" * 32))
    with pytest.raises(BadRequest, match=r"(?i)button_data_invalid"):
        a.send_message(person.id, "over", reply_markup=button("é" * 32 + "x"))


def test_a_tap_carries_any_data_and_is_answered_within_ten_seconds(sandbox, a, person, private):
    a.send_message(person.id, "Choose", reply_markup=button("post"))
    tap = private.tap(private.messages[-1], "Post")
    private.tap_data(private.messages[-1], "forged")
    honest, forged = (update.callback_query for update in a.updates())
    assert (honest.data, forged.data, forged.from_user.id) == ("post", "forged", person.id)
    a.answer_callback_query(honest.id, "Posted")
    assert sandbox.answer(tap) == "Posted"
    sandbox.age(11)
    with pytest.raises(BadRequest, match="too old"):
        a.answer_callback_query(forged.id)


def test_the_user_picker_names_people_with_no_username(sandbox, a, person, private):
    reader = sandbox.add_person("Reader")
    key = telegram.KeyboardButton("Pick", request_users=telegram.KeyboardButtonRequestUsers(7))
    a.send_message(person.id, "Who?", reply_markup=telegram.ReplyKeyboardMarkup([[key]]))
    private.pick_users(reader)
    shared = a.updates()[0].message.users_shared
    assert (shared.request_id, shared.users[0].user_id) == (7, reader.id)


def test_an_edit_arrives_with_no_message(a, private):
    private.edit(private.messages[0], "/hide this")
    (update,) = a.updates()
    assert (update.message, update.edited_message.text) == (None, "/hide this")


def test_an_edit_must_change_something(a, person, private):
    sent = a.send_message(person.id, "10%")
    a.edit_message_text("20%", person.id, sent.id)
    assert private.expect("10%").text == "20%"
    with pytest.raises(BadRequest, match="not modified"):
        a.edit_message_text("20%", person.id, sent.id)


def test_files_keep_their_bytes_both_ways(a, b, person, private):
    data = bytes(range(256)) + b"\r\n"
    private.send_document(data, "key.bin")
    file_id = a.updates()[0].message.document.file_id
    assert a.run(a.get_file(file_id).download_as_bytearray()) == data
    with pytest.raises(BadRequest, match="file_id"):
        b.get_file(file_id)
    a.send_document(person.id, data, filename="secret.bin")
    assert (private.messages[-1].file.name, private.messages[-1].file.data) == ("secret.bin", data)


def test_downloads_stop_at_20_megabytes(a, private):
    private.send_voice(bytes(20 * 2**20 + 1), duration=5)
    with pytest.raises(BadRequest, match="too big"):
        a.get_file(a.updates()[0].message.voice.file_id)


def test_stickers_and_photos_have_no_text(a, private):
    private.send_sticker()
    private.send_photo(caption="look")
    sticker, photo = (update.message for update in a.updates())
    assert sticker.sticker and photo.photo
    assert (sticker.text, photo.text, photo.caption) == (None, None, "look")


def test_the_narrowest_command_menu_is_shown(a, person, private, group):
    a.set_my_commands([("help", "Help")])
    a.set_my_commands([("hide", "Hide")], telegram.BotCommandScopeAllPrivateChats())
    assert private.menu(a.account) == {"hide": "Hide"}
    assert person.chat(group).menu(a.account) == {"help": "Help"}
