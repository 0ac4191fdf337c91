"""Posting a story to a group, where it stands alone, and never twice by accident."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from sqlalchemy.orm import Session

from bot.errors import NotSent, Refused, Stale, Unreachable
from bot.service import chats, lookup, requests
from bot.service.caller import Caller
from bot.storage import claims, groups, posts, stories
from bot.values import Place, Posted
from bot.values.conversation import Panel, StorySecret, Text
from bot.values.work import Post

Code = Literal["posted", "altered", "maybe_posted", "not_posted"]
Send = Callable[[int, str], Awaitable[tuple[int, bool]]]
"""Sends a text to a chat once. It gives the message's id, and whether the text was altered."""
_IN_DOUBT = 0
"""In place of a message's id."""


@dataclass(frozen=True)
class Report:
    code: Code
    narrowed: bool
    """Until now, anyone admitted who had the story could read it."""
    shut_out: list[str]
    """Those who were named, or have read it, and now can't."""


class InDoubt(Exception):
    """A send failed, but may have arrived. A second copy would mark the story."""


async def places(caller: Caller) -> tuple[Place, ...]:
    """The allowed groups that both the user and this bot are in, then their known topics.

    With the disguise on, a secret goes wherever in its group a story is told, so no topic is given.
    Someone in the circle who is in none of the groups can use them all.
    """
    own, directory = await caller.access.groups(), caller.instance.directory
    if not caller.disguised:
        return await with_topics(caller, own)
    allowed = await chats.allowed_groups(caller.deployment)
    usable = [chat_id for chat_id in allowed if await directory.is_usable(chat_id)]
    found = await with_topics(caller, [chat_id for chat_id in usable if chat_id in own] or usable)
    return tuple(place for place in found if not place.topic_id)


async def with_topics(caller: Caller, chat_ids: Sequence[int]) -> tuple[Place, ...]:
    """Those of the groups that this bot is in, then their known topics."""
    titles = await asyncio.gather(*map(caller.instance.directory.title, chat_ids))
    found = [Place(chat_id=c, title=t) for c, t in zip(chat_ids, titles, strict=True) if t]
    topics = [
        Place(chat_id=group.chat_id, topic_id=topic_id, title=f"{group.title} › {name}")
        for group in found
        for topic_id, name in (await caller.db.call(groups.topics, group.chat_id)).items()
    ]
    return (*found, *topics)


async def allowed(caller: Caller, place: Place | None) -> Place | None:
    return place if place and await caller.access.may_post(place.chat_id) else None


async def automatic(caller: Caller, origin: Place | None) -> Place | None:
    """Where a story goes unasked. In disguise, one that follows no /story would stand out."""
    return None if caller.disguised else await allowed(caller, origin)


def _claim(caller: Caller, work: Post) -> str:
    place = work.place
    return caller.deployment.keyring.alias(
        "posted", work.series.hex(), place.chat_id, place.topic_id
    )


async def start(caller: Caller, series: bytes, texts: Sequence[str], place: Place) -> None:
    work = Post(series=series, texts=tuple(texts), place=place)
    if caller.disguised:  # A story that follows no /story would stand out.
        raise Refused("no_ride")
    if not await allowed(caller, place):
        raise Refused("not_in_group")
    if await caller.db.call(claims.is_taken, _claim(caller, work)):
        raise Refused("already_posted")
    await requests.accept(caller, work)


async def deliver(
    caller: Caller, request: requests.Pending, work: Post, send: Send
) -> Report | None:
    """None if this request was a second tap."""
    claim, before = _claim(caller, work), await caller.db.call(stories.get, work.series)
    if not (request.sent or request.sending or await allowed(caller, work.place)):
        raise Refused("not_in_group")
    if not await caller.db.call(claims.take, claim, request.id, Panel.seconds):
        return None
    chat_id = await caller.db.call(groups.current_id, work.place.chat_id)
    # The audience narrows before anyone can see the story, and no failure widens it again.
    if before is None or not await caller.db.call(stories.add_posting, work.series, chat_id):
        raise Stale
    await caller.db.call(lookup.note_told, before.rows)
    code = await _send_all(caller, request, work, partial(send, chat_id))
    await caller.db.call(_note, caller, work, chat_id, request.sent)
    concerned = {*before.read_by, *(before.terms.readers or ())}
    shut_out = await caller.shut_out(concerned, await caller.db.call(stories.get, work.series))
    return Report(code, not before.groups, shut_out)


def _note(session: Session, caller: Caller, work: Post, chat_id: int, sent: list[int]) -> None:
    """For the inbox. After an upgrade on the way, nobody knows which group's ids these are."""
    now_at, bot_id = groups.current_id(session, chat_id), caller.instance.bot_id
    for part, message_id in enumerate(sent, 1):
        known = message_id if now_at == chat_id and message_id != _IN_DOUBT else None
        where = now_at, work.place.topic_id, bot_id, known
        posts.add(session, work.series, Posted(part, *where, time.time()))


async def _send_all(
    caller: Caller,
    request: requests.Pending,
    work: Post,
    send: Callable[[str], Awaitable[tuple[int, bool]]],
) -> Code:
    claim, altered = _claim(caller, work), False
    # A second tap sends only what failed, or is in doubt.
    earlier = await caller.conversation.get(Text, f"sent {claim}")
    arrived = dict(enumerate(map(int, earlier.text.split()))) if earlier else {}
    with suppress(NotSent, Unreachable):
        for index in range(len(request.sent), len(work.texts)):
            message_id = arrived.get(index, _IN_DOUBT)
            if message_id == _IN_DOUBT and not request.sending:  # Or else a crash cut it off.
                await request.note(sending=True)
                with suppress(InDoubt):
                    message_id, changed = await send(work.texts[index])
                    altered |= changed
            request.sent.append(message_id)
            request.sending = False
            await request.note(sending=False)
    if _IN_DOUBT in request.sent or len(request.sent) < len(work.texts):
        sent = Text(text=" ".join(map(str, (arrived | dict(enumerate(request.sent))).values())))
        await caller.conversation.put(sent, f"sent {claim}", work.series)
        await caller.db.call(claims.release, claim)
        return "maybe_posted" if len(request.sent) == len(work.texts) else "not_posted"
    await caller.conversation.drop(StorySecret, work.series)
    return "altered" if altered else "posted"
