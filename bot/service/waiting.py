"""An author's secrets that wait for a storyteller's story to ride in."""

import secrets

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import post, talk
from bot.service.caller import Caller, Instance
from bot.service.stories import OpenStory
from bot.storage import stories, waiting
from bot.values import Place, Ride
from bot.values.cover import WaitingSecret
from stega_core.cover import carriers_for


async def places(caller: Caller, found: OpenStory, ride: Ride) -> list[Place]:
    """The groups in which the story's secret could take this ride."""
    known = found.panel.places if found.secret else ()
    return [place for place in known if ride in await talk.rides(caller, place)]


async def start(caller: Caller, found: OpenStory, ride: Ride, place: Place) -> WaitingSecret:
    """The story that the author was shown ends, since another will be written for its ride."""
    if found.secret is None:
        raise Refused("no_source")
    if not await post.allowed(caller, place):
        raise Refused("not_in_group")
    if ride not in await talk.rides(caller, place):
        raise Refused("no_ride")
    kept = WaitingSecret(
        series=secrets.token_bytes(16),
        author_id=caller.user_id,
        ride=ride,
        place=place,
        secret=found.secret.secret,
        label=found.secret.label,
        terms=found.story.terms,
        passphrase=found.secret.passphrase,
        key_id=caller.deployment.keyring.current.id,
        version=found.story.rows[0].version,
        parts=carriers_for(found.story.rows),
    )

    def record(session: Session) -> None:
        limit = caller.deployment.settings.user_queue
        if len(waiting.find(session, author_id=caller.user_id)) >= limit:
            raise Refused("too_many_waiting", limit=limit)
        if stories.get(session, found.story.series) is None:  # A second tap.
            raise Stale
        stories.erase(session, found.story.series)
        waiting.put(session, caller.instance.bot_id, kept)

    await caller.db.call(record)
    return kept


async def own(caller: Caller) -> list[WaitingSecret]:
    return await caller.db.call(waiting.find, author_id=caller.user_id)


async def withdraw(caller: Caller, series: bytes) -> None:
    def remove(session: Session) -> None:
        if not waiting.find(session, author_id=caller.user_id, series=series):
            raise Stale
        waiting.withdraw(session, series)

    await caller.db.call(remove)


async def expire(instance: Instance) -> list[int]:
    """Gives the authors to be told."""
    return await instance.deployment.database.call(waiting.expire, instance.bot_id)
