"""Buttons. Their data names an action and its arguments, and is never trusted."""

from collections.abc import Iterable, Mapping, Sequence

from telegram import (
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    KeyboardButton,
    KeyboardButtonRequestChat,
    KeyboardButtonRequestUsers,
    ReplyKeyboardMarkup,
)

from bot.chat.ui import texts
from bot.values import Dictation, Place, StoredStory, Terms
from stega_core import PROFILES, STYLES

Line = Sequence[InlineKeyboardButton]

DEFAULTS = "me"
"""Stands in a button's data where a story's series would, for the user's defaults."""

ADMIT_PEOPLE, REMOVE_PEOPLE, ADMIT_GROUP = 1, 2, 3
"""The owner's pickers."""


def button(label: str, *data: object) -> InlineKeyboardButton:
    return InlineKeyboardButton(label, callback_data=":".join(map(str, data)))


def rows(*lines: Line) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup([line for line in lines if line])


def link(bot_name: str, payload: str) -> InlineKeyboardMarkup:
    return rows([InlineKeyboardButton("Open", url=f"https://t.me/{bot_name}?start={payload}")])


def cancel(request_id: str) -> InlineKeyboardMarkup:
    return rows([button("Cancel", "stop", request_id)])


def _terms(target: str, terms: Terms) -> list[Line]:
    once = f"Read once: {'yes' if terms.read_once else 'no'}"
    return [
        [button("Readers", "menu", target, "readers"), button("Expiry", "menu", target, "expiry")],
        [
            button(once, "once", target, int(not terms.read_once)),
            button(texts.copying(terms), "protect", target, int(not terms.is_protected)),
        ],
    ]


def _styles(target: str, version: int) -> list[InlineKeyboardButton]:
    kind = [button("Style or first words", "menu", target, "kind")] * (version > 1)
    return [button("Prompt or profile", "menu", target, "style"), *kind]


def panel(
    story: StoredStory,
    places: Sequence[Place],
    *,
    rewritable: bool,
    version: int,
    rides: Mapping[str, str],
) -> InlineKeyboardMarkup:
    target = story.series.hex()
    posts = [[button(f"Post to {p.title}", "post", target, n)] for n, p in enumerate(places)]
    lock = [] if story.locked else [button("Passphrase", "lock", target)]
    return rows(
        *([button(label, "ride", target, ride)] for ride, label in rides.items()),
        *posts[:80],  # Telegram takes 100 buttons.
        [button("Write another", "another", target)] * rewritable,
        _styles(target, version) * rewritable,
        *_terms(target, story.terms),
        [*lock, button("Done", "done", target)],
    )


def settings(terms: Terms, version: int) -> InlineKeyboardMarkup:
    return rows(_styles(DEFAULTS, version), *_terms(DEFAULTS, terms))


def menu(target: str, name: str) -> InlineKeyboardMarkup:
    choices = {
        "style": [
            button("My own prompt", "prompt", target),
            button("Any prompt", "anyprompt", target),
            *(button(f"{n}: {p.summary}", "profile", target, n) for n, p in PROFILES.items()),
        ],
        "kind": [
            *(button(f"{n}: {style.summary}", "kind", target, n) for n, style in STYLES.items()),
            button("My own first words", "begin", target),
            button("Any first words", "anybegin", target),
        ],
        "readers": [button("The group", "anyone", target), button("Named people", "named", target)],
        "expiry": [button(label, "expiry", target, s) for s, label in texts.LIFETIMES.items()],
    }[name]
    return rows(*([choice] for choice in choices), [button("Back", "back", target)])


def people_picker(request_id: int) -> ReplyKeyboardMarkup:
    request = KeyboardButtonRequestUsers(
        request_id, user_is_bot=False, max_quantity=10, request_name=True
    )
    return _picker(KeyboardButton("Choose people", request_users=request))


def group_picker() -> ReplyKeyboardMarkup:
    request = KeyboardButtonRequestChat(ADMIT_GROUP, chat_is_channel=False, bot_is_member=True)
    return _picker(KeyboardButton("Choose a group", request_chat=request))


def _picker(key: KeyboardButton) -> ReplyKeyboardMarkup:
    return ReplyKeyboardMarkup([[key]], resize_keyboard=True, one_time_keyboard=True)


def passphrase(ticket: str) -> InlineKeyboardMarkup:
    return rows([button("It has a passphrase", "unlock", ticket)])


def exposed(ticket: str) -> InlineKeyboardMarkup:
    return rows([button("Hide it anyway", "anyway", ticket), button("Drop it", "drop", ticket)])


def transcript(dictation: Dictation, nonce: int) -> InlineKeyboardMarkup:
    fixes = [
        [button(f"{dictation.text[doubt.start : doubt.end]} → {other}", "fix", nonce, d, a)]
        for d, doubt in enumerate(dictation.doubts)
        for a, other in enumerate(doubt.alternatives)
    ]
    last = [button("Hide it", "approve", nonce), button("Retype", "retype", nonce)]
    return rows(*fixes[:40], last)


def stories(revocable: Iterable[tuple[int, bytes]], skip: int, more: int) -> InlineKeyboardMarkup:
    revokes = [[button(f"Revoke {n}", "revoke", series.hex(), skip)] for n, series in revocable]
    return rows(*revokes, [button("Older", "stories", more)] if more else [])


def forget(nonce: str) -> InlineKeyboardMarkup:
    return rows([button("Erase everything", "forget", nonce), button("Keep", "keep")])


def admin(groups: Mapping[int, str], *more: Line) -> InlineKeyboardMarkup:
    return rows(
        [
            button("Admit people", "pick", ADMIT_PEOPLE),
            button("Remove people", "pick", REMOVE_PEOPLE),
        ],
        [button("Admit a group", "pick", ADMIT_GROUP)],
        *more,
        *([button(f"Remove {title}", "ungroup", id_)] for id_, title in list(groups.items())[:80]),
    )
