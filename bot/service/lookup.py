"""Finds the stories that a user may read in a text, with no model."""

import asyncio
from itertools import islice

from bot.service.caller import Caller
from bot.storage import stories
from bot.values import StoredStory
from bot.values.conversation import StoryParts
from stega_core import MAX_TEXT_CHARS, Row, digests
from stega_core.errors import MissingParts


async def find(caller: Caller, text: str) -> dict[StoredStory, set[int]]:
    """Each story that seems to be in the text, with the numbers of the parts that are."""
    phrases = await asyncio.to_thread(digests, caller.deployment.keyring.keys, text)
    remaining, located = iter(phrases), set[Row]()
    while some := list(islice(remaining, 900)):  # Other users' queries go in between.
        located.update(await caller.db.call(stories.rows_with, some))
    # Two stories on one prompt may share twelve words by chance, but hardly twenty-four.
    sure = [row for row in located if {row.digest, row.spare_digest} <= phrases]
    found = {}
    for series in {row.series for row in sure or located}:
        story = await caller.db.call(stories.get, series)
        if story and await caller.access.may_read(story):
            found[story] = {row.part for row in located if row.series == series}
    return found


async def gather(caller: Caller, story: StoredStory, parts: set[int], text: str) -> str:
    """The text with the story's other parts from earlier messages, or else MissingParts."""
    count = len(story.rows)
    if len(parts) == count:
        return text
    earlier = await caller.conversation.get(StoryParts, story.series)
    if earlier and len(whole := "\n\n".join(dict.fromkeys([text, earlier.text]))) <= MAX_TEXT_CHARS:
        text, parts = whole, parts | earlier.numbers
    await caller.conversation.put(StoryParts(text=text, numbers=frozenset(parts)), story.series)
    if missing := set(range(1, count + 1)) - parts:
        raise MissingParts(missing, count)
    return text
