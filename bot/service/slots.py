"""A group's daily stories. Their times depend on the clock alone."""

import re
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from datetime import time as clock
from zoneinfo import ZoneInfo, available_timezones

from bot.errors import Refused
from bot.service import admin, chats, cover, languages
from bot.service.access import OPERATOR
from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment
from bot.storage import groups, marks, waiting
from bot.storage.models import Schedule
from bot.values import Place
from bot.values.work import Tell
from stega_core.hashing import sha256

_LEAD_SECONDS = 120
"""A story is written this long before its time."""
_MOST = 12


def _parse(text: str) -> tuple[str, str]:
    """Such as "9:00, 18.30 europe/berlin", into times and a zone."""
    words = text.lower().replace(",", " ").split()
    if words == ["off"]:
        return "", ""
    found = [re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)", word, re.ASCII) for word in words]
    times = sorted({f"{int(match[1]):02}:{match[2]}" for match in found if match})
    name = "_".join(word for word, match in zip(words, found, strict=True) if not match)
    if not 0 < len(times) <= _MOST:
        raise Refused("bad_times", most=_MOST)
    if (zone := {zone.lower(): zone for zone in available_timezones()}.get(name)) is None:
        raise Refused("bad_zone")
    return " ".join(times), zone


async def set_for(caller: Caller, chat_id: int, text: str) -> None:
    await admin.require_owner(caller)
    await caller.db.call(groups.set_schedule, chat_id, *_parse(text))


async def by_group(deployment: Deployment) -> dict[int, str]:
    """Each group's times and zone."""
    call = deployment.database.call
    return {
        await call(groups.current_id, s.chat_id): f"{s.times} {s.zone}"
        for s in await call(groups.schedules)
    }


def _near(schedule: Schedule, now: float) -> Iterator[float]:
    zone = ZoneInfo(schedule.zone)
    for days in (-1, 0, 1):
        day = datetime.fromtimestamp(now, zone).date() + timedelta(days)
        for at in schedule.times.split():
            moment = datetime.combine(day, clock.fromisoformat(at), zone).timestamp()
            if max(schedule.since, now - cover.LATE_SECONDS) < moment <= now + _LEAD_SECONDS:
                yield moment


async def fill(instance: Instance) -> None:
    """Starts each story whose time is near. Its request's id is the same on every instance."""
    deployment, call = instance.deployment, instance.deployment.database.call
    for schedule in await call(groups.schedules):
        for moment in _near(schedule, time.time()):
            name = sha256(f"slot {schedule.chat_id} {moment}".encode()).hex()[:32]
            chat_id = await call(groups.current_id, schedule.chat_id)
            if await call(marks.marked, name) or chat_id not in await chats.allowed_groups(
                deployment
            ):
                continue
            if title := await instance.directory.title(chat_id):
                caller, place = (
                    Caller(instance, OPERATOR, name),
                    Place(chat_id=chat_id, title=title),
                )
                work = Tell(
                    version=deployment.settings.format,
                    language=await languages.of_text(caller, place),
                    place=place,
                    due_at=moment,
                )
                await cover.start(caller, work, "slot", await _authors(instance, chat_id))


async def _authors(instance: Instance, chat_id: int) -> list[int]:
    """Those with a secret waiting who may still post there, the longest waiting first."""
    found = await instance.deployment.database.call(waiting.find)
    authors = dict.fromkeys(secret.author_id for secret in found if secret.ride == "slot")
    return [user for user in authors if await Caller(instance, user).access.may_post(chat_id)]
