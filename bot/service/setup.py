"""What is left to do before a circle can talk, in order. No step needs an admin's rights."""

from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from bot.service import admin, chats
from bot.service.caller import Caller
from bot.settings import Settings
from bot.storage import groups, people, properties

Step = Literal["owner", "add", "admit", "daily", "visit", "invite"]


class Checklist(NamedTuple):
    steps: list[Step]
    unvisited: list[str]
    """The bots that can't fetch their stories, since they can write to nobody in the circle."""


def checklist(session: Session, settings: Settings, has_group: bool | None = None) -> Checklist:
    if has_group is None:
        has_group = bool(groups.allowed(session, settings.allowed_chats))
    unvisited = list(properties.unvisited_bots(session).values())
    is_left: dict[Step, bool] = {
        "owner": properties.owner(session) is None,
        "add": not has_group,
        "admit": not has_group,
        "daily": not (has_group and groups.schedules(session)),
        "visit": bool(unvisited) and len(properties.disguises(session)) > 1,
        "invite": len(people.circle(session, settings.allowed_users)) < 2,
    }
    return Checklist([step for step in is_left if is_left[step]], unvisited)


async def for_owner(caller: Caller) -> tuple[Checklist, list[str]]:
    """With the titles of the admitted groups that can carry nothing."""
    await admin.require_owner(caller)
    allowed, is_usable = (
        await chats.allowed_groups(caller.deployment),
        caller.instance.directory.is_usable,
    )
    lost = [await chats.title(caller, g) for g in allowed if await is_usable(g) is False]
    left = await caller.db.call(checklist, caller.deployment.settings, len(lost) < len(allowed))
    return left, lost
