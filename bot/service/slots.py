"""A group's daily stories. Their times depend on the clock alone."""

import time
from collections.abc import Iterator
from itertools import takewhile

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from bot.service import admin, chats, cover, languages, lineup, times
from bot.service.access import OPERATOR
from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment
from bot.storage import events, groups, requests
from bot.storage.models import Schedule
from bot.values import Place
from bot.values.work import Tell


async def set_for(caller: Caller, place: Place, text: str) -> str:
    """Gives the times and the zone as they were understood."""
    await admin.require_owner(caller)
    clocks, zone = times.parse(text)
    await caller.db.call(groups.set_schedule, place.chat_id, clocks, zone, place.topic_id)
    return f"{clocks} {zone}".strip()


async def by_group(deployment: Deployment) -> dict[int, str]:
    """Each group's times and zone."""
    call = deployment.database.call
    return {
        await call(groups.current_id, s.chat_id): f"{s.times} {s.zone}"
        for s in await call(groups.schedules)
    }


def _near(schedule: Schedule, now: float) -> Iterator[float]:
    later = times.after(
        max(schedule.since, now - cover.LATE_SECONDS), schedule.times, schedule.zone
    )
    return takewhile(lambda moment: moment <= now + lineup.LEAD_SECONDS, later)


async def fill(instance: Instance) -> None:
    """Starts each story whose time is near, or takes it over from an instance that has stopped.

    Its request's id is the same on every instance.
    """
    deployment, call = instance.deployment, instance.deployment.database.call
    for schedule in await call(groups.schedules):
        for moment in _near(schedule, time.time()):
            name = Hash.hash(SHA256(), f"slot {schedule.chat_id} {moment}".encode()).hex()[:32]
            chat_id = await call(groups.current_id, schedule.chat_id)
            begun = await call(events.happened, name)
            if begun and not await call(requests.has_lapsed, name):
                continue
            allowed = chat_id in await chats.allowed_groups(deployment)
            if not (title := allowed and await instance.directory.title(chat_id)):
                continue
            if not begun:
                place = Place(chat_id=chat_id, topic_id=schedule.topic_id, title=title)
                await _start(Caller(instance, OPERATOR, name), place, moment)
            elif await call(requests.take_over, name, instance.bot_id, instance.holder):
                instance.deliver(name, OPERATOR)


async def _start(caller: Caller, place: Place, moment: float) -> None:
    language = await languages.of_text(caller, place)
    await cover.start(caller, Tell(language=language, place=place, due_at=moment))
