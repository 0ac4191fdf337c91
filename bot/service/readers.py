"""Choosing who may read: for one story, for a user's new stories, or for a conversation."""

from collections.abc import Mapping
from typing import Literal

from bot.errors import Refused, Stale
from bot.service import stories, talk
from bot.service.caller import Caller
from bot.storage import people
from bot.storage import stories as records
from bot.values import Audience
from bot.values.questions import AskReaders

Target = bytes | Literal["talk"] | None
"""A story's series, the user's conversation, or else the user's defaults."""

MOST = 100


async def of(caller: Caller, target: Target) -> Audience:
    if target == "talk":
        return (await talk.require(caller)).route
    if target is None:
        return (await caller.db.call(people.preferences, caller.user_id)).terms
    return (await stories.own(caller, target)).story.terms


async def choose(caller: Caller, target: Target, audience: Audience) -> list[str]:
    """Gives the names of those who were named, and can't read it all the same."""
    if len(audience.people) > MOST:
        raise Refused("too_many_readers", most=MOST)
    if target == "talk":
        await talk.start(
            caller, (await talk.require(caller)).route.model_copy(update=dict(audience))
        )
    else:
        await stories.set_terms(caller, target, **dict(audience))
    if audience.readers:
        await stories.set_preferences(caller, listed=audience.readers)
    story = await caller.db.call(records.get, target) if isinstance(target, bytes) else None
    return await caller.shut_out(audience.readers or (), story)


def target_of(question: AskReaders) -> Target:
    return "talk" if question.for_talk else question.series


async def pick(caller: Caller, question: AskReaders, names: Mapping[int, str]) -> list[str]:
    """Telegram's picker gives ten at most, so more can be added to either kind of list."""
    before = await of(caller, target_of(question))
    kept = {"also": before.readers, "nor": before.excluded}.get(question.picking) or ()
    if question.picking == "nor" and before.readers is not None:  # It would widen the audience.
        raise Stale
    chosen, excluding = tuple(dict.fromkeys([*kept, *names])), question.picking in ("except", "nor")
    await caller.db.call(people.remember, names)
    audience = Audience(excluded=chosen) if excluding else Audience(readers=chosen)
    return await choose(caller, target_of(question), audience)


async def listed(caller: Caller) -> dict[int, str]:
    """Those whom the user last named."""
    chosen = await caller.db.call(people.preferences, caller.user_id)
    return await caller.db.call(people.names, chosen.listed)


async def names(caller: Caller, audience: Audience) -> dict[int, str]:
    return await caller.db.call(people.names, audience.people)
