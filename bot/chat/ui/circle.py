"""What a disguised bot says to its circle, beside all that any bot says."""

from collections.abc import Mapping

from telegram import InlineKeyboardMarkup

from bot.chat.ui import texts
from bot.chat.ui.keyboards import button, rows
from bot.service.admin import Admissions
from bot.service.cover import Carried
from bot.values.cover import WaitingSecret

COMMANDS = {
    "story": "Tell a story that carries nothing",
    "invite": "Bring a friend into the circle",
}
HELP = (
    "To everyone outside our circle I am only a storyteller, and most of my stories carry nothing. "
    "So if it can wait, let your secret answer your next /story in the group.\n\n"
    "/story - a story that carries nothing\n"
    "/invite - a one-time link for a friend"
)
WELCOME = "You were invited into the circle, so here is what I am really for."
RIDES = {"story": "Answer my next /story", "slot": "Take the next daily story"}
WHICH_GROUP = "In which group?"
NO_GROUPS = "I am in no admitted group yet."
WITHDRAWN = "Withdrawn. No story will carry it."
EXPIRED = "A secret of yours waited a week for its story, so I erased it. /stories has any others."
ASK_SLOTS = "Send the times and a time zone, as in 9:00 18:30 Europe/Berlin. Or off, or /cancel."
LET_INVITE, STOP_INVITING = 4, 5
"""The owner's pickers."""


def invitation(link: str, hours: int) -> str:
    return (
        f"This link works once, for {hours} hours. Whoever opens it joins the circle, so pass it "
        f"on in private:\n{link}"
    )


def joined(name: str) -> str:
    return f"{name} has joined the circle with your link."


def waiting(secret: WaitingSecret) -> str:
    title = secret.place.title
    ride = (
        f"your next /story in {title}"
        if secret.ride == "story"
        else f"the next daily story in {title}"
    )
    part = f" It goes in {secret.parts} parts, and part {secret.part} is next." * (secret.parts > 1)
    return f"A secret is waiting for {ride}, for up to a week.{part}"


def withdrawal(secret: WaitingSecret) -> InlineKeyboardMarkup:
    return rows([button("Withdraw", "withdraw", secret.series.hex())])


def carried(result: Carried) -> str:
    secret = result.secret
    what = (
        f"part {secret.part} of {secret.parts} of your secret"
        if secret.parts > 1
        else "your secret"
    )
    if result.code == "maybe_posted":
        return (
            f"I can't tell whether the story with {what} reached {secret.place.title}. "
            "Look there, and hide it again if not."
        )
    return f"My last story in {secret.place.title} carries {what}."


def admitted(found: Admissions, slots: Mapping[str, str]) -> str:
    invited = [f"{guest[:32]}, by {host[:32]}" for host, guest in found.invitations[-12:]]
    return "\n".join(
        [
            f"May invite: {texts.some(['you', *found.inviters.values()], 12)}",
            f"Invited: {'; '.join(invited) or 'nobody'}",
            *(
                f"Daily stories in {title[:32]}: {times}"
                for title, times in list(slots.items())[:5]
            ),
            "",
            "The circle is you and those people. A group's other members get only stories.",
        ]
    )
