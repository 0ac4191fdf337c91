"""Buttons. Their data names an action and its arguments, and is never trusted."""

from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from telegram import (
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    KeyboardButton,
    KeyboardButtonRequestChat,
    KeyboardButtonRequestUsers,
    ReplyKeyboardMarkup,
    WebAppInfo,
)

from bot.chat.ui.locale import _
from bot.values import Dictation

Line = Sequence[InlineKeyboardButton]

DEFAULTS, TALK = "me", "talk"
"""Stand in a button's data where a story's series would, for the defaults and the conversation."""

LINK_BYTES = 4000
"""Of the links under one message. Telegram is reported to refuse over 10 kB of buttons in all."""

ADMIT_PEOPLE, REMOVE_PEOPLE, ADMIT_GROUP = 1, 2, 3
"""The owner's pickers."""


def button(label: str, *data: object) -> InlineKeyboardButton:
    return InlineKeyboardButton(label, callback_data=":".join(map(str, data)))


def rows(*lines: Line) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup([line for line in lines if line])


def link(bot_name: str, payload: str) -> InlineKeyboardMarkup:
    return rows([InlineKeyboardButton(_("Open"), url=f"https://t.me/{bot_name}?start={payload}")])


def cancel(request_id: str) -> InlineKeyboardMarkup:
    return rows([button(_("Cancel"), "stop", request_id)])


def back(target: str) -> Line:
    return [button(_("Back"), "back", target)]


def groups(titles: Mapping[int, str], *data: object) -> list[Line]:
    """A button for each, whose data ends with its key."""
    return [[button(title, *data, key)] for key, title in list(titles.items())[:80]]


def page(url: str | None, story: str = "") -> Line:
    """The story goes in the fragment, which the page's host never receives."""
    if url is None:
        return []
    filled = f"{url}#story={quote(story, safe='')}"
    if story and len(filled) <= LINK_BYTES:
        return [InlineKeyboardButton(_("Try it in the page"), web_app=WebAppInfo(filled))]
    return [InlineKeyboardButton(_("Open the page"), web_app=WebAppInfo(url))]


def people_picker(request_id: int) -> ReplyKeyboardMarkup:
    request = KeyboardButtonRequestUsers(
        request_id, user_is_bot=False, max_quantity=10, request_name=True
    )
    return _picker(KeyboardButton(_("Choose people"), request_users=request))


def group_picker() -> ReplyKeyboardMarkup:
    request = KeyboardButtonRequestChat(ADMIT_GROUP, chat_is_channel=False, bot_is_member=True)
    return _picker(KeyboardButton(_("Choose a group"), request_chat=request))


def _picker(key: KeyboardButton) -> ReplyKeyboardMarkup:
    return ReplyKeyboardMarkup([[key]], resize_keyboard=True, one_time_keyboard=True)


def passphrase(ticket: str, *more: Line) -> InlineKeyboardMarkup:
    return rows([button(_("It has a passphrase"), "unlock", ticket)], *more)


def hide_anyway(ticket: str) -> InlineKeyboardMarkup:
    return rows(
        [button(_("Hide it anyway"), "anyway", ticket), button(_("Drop it"), "drop", ticket)]
    )


def transcript(dictation: Dictation, nonce: int) -> InlineKeyboardMarkup:
    fixes = [
        [button(f"{dictation.text[doubt.start : doubt.end]} → {other}", "fix", nonce, d, a)]
        for d, doubt in enumerate(dictation.doubts)
        for a, other in enumerate(doubt.alternatives)
    ]
    last = [button(_("Hide it"), "approve", nonce), button(_("Retype"), "retype", nonce)]
    return rows(*fixes[:40], last)


def stories(revocable: Iterable[tuple[int, bytes]], skip: int, more: int) -> InlineKeyboardMarkup:
    revokes = [
        [button(_("Revoke {number}", number=n), "revoke", series.hex(), skip)]
        for n, series in revocable
    ]
    return rows(*revokes, [button(_("Older"), "stories", more)] if more else [])


def forget(nonce: str) -> InlineKeyboardMarkup:
    return rows([button(_("Erase everything"), "forget", nonce), button(_("Keep"), "keep")])


def admin(groups: Mapping[int, str], *more: Line) -> InlineKeyboardMarkup:
    return rows(
        [
            button(_("Admit people"), "pick", ADMIT_PEOPLE),
            button(_("Remove people"), "pick", REMOVE_PEOPLE),
        ],
        [button(_("Admit a group"), "pick", ADMIT_GROUP)],
        *more,
        [button(_("A group's language"), "grouplanguage")],
        *(
            [button(_("Remove {title}", title=title), "ungroup", id_)]
            for id_, title in list(groups.items())[:80]
        ),
    )
