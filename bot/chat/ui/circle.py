"""What a disguised bot says to its circle, beside all that any bot says."""

from collections.abc import Mapping

from telegram import InlineKeyboardMarkup

from bot.chat.ui import texts
from bot.chat.ui.keyboards import Line, button, rows
from bot.chat.ui.locale import Words, _
from bot.chat.ui.outcomes import shut_out
from bot.chat.ui.summaries import some
from bot.service.admin import Admissions
from bot.service.circle import CircleMember
from bot.values import Cover
from bot.values.cover import WaitingSecret
from bot.values.work import Notice

_STORY = {"story": Words("Tell a story that carries nothing")}
_INVITE = {"invite": Words("Bring a friend into the circle")}
WELCOME = Words("You were invited into the circle, so here is what I am really for.")
WITHDRAWN = Words("Withdrawn. No story will carry it.")
ASK_SLOTS = Words(
    "Send the times and a time zone, as in 9:00 18:30 Europe/Berlin. Or off, or /cancel."
)
LET_INVITE, STOP_INVITING = 4, 5
"""The owner's pickers."""


def menu(member: CircleMember) -> dict[str, Words]:
    commands = texts.PRIVATE_COMMANDS | _STORY
    if member.may_invite:
        commands |= _INVITE
    return commands | texts.OWNER_COMMANDS if member.is_owner else commands


def help_text(may_invite: bool) -> str:
    text = _(
        "To everyone outside our circle I am only a storyteller, and most of my stories carry "
        "nothing. Your secret waits for one of them. In the group, type nothing to me but /story."
        "\n\n/story - a story that carries nothing"
    )
    return "\n".join([text, _("/invite - a one-time link for a friend")]) if may_invite else text


def ride(kind: Cover, unnamed: bool) -> str:
    if kind == "slot":
        return _("Take the next daily story")
    return _("Take the next story that another asks for") if unnamed else _("Answer my next /story")


def invitation(link: str, hours: int) -> str:
    terms = _(
        "This link works once, for {hours} hours. Whoever opens it joins the circle, so pass it "
        "on in private:",
        hours=hours,
    )
    return f"{terms}\n{link}"


def joined(name: str) -> str:
    return _("{name} has joined the circle with your link.", name=name)


def _awaited(ride: Cover | None, unnamed: bool, title: str) -> str:
    if ride == "slot":
        return _(
            "A secret is waiting for the next daily story in {title}, for up to a week.",
            title=title,
        )
    if unnamed:
        return _(
            "A secret is waiting for someone else's /story in {title}, for up to a week.",
            title=title,
        )
    return _("A secret is waiting for your next /story in {title}, for up to a week.", title=title)


def waiting(secret: WaitingSecret) -> str:
    text = _awaited(secret.ride, secret.terms.unnamed, secret.place.title)
    parts = _(
        "It goes in {parts} parts, and part {part} is next.", parts=secret.parts, part=secret.part
    )
    return f"{text} {parts}" if secret.parts > 1 else text


def withdrawal(secret: WaitingSecret) -> InlineKeyboardMarkup:
    return rows([button(_("Withdraw"), "withdraw", secret.series.hex())])


def notice(told: Notice, names_shut_out: list[str]) -> str:
    if told.event == "expired":
        return _(
            "A secret of yours waited a week for its story, so I erased it. "
            "/stories has any others."
        )
    if told.event == "deleted":
        return _(
            "A story of yours was deleted from {title} before all had read it. Hide it again.",
            title=told.title,
        )
    if told.event == "in_doubt":
        lost = _("I can't tell whether the story with your secret arrived, so it goes again.")
        return f"{lost} {_awaited(told.ride, told.unnamed, told.title)}"
    lines = [_("My last story in {title} carries your secret.", title=told.title)]
    if told.parts > 1:
        lines.append(_("That was part {part} of {parts}.", part=told.part, parts=told.parts))
    if told.part < told.parts and told.ride == "story" and not told.unnamed:
        lines.append(_("Send /story there again for the next. It opens after the last."))
    elif told.part < told.parts:
        lines.append(_("The next goes by itself, in a later story. It opens after the last."))
    return " ".join([*lines, shut_out(names_shut_out)]).strip()


def admitted(found: Admissions, slots: Mapping[str, str]) -> str:
    invited = [
        _("{guest}, by {host}", guest=guest[:32], host=host[:32])
        for host, guest in found.invitations[-12:]
    ]
    return "\n".join(
        [
            _("May invite: {names}", names=some([_("you"), *found.inviters.values()], 12)),
            _("Invited: {names}", names="; ".join(invited) or _("nobody")),
            *(
                _("Daily stories in {title}: {times}", title=title[:32], times=times)
                for title, times in list(slots.items())[:5]
            ),
            "",
            _("The circle is you and those people. A group's other members get only stories."),
        ]
    )


def owners_buttons() -> list[Line]:
    inviting = [
        button(_("Let people invite"), "pick", LET_INVITE),
        button(_("Stop them"), "pick", STOP_INVITING),
    ]
    return [inviting, [button(_("Daily stories"), "slots")]]
