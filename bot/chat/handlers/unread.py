"""/inbox, and opening one of its stories by fetching it from its group."""

from functools import partial

from telegram.error import BadRequest

from bot.chat.delivery.talk import offer_options
from bot.chat.handlers import reveal
from bot.chat.handlers.panel import story_in
from bot.chat.transport.incoming import text_in
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, talk
from bot.errors import Refused, Unreachable
from bot.service import unread
from bot.values import Posted


async def show(turn: Turn, without: bytes = b"") -> None:
    found = [entry for entry in await unread.latest(turn) if entry.series != without]
    await turn.show(*talk.inbox(found, await unread.has_notices(turn)))


async def set_notices(turn: Turn, flag: str, then: str) -> None:
    await unread.set_notices(turn, flag != "0")
    await (offer_options(turn) if then == keyboards.TALK else show(turn))


async def _fetch(turn: Turn, posted: Posted) -> str:
    """A bot can read an old message only by forwarding it, so the copy is deleted at once."""
    forward = partial(
        turn.api.bot.forward_message, turn.user_id, posted.chat_id, posted.message_id or 0
    )
    copy = await turn.api.call(partial(forward, disable_notification=True))
    await turn.discard(copy.message_id)
    return text_in(copy)


async def open_story(turn: Turn, target: str, source: str = "notice") -> None:
    entry = await unread.find(turn, story_in(target))
    try:
        text = "\n\n".join([await _fetch(turn, posted) for posted in entry.posts])
    except (BadRequest, Unreachable) as error:
        if "not found" not in str(error):
            raise Refused("not_fetched", title=entry.title) from None
        await unread.note_missing(turn, entry)
        raise Refused("message_gone", title=entry.title) from None
    await (show(turn, entry.series) if source == "inbox" else turn.discard(turn.tapped))
    turn.tapped = None
    await reveal.start(turn, text, forwarded=True)
