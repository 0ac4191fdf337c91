"""The inbox: posted stories that a user may open and hasn't, and notices of new ones."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

from bot.errors import Refused
from bot.service.caller import Caller, Instance
from bot.storage import marks, people, posts, stories
from bot.values import Posted, StoredStory

SHOWN = 10
_LISTED_SECONDS = 30 * 86400
_NOTICE_SECONDS = 86400
"""A bot that was away for longer gives no notice of what it missed."""
_FIRST_SUPERGROUP = -(10**12)


@dataclass(frozen=True)
class Unread:
    series: bytes
    author: str | None
    title: str
    posts: list[Posted]
    """Its parts in one group, in order."""


async def _entry(caller: Caller, story: StoredStory | None) -> Unread | None:
    if not story or caller.user_id in (story.author_id, *story.read_by):
        return None
    if not await caller.access.may_receive(story):
        return None
    for chat_id in story.groups.intersection(await caller.access.groups()):
        parts = [posted for posted in story.posts if posted.chat_id == chat_id and posted.at]
        if len(parts) == story.rows[0].parts:
            author = [story.author_id] if story.author_id and not story.terms.unnamed else []
            name = next(iter((await caller.db.call(people.names, author)).values()), None)
            title = await caller.instance.directory.title(chat_id)
            return Unread(story.series, name, title or str(chat_id), parts)
    return None


async def latest(caller: Caller) -> list[Unread]:
    """One more than are shown, if there are that many. The newest is first."""
    groups, found = await caller.access.groups(), list[Unread]()
    since = time.time() - _LISTED_SECONDS
    for series in await caller.db.call(posts.unread, caller.user_id, groups, since):
        if entry := await _entry(caller, await caller.db.call(stories.get, series)):
            found.append(entry)
        if len(found) > SHOWN:
            break
    return found


async def find(caller: Caller, series: bytes) -> Unread:
    """Whatever the reason that a story isn't there for this user, the refusal is the same."""
    if (entry := await _entry(caller, await caller.db.call(stories.get, series))) is None:
        raise Refused("not_waiting")
    for posted in entry.posts:
        # In a basic group each bot has its own ids for messages.
        foreign = posted.bot_id != caller.instance.bot_id and posted.chat_id > _FIRST_SUPERGROUP
        if foreign or posted.message_id is None:
            raise Refused("other_bots" if foreign else "not_fetched", title=entry.title)
    return entry


async def note_missing(caller: Caller, entry: Unread) -> None:
    """Only the bot that posted a message is sure that it is gone, and not just out of its sight."""
    if all(posted.bot_id == caller.instance.bot_id for posted in entry.posts):
        await caller.db.call(posts.drop, entry.series, entry.posts[0].chat_id)


async def has_notices(caller: Caller) -> bool:
    return await caller.db.call(people.notifier, caller.user_id) is not None


async def set_notices(caller: Caller, wanted: bool) -> None:
    """They come from this bot, since the user may never have written to the others."""
    bot_id = caller.instance.bot_id if wanted else None
    await caller.db.call(people.set_notifier, caller.user_id, bot_id)


class Notices:
    def __init__(self, instance: Instance) -> None:
        self._instance, self._since = instance, time.time() - _NOTICE_SECONDS

    async def due(self) -> AsyncIterator[tuple[int, bytes]]:
        """Each user who is owed a notice, with the story. Each is given once."""
        instance, began = self._instance, time.time()
        call, alias = instance.deployment.database.call, instance.deployment.keyring.alias
        for series, chat_id in await call(posts.since, self._since):
            story = await call(stories.get, series)
            parts = sum(posted.chat_id == chat_id for posted in story.posts) if story else 0
            done = alias("announced", instance.bot_id, series, chat_id)
            if not story or story.ended or parts < story.rows[0].parts:
                continue
            if await call(marks.marked, done):
                continue
            for user_id in await call(people.notified, instance.bot_id):
                told = alias("told", user_id, series)
                if not await call(marks.marked, told) and await _entry(
                    Caller(instance, user_id), story
                ):
                    await call(marks.mark, told, "notice", _NOTICE_SECONDS)
                    yield user_id, series
            await call(marks.mark, done, "notice", _NOTICE_SECONDS)
        self._since = began - 20  # A slow commit, or another machine's clock, can date one earlier.
