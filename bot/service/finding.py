"""Finds the stories in a text, with no model."""

import asyncio

from bot.service.deployment import Deployment
from bot.service.notes import Notes, Text
from bot.storage import stories
from bot.storage.stories import Record
from stega_core import digests
from stega_core.errors import MissingParts


async def find(deployment: Deployment, text: str) -> dict[Record, set[int]]:
    """Each living story that seems to be in the text, with the numbers of the parts that are."""
    keys, database = deployment.keyring.keys, deployment.database
    phrases = await asyncio.to_thread(digests, keys, text)
    located = await database.call(stories.rows_with, phrases)
    # Two stories on one prompt may share twelve words by chance, but hardly twenty-four.
    sure = [row for row in located if {row.digest, row.spare_digest} <= phrases]
    found = {}
    for series in {row.series for row in sure or located}:
        story = await database.call(stories.get, series)
        if story and not story.ended:
            found[story] = {row.part for row in located if row.series == series}
    return found


async def gather(notes: Notes, story: Record, parts: set[int], text: str) -> str:
    """The text with the story's other parts from earlier messages, or else MissingParts."""
    count = len(story.rows)
    if len(parts) == count:
        return text
    texts, missing = [text], []
    for part in range(1, count + 1):
        name = f"part {story.series.hex()} {part}"
        if part in parts:
            await notes.put(name, Text(text=text), series=story.series)
        elif earlier := await notes.get(name, Text):
            texts.append(earlier.text)
        else:
            missing.append(part)
    if missing:
        raise MissingParts(missing, count)
    return "\n\n".join(dict.fromkeys(texts))


async def forget_parts(notes: Notes, series: bytes) -> None:
    await notes.drop(f"part {series.hex()} ")
