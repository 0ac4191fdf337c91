"""What a disguised bot says to its circle, beside all that any bot says."""

from collections.abc import Mapping

from telegram import InlineKeyboardMarkup

from bot.chat.ui.keyboards import Line, button, rows
from bot.chat.ui.locale import Words, _
from bot.chat.ui.outcomes import shut_out
from bot.chat.ui.summaries import some
from bot.service.admin import Admissions
from bot.service.cover import Carried
from bot.values.cover import WaitingSecret

COMMANDS = {
    "story": Words("Tell a story that carries nothing"),
    "invite": Words("Bring a friend into the circle"),
}
HELP = Words(
    "To everyone outside our circle I am only a storyteller, and most of my stories carry nothing. "
    "So if it can wait, let your secret answer your next /story in the group.\n\n"
    "/story - a story that carries nothing\n"
    "/invite - a one-time link for a friend"
)
WELCOME = Words("You were invited into the circle, so here is what I am really for.")
RIDES = {"story": Words("Answer my next /story"), "slot": Words("Take the next daily story")}
WITHDRAWN = Words("Withdrawn. No story will carry it.")
EXPIRED = Words(
    "A secret of yours waited a week for its story, so I erased it. /stories has any others."
)
ASK_SLOTS = Words(
    "Send the times and a time zone, as in 9:00 18:30 Europe/Berlin. Or off, or /cancel."
)
LET_INVITE, STOP_INVITING = 4, 5
"""The owner's pickers."""


def invitation(link: str, hours: int) -> str:
    terms = _(
        "This link works once, for {hours} hours. Whoever opens it joins the circle, so pass it "
        "on in private:",
        hours=hours,
    )
    return f"{terms}\n{link}"


def joined(name: str) -> str:
    return _("{name} has joined the circle with your link.", name=name)


def waiting(secret: WaitingSecret) -> str:
    title = secret.place.title
    if secret.ride == "story":
        text = _(
            "A secret is waiting for your next /story in {title}, for up to a week.", title=title
        )
    else:
        text = _(
            "A secret is waiting for the next daily story in {title}, for up to a week.",
            title=title,
        )
    parts = _(
        "It goes in {parts} parts, and part {part} is next.", parts=secret.parts, part=secret.part
    )
    warning = _("Readers will see who asked for that story, though you are unnamed.")
    exposed = secret.terms.unnamed and secret.ride == "story"
    return " ".join([text, *[parts] * (secret.parts > 1), *[warning] * exposed])


def withdrawal(secret: WaitingSecret) -> InlineKeyboardMarkup:
    return rows([button(_("Withdraw"), "withdraw", secret.series.hex())])


def carried(result: Carried) -> str:
    secret = result.secret
    if result.code == "maybe_posted":
        text = _(
            "I can't tell whether the story with your secret reached {title}. "
            "Look there, and hide it again if not.",
            title=secret.place.title,
        )
    else:
        text = _("My last story in {title} carries your secret.", title=secret.place.title)
    part = _("That was part {part} of {parts}.", part=secret.part, parts=secret.parts)
    return " ".join([text, *[part] * (secret.parts > 1), shut_out(result.shut_out)]).strip()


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
