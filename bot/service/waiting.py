"""An author's secrets that wait for a storyteller's story to ride in."""

import secrets
import time
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import chats, circle, languages, lineup, post, requests
from bot.service.caller import Caller, Instance
from bot.service.stories import OpenStory
from bot.storage import events, groups, people, stories, waiting
from bot.storage.database import keyring_of
from bot.storage.models import RequestRow
from bot.values import Label, Place, Policy, Writing
from bot.values.cover import WaitingSecret
from bot.values.work import Hide, Notice
from stega_core.cover import PART_BYTES, carriers_for

MOST = 50
"""Of one author."""


class Receipt(NamedTuple):
    """How a secret stands that was left to wait."""

    kept: WaitingSecret | None
    """None once it is posted."""
    wait: float
    terms: Policy
    readers: dict[int, str]
    outside: list[str]
    """The readers who are not in the circle."""


async def place_for(caller: Caller, wanted: Place) -> Place:
    """Where one more secret can wait: in that group, or if it is lost, in any other."""
    if not caller.disguised:
        raise Refused("no_ride")
    if len(await own(caller)) >= MOST:
        raise Refused("too_many_waiting", limit=MOST)
    places = await post.places(caller) or (wanted,)
    chat_id = await caller.db.call(groups.current_id, wanted.chat_id)
    return next((place for place in places if place.chat_id == chat_id), places[0])


async def start(caller: Caller, found: OpenStory, wanted: Place) -> bytes:
    """The story that the author was shown ends, since another will be written for its ride."""
    if found.secret is None:
        raise Refused("no_source")
    place = await place_for(caller, wanted)
    kept = WaitingSecret(
        series=secrets.token_bytes(16),
        author_id=caller.user_id,
        place=place,
        secret=found.secret.secret,
        label=found.secret.label,
        terms=await circle.name_readers(caller, found.story.terms),
        passphrase=found.secret.passphrase,
        key_id=caller.deployment.keyring.current.id,
        parts=carriers_for(found.story.rows),
        language=await languages.of_text(caller, place),
        sent_at=time.time(),
    )

    def record(session: Session) -> None:
        if stories.get(session, found.story.series) is None:  # A second tap.
            raise Stale
        stories.erase(session, found.story.series)
        waiting.put(session, caller.instance.bot_id, kept)

    await caller.db.call(record)
    return kept.series


def add(session: Session, request: RequestRow, work: Hide, place: Place, size: int) -> bytes:
    """A reply, or a message of a conversation. It gives the series that will carry it."""
    kept = WaitingSecret(
        series=secrets.token_bytes(16),
        author_id=request.user_id,
        place=place,
        secret=work.secret,
        label=work.label,
        terms=work.terms,
        passphrase=None,
        key_id=keyring_of(session).current.id,
        parts=-(-size // PART_BYTES),
        size=size,
        language=work.style.language or "en",
        sent_at=request.created_at,
    )
    earlier = [
        one for one in lineup.in_group(session, place.chat_id) if one.members == kept.members
    ]
    for last in earlier[-1:]:
        is_free = waiting.find(session, series=last.series, bot_id=request.bot_id, request_id=None)
        is_begun = stories.get(session, last.series) is not None
        if is_free and not (is_begun or people.any_came_since(session, last.members, last.sent_at)):
            kept = _shared(last, kept) or kept
    waiting.put(session, request.bot_id, kept)
    waiting.renew(session, [kept.series])
    return kept.series


def _shared(first: WaitingSecret, second: WaitingSecret) -> WaitingSecret | None:
    """Both in one story, if they are one author's plain words on the same terms, and fit."""
    label = first.label or Label(kind="text")
    if not (first.size and second.size and first.size + second.size <= PART_BYTES):
        return None
    if (first.author_id, first.terms) != (second.author_id, second.terms) or first.terms.read_once:
        return None
    if label.kind != "text" or label.spans or second.label:
        return None
    joined = {
        "secret": first.secret + b"\n" + second.secret,
        "size": first.size + second.size,
        "label": label.model_copy(update={"cuts": (*label.cuts, len(first.secret))}),
    }
    return first.model_copy(update=joined)


async def own(caller: Caller) -> list[WaitingSecret]:
    return await caller.db.call(waiting.find, author_id=caller.user_id)


async def receipt(caller: Caller, series: bytes) -> Receipt | None:
    """None if it was withdrawn, or has ended."""

    def find(session: Session) -> Receipt | None:
        kept = next(iter(waiting.find(session, series=series)), None)
        story = stories.get(session, series)
        if (either := kept or story) is None or (story and story.ended):
            return None
        readers = people.names(session, either.terms.people)
        members = people.circle(session, caller.deployment.settings.allowed_users)
        outside = [readers[user] for user in either.terms.readers or () if user not in members]
        wait = lineup.likely_wait(session, kept) if kept else 0
        return Receipt(kept, wait, either.terms, readers, outside)

    return await caller.db.call(find)


async def withdraw(caller: Caller, series: bytes) -> None:
    def remove(session: Session) -> None:
        if not waiting.find(session, author_id=caller.user_id, series=series):
            raise Stale
        waiting.withdraw(session, series)

    await caller.db.call(remove)


async def expire(instance: Instance) -> None:
    def erase(session: Session) -> None:
        for author_id in set(waiting.expire(session, instance.bot_id)):
            requests.tell(session, Caller(instance, author_id), author_id, Notice(event="expired"))

    await instance.deployment.database.call(erase)


async def reroute(instance: Instance) -> None:
    """Sees to each secret whose stories have stopped.

    If its group is lost it moves to another. If the disguise is off it goes back to its author, as
    a new story with its buttons.
    """
    call, is_lost = instance.deployment.database.call, dict[int, bool]()
    for kept in await call(waiting.find, bot_id=instance.bot_id, request_id=None):
        author, group = (
            Caller(instance, kept.author_id),
            await call(groups.current_id, kept.place.chat_id),
        )
        if not author.disguised:
            with suppress(Refused):  # Their queue is full, so it is tried again later.
                if await author.access.is_admitted() and await call(_hide_anew, author, kept):
                    instance.deliver(author.id, author.user_id)
            continue
        if group not in is_lost:
            is_allowed = group in await chats.allowed_groups(instance.deployment)
            is_lost[group] = not is_allowed or await instance.directory.is_usable(group) is False
        if is_lost[group]:
            others = (place for place in await post.places(author) if place.chat_id != group)
            await call(_move, author, kept.series, next(others, None))


def _move(session: Session, author: Caller, series: bytes, place: Place | None) -> None:
    """It starts again, since its earlier parts may be out of reach. With no place, it waits."""
    for kept in waiting.find(session, series=series, request_id=None):
        notice = Notice(event="stranded", title=kept.place.title)
        if place:
            moved = kept.model_copy(update={"place": place, "part": 1})
            waiting.put(session, author.instance.bot_id, moved)
            waiting.renew(session, [series])
            notice = Notice(event="moved", title=kept.place.title, name=place.title)
        facts = author.user_id, kept.place.chat_id, place.chat_id if place else None
        if not events.happened(session, told := author.deployment.keyring.alias("moved", *facts)):
            events.note(session, told, 7 * 86400)
            requests.tell(session, author, author.user_id, notice)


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
