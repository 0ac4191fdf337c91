"""The words and buttons with which the circle takes someone in."""

from collections.abc import Sequence

from telegram import InlineKeyboardMarkup

from bot.chat.ui.keyboards import button, rows
from bot.chat.ui.locale import Words, _, when
from bot.service.invitations import HOURS, OpenLink
from bot.values.conversation import Applicant

WELCOME = Words("You were invited into the circle, so here is what I am really for.")
DECLINED = Words(
    "Declined. They were told nothing. The link is still open: /invites can withdraw it."
)
WITHDRAWN = Words("That link is withdrawn.")
_MOST_LISTED = 30


def invitation(link: str, name: str) -> tuple[str, InlineKeyboardMarkup]:
    terms = _(
        "This link works once, for {hours} hours. Pass it on in private. Whoever opens it finds "
        "only a storyteller, until you approve them here:",
        hours=HOURS,
    )
    return f"{terms}\n{link}", rows([button(_("Withdraw"), "unlink", name)])


def application(applicant: Applicant) -> tuple[str, InlineKeyboardMarkup]:
    """Anyone can take any name, so what Telegram vouches for has a line of its own."""
    account = str(applicant.user_id) + (f", @{applicant.username}" if applicant.username else "")
    text = _(
        "{name} has opened your link.\nAccount: {account}\n"
        "Anyone can take that name, so approve them only if you know that it is your friend.",
        name=" ".join(applicant.name.split()),
        account=account,
    )
    key = applicant.key
    return text, rows([button(_("Approve"), "letin", key), button(_("Decline"), "decline", key)])


def joined(applicant: Applicant) -> str:
    return _("{name} has joined the circle with your link.", name=applicant.name)


def listing(links: Sequence[OpenLink], user_id: int) -> tuple[str, InlineKeyboardMarkup]:
    shown = list(enumerate(links[-_MOST_LISTED:], 1))
    lines = [
        f"{n}. {when(link.made_at)}" + ("" if link.host_id == user_id else f" · {link.host[:32]}")
        for n, link in shown
    ]
    buttons = (
        [button(_("Withdraw {number}", number=n), "unlink", link.name, "list")] for n, link in shown
    )
    text = "\n".join([_("Open links, by when they were made:"), *lines])
    return text if links else _("No link is open."), rows(*buttons)
