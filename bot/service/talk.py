"""Conversations and replies: secrets whose route is settled before they are typed."""

import time
from dataclasses import dataclass
from typing import get_args

from bot.errors import Refused, Stale
from bot.service import post, slots
from bot.service.caller import Caller
from bot.storage import groups, people
from bot.values import Cover, Place, Route, StoredStory
from bot.values.conversation import Answer, Talk
from bot.values.questions import Question

IDLE_SECONDS = Question.seconds
"""So a conversation never outlasts a question, to take its late answer for a secret."""


@dataclass(frozen=True)
class Sender:
    name: str
    at: float
    route: Route
    """The way back to them."""


async def rides(caller: Caller, place: Place) -> list[Cover]:
    """The kinds of cover that a secret could take there."""
    if not caller.disguised:
        return []
    timed = await caller.db.call(groups.current_id, place.chat_id) in await slots.by_group(
        caller.deployment
    )
    return [ride for ride in get_args(Cover) if timed or ride != "slot"]


async def prepare(caller: Caller, place: Place, ride: str | None) -> None:
    """Nothing is sent until its readers are chosen."""
    if (caller.disguised or ride) and ride not in await rides(caller, place):
        raise Stale
    await caller.conversation.put(Talk(route=Route.model_validate({"place": place, "ride": ride})))


async def require(caller: Caller) -> Talk:
    if (found := await caller.conversation.get(Talk)) is None:
        raise Stale
    return found


async def start(caller: Caller, route: Route) -> None:
    await caller.conversation.drop(Question)
    await caller.conversation.put(Talk(route=route, until=time.time() + IDLE_SECONDS))


async def current(caller: Caller) -> Talk | None:
    """Whether it is on or has lapsed."""
    found = await caller.conversation.get(Talk)
    return found if found and found.until else None


def is_on(found: Talk) -> bool:
    return time.time() < (found.until or 0)


async def keep_on(caller: Caller) -> None:
    found = await current(caller)
    if found and is_on(found) and await caller.conversation.question() is None:
        await caller.conversation.amend(found, until=time.time() + IDLE_SECONDS)


async def pause(caller: Caller) -> None:
    """The next message may be meant for something else, so it will be asked about."""
    if found := await current(caller):
        await caller.conversation.amend(found, until=time.time())


async def leave(caller: Caller) -> bool:
    return await caller.conversation.drop(Talk)


async def sender_of(caller: Caller, story: StoredStory) -> Sender | None:
    """As the caller may know them: the story's other groups are not the caller's business."""
    if story.terms.unnamed or story.author_id is None:
        return None
    route, at = Route(readers=(story.author_id,)), story.created_at
    for group in await post.places(caller):
        posted = [p for p in story.posts if p.chat_id == group.chat_id in story.groups]
        if posted:
            offered = await rides(caller, group)
            ride = posted[-1].ride if posted[-1].ride in offered else next(iter(offered), None)
            place = group.model_copy(update={"topic_id": None if ride else posted[-1].topic_id})
            route, at = route.model_copy(update={"place": place, "ride": ride}), posted[-1].at or at
            break
    names = await caller.db.call(people.names, [story.author_id])
    return Sender(names[story.author_id], at, route)


async def note_answer(caller: Caller, message_id: int, sender: Sender | None) -> None:
    await caller.conversation.put(Answer(route=sender.route if sender else None), str(message_id))


async def way_back(caller: Caller, message_id: int) -> Route | None:
    """None if that message showed no secret, or did so long ago."""
    found = await caller.conversation.get(Answer, str(message_id))
    if found and found.route is None:
        raise Refused("unnamed")
    return found.route if found else None
