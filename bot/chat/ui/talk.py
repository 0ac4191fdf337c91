"""The words and buttons of conversations, replies and the inbox."""

from collections.abc import Iterable, Mapping, Sequence

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, ReplyKeyboardMarkup

from bot.chat.ui import summaries
from bot.chat.ui.keyboards import TALK, button, rows
from bot.chat.ui.locale import Words, _, when
from bot.service.talk import IDLE_SECONDS, Sender
from bot.service.unread import SHOWN, Unread
from bot.values import Cover, Place, Route

NO_GROUPS = Words("A conversation needs an admitted group that we are both in.")
WHICH_WAY = Words("How should your secrets reach the group?")
LEFT = Words("The conversation is over. Your messages are no longer hidden.")
NO_WAY_BACK = Words("I can't tell whom that answers, so nothing was sent.")
NOTICE = Words("A new story is waiting for you.")
EMPTY = Words("No story is waiting for you.")
_WAYS: dict[Cover, Words] = {
    "story": Words("Each in the answer to my next /story"),
    "slot": Words("Each in the next daily story"),
}


def key_of(place: Place) -> str:
    return f"{place.chat_id}/{place.topic_id or ''}"


def places(known: Sequence[Place]) -> InlineKeyboardMarkup:
    return rows(*([button(place.title, "talk", key_of(place))] for place in known[:80]))


def ways(place: Place, rides: Iterable[Cover]) -> InlineKeyboardMarkup:
    key = key_of(place)
    return rows(*([button(_WAYS[ride](), "talk", key, ride)] for ride in rides))


def whom(route: Route, names: Mapping[int, str], limit: int = 40) -> str:
    if route.place is None:
        return summaries.readers(route, names, limit=limit)
    readers = summaries.readers(route, names, _("all who may read"), limit)
    return _("{readers} in {title}", readers=readers, title=route.place.title)


def _way(route: Route) -> str:
    if route.place is None:
        return _("I will give you the story to pass on.")
    if route.ride == "story":
        return _("It will ride in the answer to your next /story there.")
    return (
        _("It will ride in the next daily story.") if route.ride else _("I will post it at once.")
    )


def started(route: Route, names: Mapping[int, str]) -> str:
    return _(
        "From now on, each message that you send here is a secret for {whom}. {way}\n\n"
        "This lasts until you /leave, or are idle for {minutes} minutes.",
        whom=whom(route, names),
        way=_way(route),
        minutes=IDLE_SECONDS // 60,
    )


def meant_for(route: Route, names: Mapping[int, str], limit: int = 40) -> str:
    return _("Secret for {whom}", whom=whom(route, names, limit))


def reminder(route: Route, names: Mapping[int, str]) -> ReplyKeyboardMarkup:
    """It stays under the message box for as long as the conversation does."""
    words = meant_for(route, names, 2)
    return ReplyKeyboardMarkup(
        [[f"/leave · {words}"]],
        resize_keyboard=True,
        is_persistent=True,
        input_field_placeholder=words[:64],
    )


def _notices(on: bool, then: str) -> InlineKeyboardButton:
    return button(_("Notices: on") if on else _("Notices: off"), "notices", int(not on), then)


def options(notices: bool) -> tuple[str, InlineKeyboardMarkup]:
    buttons = rows([button(_("Readers"), "menu", TALK, "readers"), _notices(notices, TALK)])
    return _("With notices on, I tell you here of each new story for you."), buttons


def lapsed(route: Route, names: Mapping[int, str], ticket: str) -> tuple[str, InlineKeyboardMarkup]:
    text = _(
        "Your conversation had lapsed, so I sent nothing. Should this message go to {whom}?",
        whom=whom(route, names),
    )
    go_on, leave = _("Send it, and go on"), _("Drop it, and leave")
    return text, rows([button(go_on, "resume", ticket), button(leave, "leave", ticket)])


def ask_reply(route: Route, names: Mapping[int, str]) -> str:
    return _(
        "Send your answer, for {whom}. {way} Or /cancel.", whom=whom(route, names), way=_way(route)
    )


def sent(route: Route, names: Mapping[int, str]) -> str:
    return _("Sent to {whom}.", whom=whom(route, names))


def sender(known: Sender) -> str:
    values = {"name": known.name, "time": when(known.at)}
    if known.route.place is None:
        return _("From {name}, {time}.", **values)
    return _("From {name} in {title}, {time}.", title=known.route.place.title, **values)


def reply(message_id: int) -> InlineKeyboardMarkup:
    return rows([button(_("Reply"), "reply", message_id)])


def notice(series: bytes) -> InlineKeyboardMarkup:
    return rows([button(_("Read it"), "open", series.hex())])


def inbox(found: Sequence[Unread], notices: bool) -> tuple[str, InlineKeyboardMarkup]:
    shown = list(enumerate(found[:SHOWN][::-1], 1))
    lines = [
        f"{n}. {(e.author or _('Someone'))[:32]} · {e.title[:32]} · {when(e.posts[-1].at)}"
        for n, e in shown
    ]
    if len(found) > SHOWN:
        lines.append(_("Older ones follow once you have read these."))
    opens = [
        button(_("Read {number}", number=n), "open", e.series.hex(), "inbox") for n, e in shown
    ]
    buttons = rows(*(opens[n : n + 4] for n in range(0, SHOWN, 4)), [_notices(notices, "inbox")])
    return "\n".join(lines) or EMPTY(), buttons
