"""Finds the stories that a user may read in a text, with no model."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.service.caller import Caller
from bot.storage import events, stories
from bot.values import StoredStory
from bot.values.conversation import StoryParts
from stega_core import MAX_TEXT_CHARS, Row, digests
from stega_core.copies.matching import matches
from stega_core.errors import MissingParts

MOST_AT_ONCE = 10
_DOUBTFUL = 24
"""The most stories that are looked at when none matches both of its digests."""
_TOLD_SECONDS = 90 * 86400


@dataclass(frozen=True)
class Located:
    story: StoredStory
    parts: set[int]
    """Those that seem to be in the text."""
    digests: frozenset[bytes]
    """Those of its rows that the text has."""


async def find(caller: Caller, text: str, most: int = _DOUBTFUL) -> list[Located]:
    """The likeliest first. A story that the user may not read has no effect on the answer."""
    phrases = await asyncio.to_thread(digests, caller.deployment.keyring.keys, text)
    remaining, located = iter(phrases), set[Row]()
    while some := list(islice(remaining, 900)):  # Other users' queries go in between.
        located.update(await caller.db.call(stories.rows_with, some))
    # Stories that start alike share the first digest, but hardly the spare one.
    sure = {row.series for row in located if {row.digest, row.spare_digest} <= phrases}
    ranked = sorted(located, key=lambda row: row.spare_digest not in phrases)
    doubtful = dict.fromkeys(row.series for row in ranked if row.series not in sure)
    found: list[Located] = []
    taken: set[bytes] = set()
    for series in [*sure, *islice(doubtful, _DOUBTFUL)]:
        rows = [row for row in located if row.series == series]
        seen = phrases & {digest for row in rows for digest in (row.digest, row.spare_digest)}
        if len(found) > most or (series not in sure and seen <= taken):
            continue
        story = await caller.db.call(stories.get, series)
        if story and await caller.access.may_read(story):
            found.append(Located(story, {row.part for row in rows}, frozenset(seen)))
            taken |= seen if series in sure else set()
    spare = {row.series for row in located if row.spare_digest in phrases}
    return sorted(found, key=lambda m: (m.story.series not in spare, -m.story.created_at))


def note_told(session: Session, rows: Iterable[Row]) -> None:
    """For stories that a bot posts or tells. Everyone knows who wrote those, so it is no leak."""
    for row in rows:
        for digest in (row.digest, row.spare_digest):
            events.note(session, digest.hex(), _TOLD_SECONDS)


async def was_told(caller: Caller, text: str) -> bool:
    """Whether the text has a story that a bot posted or told, whatever it carries and for whom."""
    remaining = iter(await asyncio.to_thread(digests, caller.deployment.keyring.keys, text))
    while some := [digest.hex() for digest in islice(remaining, 900)]:
        if await caller.db.call(events.happened, *some):
            return True
    return False


async def in_order(
    caller: Caller, text: str, found: list[Located], most: int = MOST_AT_ONCE
) -> list[Located]:
    """One for each story that the text seems to hold, in its order, but the incomplete last."""
    distinct: list[Located] = []
    for match in found:
        if not any(match.digests <= other.digests for other in distinct):
            distinct.append(match)
    if len(distinct) > most:
        raise Refused("too_many_at_once", most=most)
    if len(distinct) < 2:
        return distinct
    rows = [row for match in distinct for row in match.story.rows]
    places = await asyncio.to_thread(matches, caller.deployment.keyring.keys, text, rows)
    starts = {place.row.series: min(place.starts or place.spare_hint) for place in places[::-1]}
    return sorted(
        distinct, key=lambda m: (len(m.parts) < m.story.rows[0].parts, starts[m.story.series])
    )


async def gather(caller: Caller, match: Located, text: str) -> str:
    """The text with the story's other parts from earlier messages, or else MissingParts."""
    story, parts = match.story, match.parts
    count = story.rows[0].parts
    if len(parts) == count:
        return text
    earlier = await caller.conversation.get(StoryParts, story.series)
    if earlier and len(whole := "\n\n".join(dict.fromkeys([text, earlier.text]))) <= MAX_TEXT_CHARS:
        text, parts = whole, parts | earlier.numbers
    await caller.conversation.put(StoryParts(text=text, numbers=frozenset(parts)), story.series)
    if missing := set(range(1, count + 1)) - parts:
        raise MissingParts(missing, count)
    return text
