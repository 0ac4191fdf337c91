"""/inbox, and the taps that open its stories."""

from bot.chat.delivery import inbox
from bot.chat.delivery.talk import offer_options
from bot.chat.handlers import reveal
from bot.chat.handlers.panel import story_in
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, talk
from bot.service import requests, unread


async def show(turn: Turn, without: bytes = b"") -> None:
    found = [entry for entry in await unread.latest(turn) if entry.series != without]
    await turn.show(*talk.inbox(found, None if turn.disguised else await unread.has_notices(turn)))


async def set_notices(turn: Turn, flag: str, then: str) -> None:
    await unread.set_notices(turn, flag != "0")
    await (offer_options(turn) if then == keyboards.TALK else show(turn))


async def open_story(turn: Turn, target: str, source: str = "notice") -> None:
    entry = await unread.find(turn, story_in(target))
    text = await inbox.text_of(turn, entry)
    await (show(turn, entry.series) if source == "inbox" else turn.discard(turn.tapped))
    turn.tapped = None
    await reveal.start(turn, text, forwarded=True)


async def read_all(turn: Turn) -> str | None:
    """A reading that is under way gets to the new stories by itself."""
    await reveal.change_subject(turn)
    tapped, turn.tapped = turn.tapped, None
    is_reading = await requests.is_reading_inbox(turn) or await inbox.read_next(turn)
    await turn.discard(tapped)
    return None if is_reading else talk.EMPTY()
