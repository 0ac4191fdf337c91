"""The words and buttons of conversations, replies and the inbox."""

from collections.abc import Mapping, Sequence

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, ReplyKeyboardMarkup

from bot.chat.ui import summaries
from bot.chat.ui.keyboards import TALK, button, rows
from bot.chat.ui.locale import Words, _, when
from bot.service.talk import IDLE_SECONDS, Answered, Sender
from bot.service.unread import SHOWN, Unread
from bot.values import Place, Route

NO_GROUPS = Words("A conversation needs an admitted group that we are both in.")
LEFT = Words("The conversation is over. Your messages are no longer hidden.")
NO_WAY_BACK = Words("I can't tell whom that answers, so nothing was sent.")
NOTICE = Words("A new story is waiting for you.")
EMPTY = Words("No story is waiting for you.")


def key_of(place: Place) -> str:
    return f"{place.chat_id}/{place.topic_id or ''}"


def places(known: Sequence[Place]) -> InlineKeyboardMarkup:
    return rows(*([button(place.title, "talk", key_of(place))] for place in known[:80]))


def whom(route: Route, names: Mapping[int, str], limit: int = 40) -> str:
    if route.place is None:
        return summaries.readers(route, names, limit=limit)
    anyone = _("the whole circle") if route.ride else _("all who may read")
    readers = summaries.readers(route, names, anyone, limit)
    return _("{readers} in {title}", readers=readers, title=route.place.title)


def _way(route: Route) -> str:
    if route.place is None:
        return _("I will give you the story to pass on.")
    if route.ride:
        return _("It will ride in the next story there, whoever asks for it.")
    return _("I will post it at once.")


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


def options(notices: bool | None) -> tuple[str, InlineKeyboardMarkup]:
    """The circle has no choice of `notices`."""
    readers = button(_("Readers"), "menu", TALK, "readers")
    if notices is None:
        return _("You can change the readers here."), rows([readers])
    buttons = rows([readers, _notices(notices, TALK)])
    return _("With notices on, I tell you here of each new story for you."), buttons


def lapsed(route: Route, names: Mapping[int, str], ticket: str) -> tuple[str, InlineKeyboardMarkup]:
    text = _(
        "I have sent nothing yet. Should this message go to {whom}?",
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
    if known.title is None:
        return _("From {name}, {time}.", **values)
    return _("From {name} in {title}, {time}.", title=known.title, **values)


def also_to(known: Sender) -> str:
    others = summaries.some(known.others, 12)
    text = _("Also to: {names}.", names=others) if others else _("Only to you.")
    left = _("{name} is no longer in the circle.", name=known.name)
    return f"{text} {left}" if known.has_left else text


def in_answer(to: Answered) -> str:
    return _("It answers {name}, {time}.", name=to.name, time=when(to.at))


def had_written(to: Answered) -> str:
    return _("↳ In answer to {name}:", name=to.name)


def reply(message_id: int, known: Sender) -> InlineKeyboardMarkup:
    if known.has_left or not known.others:
        return rows([button(_("Reply"), "reply", message_id)])
    alone = button(_("Only to {name}", name=known.name[:32]), "reply", message_id, "author")
    return rows([button(_("Reply to all"), "reply", message_id), alone])


def notice() -> InlineKeyboardMarkup:
    return rows([button(_("Read it"), "read")])


def missed(cause: str, entries: Sequence[Unread]) -> str:
    """The times tell a reader which of the group's stories to look for."""
    times = [when(posted.at) for entry in entries for posted in entry.posts]
    return "\n".join([cause, _("Posted at:"), *times[:40]])


def inbox(found: Sequence[Unread], notices: bool | None) -> tuple[str, InlineKeyboardMarkup]:
    """The circle has no choice of `notices`, and picks out only a story that has a passphrase."""
    shown = list(enumerate(found[:SHOWN][::-1], 1))
    lines = [
        f"{n}. {(e.author or _('Someone'))[:32]} · {e.title[:32]} · {when(e.posts[-1].at)}"
        for n, e in shown
    ]
    if len(found) > SHOWN:
        lines.append(_("Older ones are waiting too."))
    opens = [
        button(_("Read {number}", number=n), "open", e.series.hex(), "inbox")
        for n, e in shown
        if e.locked or notices is not None
    ]
    buttons = rows(
        [button(_("Read all"), "read")] if len(found) > len(opens) or len(found) > 1 else [],
        *(opens[n : n + 4] for n in range(0, SHOWN, 4)),
        [] if notices is None else [_notices(notices, "inbox")],
    )
    return "\n".join(lines) or EMPTY(), buttons
