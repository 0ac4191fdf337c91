"""The inbox: posted stories that a user may open and hasn't, and notices of new ones."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.service import chats, circle, requests
from bot.service.caller import Caller, Instance
from bot.storage import events, people, posts, properties, stories
from bot.values import Posted, StoredStory
from bot.values.work import Fetch, Notice, Outcome

SHOWN = 10
_LISTED_SECONDS = 30 * 86400
_NOTICE_SECONDS = 86400
"""A bot that was away for longer gives no notice of what it missed."""
_REMINDER_SECONDS = 7 * 86400
"""For so long, the circle gets a new notice in place of one that was cleared away unread."""
_ROUND_SECONDS = 600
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
    locked: bool


async def _entry(caller: Caller, story: StoredStory | None) -> Unread | None:
    if not story or caller.user_id in (story.author_id, *story.read_by):
        return None
    if not await caller.access.may_receive(story):
        return None
    for chat_id in story.groups:
        if not (story.has_members or chat_id in await caller.access.groups()):
            continue
        parts = [posted for posted in story.posts if posted.chat_id == chat_id and posted.at]
        if len(parts) == story.rows[0].parts:
            author = [story.author_id] if story.author_id and not story.terms.unnamed else []
            name = next(iter((await caller.db.call(people.names, author)).values()), None)
            title = await chats.title(caller, chat_id)
            return Unread(story.series, story.author_id, name, title, parts, story.locked)
    return None


async def _unread(caller: Caller, seconds: float = _LISTED_SECONDS) -> list[bytes]:
    """Those that may wait for the user, in the order in which they were sent."""
    groups, since = await caller.access.groups(), time.time() - seconds
    return await caller.db.call(posts.unread, caller.user_id, groups, since)


async def _entries(caller: Caller, listed: Sequence[bytes]) -> AsyncIterator[Unread]:
    for series in listed:
        if entry := await _entry(caller, await caller.db.call(stories.get, series)):
            yield entry


async def latest(caller: Caller) -> list[Unread]:
    """One more than are shown, if there are that many. The newest is first."""
    found = []
    async for entry in _entries(caller, (await _unread(caller))[::-1]):
        found.append(entry)
        if len(found) > SHOWN:
            break
    return found


async def in_order(caller: Caller, passed: Collection[bytes] = ()) -> AsyncIterator[Unread]:
    """As they were sent. Those that need a passphrase come last, and so hold up no other."""
    locked = []
    async for entry in _entries(caller, [s for s in await _unread(caller) if s not in passed]):
        if entry.locked:
            locked.append(entry)
        else:
            yield entry
    for entry in locked:
        yield entry


async def find(caller: Caller, series: bytes) -> Unread:
    """Whatever the reason that a story isn't there for this user, the refusal is the same."""
    if (entry := await _entry(caller, await caller.db.call(stories.get, series))) is None:
        raise Refused("not_waiting")
    return entry


async def fetch_of(caller: Caller, entry: Unread, parts: Sequence[Posted]) -> Fetch:
    """A bot fetches by forwarding, to someone who has written to it, and deletes the copy.

    That shows them that it is a carrier, so only those admitted by name stand in for its reader.
    """
    if any(posted.message_id is None for posted in parts):
        raise Refused("not_fetched", title=entry.title)
    author = entry.author_id and Caller(caller.instance, entry.author_id)
    is_in = author and (not caller.disguised or await author.access.is_admitted())
    through = [caller.user_id, entry.author_id if is_in else None]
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


async def why_not_fetched(caller: Caller, entry: Unread, posted: Posted) -> Refused:
    """A bot can fetch nothing until someone in the circle has written to it."""
    unvisited = await caller.db.call(properties.unvisited_bots) if caller.disguised else {}
    if name := unvisited.get(str(posted.bot_id)):
        return Refused("poster_unvisited", bot=f"@{name}")
    return Refused("not_fetched", title=entry.title)


async def note_missing(caller: Caller, entry: Unread, posted: Posted) -> None:
    """The story's message was deleted from its group. Its author is told, once."""

    def note(session: Session) -> None:
        if posts.drop(session, entry.series, posted.chat_id) and entry.author_id:
            bot_id = people.usual_bot(session, entry.author_id) or posted.bot_id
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
        self._seen: set[tuple[bytes, float]] = set()
        self._round_at = 0 if instance.deployment.settings.disguise else math.inf

    async def due(self) -> AsyncIterator[int]:
        """Each user for whom a story waits that they were not told of. Only a crash repeats one."""
        instance, began, settings = self._instance, time.time(), self._instance.deployment.settings
        call, alias = instance.deployment.database.call, instance.deployment.keyring.alias
        window, lasting = (
            (_REMINDER_SECONDS, settings.chat_seconds)
            if settings.disguise
            else (_NOTICE_SECONDS, _NOTICE_SECONDS)
        )
        recent = await call(posts.since, self._since)
        if recent - self._seen or began >= self._round_at:
            for user_id in await self._audience():
                reader = Caller(instance, user_id)
                names = {
                    series: alias("told", instance.bot_id, user_id, series.hex())
                    for series in await _unread(reader, window)
                }
                untold = [s for s in names if not await call(events.happened, names[s])]
                if news := [entry.series async for entry in _entries(reader, untold)]:
                    yield user_id
                for series in news:
                    await call(events.note, names[series], lasting)
            self._round_at = began + _ROUND_SECONDS if settings.disguise else math.inf
        # A slow commit, or another machine's clock, can date a post earlier.
        self._seen, self._since = recent, began - 20

    async def _audience(self) -> list[int]:
        """Those who asked, or the circle. Every bot tries someone who has written to none."""
        instance, call = self._instance, self._instance.deployment.database.call
        if not instance.deployment.settings.disguise:
            return await call(people.notified, instance.bot_id)
        members = sorted(await circle.members(instance))
        return [u for u in members if await call(people.notifier, u) in (None, instance.bot_id)]
