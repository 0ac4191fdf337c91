"""/inbox, and opening one of its stories by fetching it from its group."""

from itertools import groupby

from bot.chat.delivery.fetch import GONE, fetch
from bot.chat.delivery.talk import offer_options
from bot.chat.handlers import reveal
from bot.chat.handlers.panel import story_in
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, talk
from bot.errors import Refused
from bot.service import unread
from bot.values import Posted


async def show(turn: Turn, without: bytes = b"") -> None:
    found = [entry for entry in await unread.latest(turn) if entry.series != without]
    await turn.show(*talk.inbox(found, await unread.has_notices(turn)))


async def set_notices(turn: Turn, flag: str, then: str) -> None:
    await unread.set_notices(turn, flag != "0")
    await (offer_options(turn) if then == keyboards.TALK else show(turn))


async def _texts(turn: Turn, entry: unread.Unread, parts: list[Posted]) -> tuple[str, ...]:
    """Of parts that one bot posted."""
    work, own = await unread.fetch_of(turn, entry, parts), parts[0].bot_id == turn.instance.bot_id
    outcome = await (fetch if own else unread.ask_poster)(turn, work)
    if outcome is None:
        raise Refused("poster_away", title=entry.title)
    if outcome.failure:
        if outcome.failure.code == GONE:
            await unread.note_missing(turn, entry, parts[0])
        raise Refused(outcome.failure.code, title=entry.title)
    return outcome.stories


async def open_story(turn: Turn, target: str, source: str = "notice") -> None:
    entry, texts = await unread.find(turn, story_in(target)), list[str]()
    for _, parts in groupby(entry.posts, lambda posted: posted.bot_id):
        texts += await _texts(turn, entry, list(parts))
    await (show(turn, entry.series) if source == "inbox" else turn.discard(turn.tapped))
    turn.tapped = None
    await reveal.start(turn, "\n\n".join(texts), forwarded=True)
