"""Finds the stories that a user may read in a text, with no model."""

import asyncio

from bot.service.caller import Caller
from bot.storage import stories
from bot.values import StoredStory
from bot.values.conversation import Text
from stega_core import digests
from stega_core.errors import MissingParts


async def find(caller: Caller, text: str) -> dict[StoredStory, set[int]]:
    """Each story that seems to be in the text, with the numbers of the parts that are."""
    phrases = await asyncio.to_thread(digests, caller.deployment.keyring.keys, text)
    located = await caller.db.call(stories.rows_with, phrases)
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
    texts, missing = [text], []
    for part in range(1, count + 1):
        key = f"part {story.series.hex()} {part}"
        if part in parts:
            await caller.conversation.put(Text(text=text), key, story.series)
        elif earlier := await caller.conversation.get(Text, key):
            texts.append(earlier.text)
        else:
            missing.append(part)
    if missing:
        raise MissingParts(missing, count)
    return "\n\n".join(dict.fromkeys(texts))


async def forget_parts(caller: Caller, series: bytes) -> None:
    await caller.conversation.drop(Text, f"part {series.hex()} ")
