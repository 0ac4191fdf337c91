"""Tells a user that stories wait for them, and reads them all, one after another."""

from collections import defaultdict
from itertools import groupby

from bot.chat.delivery.fetch import GONE, fetch
from bot.chat.delivery.secret import announce
from bot.chat.turn import Turn
from bot.chat.ui import outcomes, talk
from bot.errors import Refused
from bot.service import reveal, unread
from bot.values.conversation import ShownMessage
from stega_core.errors import RevealError

_NOTICE = "notice"


async def give_notice(turn: Turn) -> None:
    """It takes the last one's place."""
    earlier = await turn.conversation.get(ShownMessage, _NOTICE)
    message = await turn.say(talk.NOTICE(), talk.notice())
    await turn.conversation.put(ShownMessage(message_id=message.message_id), _NOTICE)
    await turn.discard(earlier.message_id if earlier else None)


async def text_of(turn: Turn, entry: unread.Unread) -> str:
    """Each part is fetched from its group by the bot that posted it."""
    texts: list[str] = []
    for bot_id, own in groupby(entry.posts, lambda posted: posted.bot_id):
        work = await unread.fetch_of(turn, entry, parts := list(own))
        outcome = await (fetch if bot_id == turn.instance.bot_id else unread.ask_poster)(turn, work)
        if outcome is None:
            raise Refused("poster_away", title=entry.title)
        if outcome.failure and outcome.failure.code == GONE:
            await unread.note_missing(turn, entry, parts[0])
            raise Refused(GONE, title=entry.title)
        if outcome.failure:
            raise await unread.why_not_fetched(turn, entry, parts[0])
        texts += outcome.stories
    return "\n\n".join(texts)


def _source(entry: unread.Unread) -> object:
    """If one story can't be fetched from here, no other can."""
    return frozenset((p.bot_id, p.chat_id, p.message_id is None) for p in entry.posts)


async def read_next(turn: Turn, passed: tuple[bytes, ...] = ()) -> bool:
    """Starts on the oldest story that is not `passed`. Its delivery then goes on to the next.

    False if none was left.
    """
    refusals: dict[object, str] = {}
    missed: defaultdict[str, list[unread.Unread]] = defaultdict(list)
    text = None
    async for entry in unread.in_order(turn, passed):
        passed = (*passed, entry.series)
        if _source(entry) in refusals:
            missed[refusals[_source(entry)]].append(entry)
            continue
        try:
            text = await text_of(turn, entry)
            break
        except Refused as refusal:
            missed[words := outcomes.error(refusal)].append(entry)
            if str(refusal) != GONE:
                refusals[_source(entry)] = words
    for words, entries in missed.items():
        await turn.say(talk.missed(words, entries))
    if text is None:
        return bool(missed)
    try:
        started = await reveal.start(turn, text, passed=passed)
    except RevealError as error:
        await turn.say(outcomes.error(error))
        started = None
    await announce(turn, started)
    if started is None or isinstance(started, reveal.NoSecret):
        await read_next(turn, passed)
    return True
