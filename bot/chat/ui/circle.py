"""What a disguised bot says to its circle, beside all that any bot says."""

import math
from collections.abc import Mapping

from telegram import InlineKeyboardMarkup

from bot.chat.ui import summaries, texts
from bot.chat.ui.keyboards import Line, button, rows
from bot.chat.ui.locale import Words, _, duration, ngettext
from bot.chat.ui.outcomes import shut_out
from bot.chat.ui.summaries import some
from bot.service.admin import Admissions
from bot.service.circle import CircleMember
from bot.service.setup import Checklist, Step
from bot.service.waiting import Receipt
from bot.values.cover import WaitingSecret

_COMMANDS = {
    "revoke": Words("Close all of your stories"),
    "story": Words("Tell a story that carries nothing"),
}
_INVITE = {
    "invite": Words("Bring a friend into the circle"),
    "invites": Words("See or withdraw open links"),
}
WITHDRAWN = Words("Withdrawn. No story will carry it.")
IN_DOUBT = Words("I can't tell whether the story with your secret arrived, so it goes again.")
ALL_REVOKED = Words("Revoked. None of those stories opens for anyone.")
ASK_SLOTS = Words(
    "Send the times and a time zone, as in 9:00 18:30 Europe/Berlin. Or off, or /cancel."
)
NOTICES = {
    "expired": Words(
        "A secret of yours waited a week for its story, so I erased it. /stories has any others."
    ),
    "deleted": Words(
        "A story of yours was deleted from {title} before all had read it. Hide it again."
    ),
    "moved": Words("I can no longer use {title}, so your secrets wait for a story in {name}."),
    "stranded": Words(
        "I can no longer use {title}. Your secrets go on waiting, and move by themselves once the "
        "owner admits another group. If another of our bots is still there, write to that one."
    ),
    "kicked": Words(
        "@{name} was removed from {title}. To carry on, add it again, or add it to another group "
        "and admit that with /admin."
    ),
}
_STEPS: dict[Step, Words] = {
    "add": Words(
        "Add me to a group as an ordinary member. I need no admin's rights. The group sees who "
        "adds me, so leave that to someone outside the circle if you can."
    ),
    "admit": Words('Tap "Admit a group".'),
    "daily": Words('Tap "Daily stories". Without them, messages wait until a member sends /story.'),
    "visit": Words("Send /start in private to {bots}, so that their stories can be fetched."),
    "invite": Words("Send /invite for each friend, and approve them once they open the link."),
}
LET_INVITE, STOP_INVITING = 4, 5
"""The owner's pickers."""


def menu(member: CircleMember) -> dict[str, Words]:
    commands = texts.PRIVATE_COMMANDS | _COMMANDS
    if member.may_invite:
        commands |= _INVITE
    return commands | texts.OWNER_COMMANDS if member.is_owner else commands


def help_text(may_invite: bool, chat_seconds: int) -> str:
    commands = _(
        "To everyone outside our circle I am only a storyteller. Your secrets ride in the stories "
        "that anyone asks me for, so you need type nothing in the group.\n\n"
        "/talk - choose your readers once, then just type\n"
        "/inbox - read all that waits for you; reply to a secret to answer it\n"
        "/hide - one secret, with its own readers, expiry or passphrase\n"
        "/stories - what waits, and who has read yours\n"
        "/revoke - close all of your stories\n"
        "/forget - erase what is stored about you"
    )
    if may_invite:
        commands += "\n" + _("/invite - a link for a friend; /invites lists the open ones")
    limits = _(
        "I delete each message here after a while ({time}). If you are silent for that long, I "
        "play the storyteller to you too, until you send /talk or /inbox, so remember those.\n\n"
        "Telegram and this bot's operator can see what you type here.",
        time=duration(chat_seconds),
    )
    return f"{commands}\n\n{limits}"


def _waiting(kept: WaitingSecret, wait: float) -> list[str]:
    title, sharing = kept.place.title, len(kept.label.cuts) + 1 if kept.label else 1
    lines = [_("A secret is waiting for the next story in {title}.", title=title)]
    if sharing > 1:
        lines.append(_("Your messages that share that story: {count}.", count=sharing))
    if kept.parts > 1:
        lines.append(
            _(
                "It goes in {parts} parts, and part {part} is next.",
                parts=kept.parts,
                part=kept.part,
            )
        )
    if wait == math.inf:
        lines.append(_("Likely wait: long, since nobody has asked for a story there this week."))
    else:
        lines.append(_("Likely wait: {time}.", time=duration(max(wait, 60))))
    if not kept.terms.unnamed:
        lines.append(_("Your own /story there would hurry it, but the group sees who asks."))
    return lines


def receipt(found: Receipt | None, title: str) -> tuple[str, InlineKeyboardMarkup]:
    if found is None:
        return texts.STORY_GONE(), rows()
    lines, buttons = [_("A story in {title} carries your secret.", title=title)], rows()
    if found.kept:
        lines = _waiting(found.kept, found.wait)
        buttons = rows([button(_("Withdraw"), "withdraw", found.kept.series.hex())])
    lines += [summaries.readers_line(found.terms, found.readers), shut_out(found.outside, True)]
    return "\n".join(lines).strip(), buttons


def more_waiting(count: int) -> str:
    return ngettext(
        "{count} older secret is waiting too.", "{count} older secrets are waiting too.", count
    )


def ask_revoke(nonce: str, is_owner: bool) -> tuple[str, InlineKeyboardMarkup]:
    text = _(
        "This closes all of your stories for good, withdraws those that wait, and clears this chat."
    )
    lines = [[button(_("Revoke all of mine"), "revokeall", nonce, "own")]]
    if is_owner:
        text += " " + _("As the owner, you can do the same for everyone. Nobody is told.")
        lines.append([button(_("Revoke the whole circle's"), "revokeall", nonce, "circle")])
    return text, rows(*lines, [button(_("Keep"), "keep")])


def checklist(left: Checklist, lost: list[str]) -> str:
    lines = [
        _(
            "I can't use {title}: I am not in it, may not write there, or it restricts saving "
            "content.",
            title=title[:32],
        )
        for title in lost[:3]
    ]
    if steps := [_STEPS[step] for step in left.steps if step in _STEPS]:
        bots = some([f"@{name}" for name in left.unvisited], 5)
        lines.append(_("Left to do, in order:"))
        lines += [f"{number}. {step(bots=bots)}" for number, step in enumerate(steps, 1)]
    return "\n".join(lines)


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
