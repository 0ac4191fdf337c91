"""An author's secrets that wait for a storyteller's story to ride in."""

import secrets
from contextlib import suppress

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import chats, languages, post, requests, talk
from bot.service.caller import Caller, Instance
from bot.service.stories import OpenStory
from bot.storage import groups, stories, waiting
from bot.values import Cover, Place, Writing
from bot.values.cover import WaitingSecret
from bot.values.work import Hide, Notice
from stega_core.cover import carriers_for


async def places(caller: Caller, found: OpenStory, ride: Cover) -> list[Place]:
    """The groups in which the story's secret could take this ride."""
    known = found.panel.places if found.secret else ()
    return [place for place in known if ride in await talk.rides(caller, place)]


async def start(caller: Caller, found: OpenStory, ride: Cover, place: Place) -> WaitingSecret:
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
        parts=carriers_for(found.story.rows),
        language=await languages.of_text(caller, place),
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


async def expire(instance: Instance) -> None:
    def erase(session: Session) -> None:
        for author_id in waiting.expire(session, instance.bot_id):
            notice = Notice(event="expired")
            requests.leave_for(session, instance.deployment, instance.bot_id, author_id, notice)

    await instance.deployment.database.call(erase)


async def hand_back(instance: Instance) -> None:
    """Gives authors each secret whose kind of story has stopped, as a new story with its buttons.

    The disguise or the daily stories may have been turned off, or the group removed.
    """
    call = instance.deployment.database.call
    for kept in await call(waiting.find, bot_id=instance.bot_id, request_id=None):
        author = Caller(instance, kept.author_id)
        group = await call(groups.current_id, kept.place.chat_id)
        allowed = group in await chats.allowed_groups(instance.deployment)
        if allowed and kept.ride in await talk.rides(author, kept.place):
            continue
        with suppress(Refused):  # Their queue is full, so it is tried again later.
            if await author.access.is_admitted() and await call(_hide_anew, author, kept):
                instance.deliver(author.id, author.user_id)


def _hide_anew(session: Session, author: Caller, kept: WaitingSecret) -> bool:
    if not waiting.find(session, series=kept.series, request_id=None):
        return False
    waiting.withdraw(session, kept.series)
    work = Hide(
        secret=kept.secret,
        label=kept.label,
        style=Writing(language=kept.language),
        terms=kept.terms,
        passphrase=kept.passphrase,
        remarks=("handed_back",),
    )
    return requests.record(session, author, work)
