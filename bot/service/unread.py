"""The inbox: posted stories that a user may open and hasn't, and notices of new ones."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.service import requests
from bot.service.caller import Caller, Instance
from bot.storage import deletions, events, people, posts, properties, stories
from bot.values import Posted, StoredStory
from bot.values.work import Fetch, Notice, Outcome

SHOWN = 10
_LISTED_SECONDS = 30 * 86400
_NOTICE_SECONDS = 86400
"""A bot that was away for longer gives no notice of what it missed."""
_FETCH_SECONDS = 30
_MOST_CHATS = 20


@dataclass(frozen=True)
class Unread:
    series: bytes
    author_id: int | None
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
            return Unread(story.series, story.author_id, name, title or str(chat_id), parts)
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
    if any(posted.message_id is None for posted in entry.posts):
        raise Refused("not_fetched", title=entry.title)
    return entry


async def fetch_of(caller: Caller, entry: Unread, parts: Sequence[Posted]) -> Fetch:
    """A bot fetches by forwarding, to someone who has written to it, and deletes the copy.

    That shows them that it is a carrier, so only those admitted by name stand in for its reader.
    """
    through = [caller.user_id, entry.author_id]
    if parts[0].bot_id != caller.instance.bot_id:
        through += [
            await caller.db.call(properties.owner),
            *caller.deployment.settings.allowed_users,
        ]
        through += await caller.db.call(people.all_admitted)
    return Fetch(
        posts=tuple(parts), through=tuple(dict.fromkeys(filter(None, through)))[:_MOST_CHATS]
    )


async def ask_poster(caller: Caller, work: Fetch) -> Outcome | None:
    """Has the bot that posted a story fetch it. None if that bot doesn't answer in time."""
    deployment, deadline = caller.deployment, time.monotonic() + _FETCH_SECONDS
    name = await caller.db.call(
        requests.leave_for, deployment, work.posts[0].bot_id, caller.user_id, work
    )
    while request := await requests.load(deployment, name):
        if request.outcome or time.monotonic() > deadline:
            await request.close()
            return request.outcome
        await asyncio.sleep(0.2)
    return None


async def note_missing(caller: Caller, entry: Unread, posted: Posted) -> None:
    """The story's message was deleted from its group. Its author is told, once."""

    def note(session: Session) -> None:
        if posts.drop(session, entry.series, posted.chat_id) and entry.author_id:
            bot_id = deletions.last_bot(session, entry.author_id) or posted.bot_id
            notice = Notice(event="deleted", title=entry.title)
            requests.leave_for(session, caller.deployment, bot_id, entry.author_id, notice)

    await caller.db.call(note)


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
        """Each user who is owed a notice, with the story. Only a crash repeats one."""
        instance, began = self._instance, time.time()
        call, alias = instance.deployment.database.call, instance.deployment.keyring.alias
        for series, chat_id in await call(posts.since, self._since):
            story = await call(stories.get, series)
            parts = sum(posted.chat_id == chat_id for posted in story.posts) if story else 0
            done = alias("announced", instance.bot_id, series.hex(), chat_id)
            if not story or story.ended or parts < story.rows[0].parts:
                continue
            if await call(events.happened, done):
                continue
            for user_id in await call(people.notified, instance.bot_id):
                told = alias("told", user_id, series.hex())
                if not await call(events.happened, told) and await _entry(
                    Caller(instance, user_id), story
                ):
                    yield user_id, series
                    await call(events.note, told, _NOTICE_SECONDS)
            await call(events.note, done, _NOTICE_SECONDS)
        self._since = began - 20  # A slow commit, or another machine's clock, can date one earlier.
