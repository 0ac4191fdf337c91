"""Conversations and replies: secrets whose route is settled before they are typed."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.errors import Refused, Stale
from bot.service import circle, labels, post
from bot.service.caller import Caller
from bot.storage import people, stories
from bot.values import Label, Place, Policy, Quote, Route, StoredStory
from bot.values.conversation import Answer, Talk
from bot.values.questions import Question

IDLE_SECONDS = Question.seconds
"""So a conversation never outlasts a question, to take its late answer for a secret."""


@dataclass(frozen=True)
class Sender:
    name: str
    at: float
    route: Route
    """The way back to them, and to the conversation's other members."""
    title: str | None
    """Of the group that the story is in."""
    others: list[str]
    """The names of those other members."""
    has_left: bool
    """The circle."""


class Answered(NamedTuple):
    """What a reply answers."""

    name: str
    at: float
    words: str


async def prepare(caller: Caller, place: Place) -> None:
    """Nothing is sent until its readers are chosen."""
    await caller.conversation.put(Talk(route=Route(place=place, ride=caller.disguised)))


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


async def follow_reply(caller: Caller, route: Route) -> None:
    """A line that is typed after a reply may belong with it, so it is offered to the same people.

    A conversation with just those people goes on as it was.
    """
    if (found := await current(caller)) and is_on(found):
        audience = Policy(readers=found.route.readers, excluded=found.route.excluded)
        if set((await circle.name_readers(caller, audience)).people) == set(route.people):
            return
    await caller.conversation.put(
        Talk(route=route.model_copy(update={"answers": None}), until=time.time())
    )


async def leave(caller: Caller) -> bool:
    return await caller.conversation.drop(Talk)


async def sender_of(caller: Caller, story: StoredStory) -> Sender | None:
    """As the caller may know them: the story's other groups are not the caller's business."""
    if story.terms.unnamed or story.author_id is None:
        return None
    places, others = await post.places(caller), set[int]()
    ways = [
        (g, p) for g in places for p in story.posts[::-1] if p.chat_id == g.chat_id in story.groups
    ]
    place, title, at = None, None, story.created_at
    if ways:
        group, posted = ways[0]
        place, title = group.model_copy(update={"topic_id": posted.topic_id}), group.title
        at = at if story.has_members else posted.at or at
    if caller.disguised:
        place = ways[0][0] if ways else next(iter(places), None)
    has_left = False
    if story.has_members:
        members = await circle.everyone(caller)
        others, has_left = members & set(story.terms.readers or ()), story.author_id not in members
    readers = story.author_id, *sorted(others - {story.author_id, caller.user_id})
    name, *names = (await caller.db.call(people.names, readers)).values()
    route = Route(readers=readers, place=place, ride=caller.disguised and place is not None)
    return Sender(name, at, route, title, names, has_left)


def quoting(
    caller: Caller, sender: Sender, story: StoredStory, message: bytes, label: Label | None
) -> Sender:
    """In the circle, a reply shows what it answers."""
    if not story.has_members:
        return sender
    quote = labels.quote(caller.deployment.keyring, story, message, label)
    return replace(sender, route=sender.route.model_copy(update={"answers": quote}))


async def answered(caller: Caller, quote: Quote) -> Answered | None:
    """Only for someone who may read that message now."""
    story = await caller.db.call(stories.get, quote.series)
    if not (story and story.author_id and await caller.access.may_read(story)):
        return None
    names = await caller.db.call(people.names, [story.author_id])
    words = labels.quoted(caller.deployment.keyring, story, quote.sealed)
    return Answered(names[story.author_id], story.created_at, words)


async def note_answer(caller: Caller, message_id: int, sender: Sender | None) -> None:
    await caller.conversation.put(Answer(route=sender.route if sender else None), str(message_id))


async def way_back(caller: Caller, message_id: int, *, to_author: bool = False) -> Route | None:
    """None if that message showed no secret, or did so long ago."""
    if (found := await caller.conversation.get(Answer, str(message_id))) is None:
        return None
    if found.route is None:
        raise Refused("unnamed")
    readers = found.route.readers or ()
    return found.route.model_copy(update={"readers": readers[:1] if to_author else readers})
