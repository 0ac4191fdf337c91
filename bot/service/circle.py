"""The circle: those who know what a disguised bot is for."""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy.orm import Session

from bot.service import admin, chats, requests
from bot.service.caller import Caller, Instance
from bot.storage import people, properties
from bot.values import Policy
from bot.values.work import Notice


class CircleMember(NamedTuple):
    is_owner: bool
    may_invite: bool
    locale: str | None
    is_active: bool
    """Whether they wrote so lately that their chat has not been cleared."""


async def may_invite(caller: Caller) -> bool:
    return await caller.db.call(people.may_invite, caller.user_id)


async def was_admitted(caller: Caller) -> bool:
    """Someone who has left the circle knows already, and may erase what is stored about them."""
    return await caller.db.call(people.was_admitted, caller.user_id)


async def set_may_invite(caller: Caller, names: Mapping[int, str], allowed: bool) -> None:
    await admin.require_owner(caller)
    await caller.db.call(people.set_may_invite, names, allowed)


async def note_visit(caller: Caller) -> None:
    await caller.db.call(people.note_visit, caller.user_id, caller.instance.bot_id)


async def is_asleep(caller: Caller) -> bool:
    """Whether they have been silent until their chat was cleared. Anyone may hold the phone."""
    seen_at = await caller.db.call(people.seen_at, caller.user_id)
    return seen_at is not None and seen_at <= time.time() - caller.deployment.settings.chat_seconds


async def everyone(caller: Caller) -> set[int]:
    return await caller.db.call(people.circle, caller.deployment.settings.allowed_users)


async def name_readers(caller: Caller, terms: Policy) -> Policy:
    """A message to the circle is for those who are in it as it is sent, and for no newcomer."""
    readers = await everyone(caller) if terms.readers is None else set(terms.readers)
    readers -= {caller.user_id, *terms.excluded}
    return terms.model_copy(update={"readers": tuple(sorted(readers)), "excluded": ()})


async def see_kick(caller: Caller, chat_id: int, title: str, bot_name: str) -> None:
    """This bot is out of a group. If that was an admitted one, the owner is told."""

    def tell(session: Session) -> None:
        if owner := properties.owner(session):
            requests.tell(
                session, caller, owner, Notice(event="kicked", title=title, name=bot_name)
            )

    if chat_id in await chats.allowed_groups(caller.deployment):
        await caller.db.call(tell)


async def members(instance: Instance) -> dict[int, CircleMember]:
    """Without the disguise there is no circle."""
    settings = instance.deployment.settings

    def find(session: Session) -> dict[int, CircleMember]:
        owner, cleared_at = properties.owner(session), time.time() - settings.chat_seconds
        return {
            user: CircleMember(
                user == owner,
                people.may_invite(session, user),
                people.locale(session, user),
                (people.seen_at(session, user) or 0) > cleared_at,
            )
            for user in people.circle(session, settings.allowed_users)
        }

    return await instance.deployment.database.call(find) if settings.disguise else {}


async def with_menus(instance: Instance) -> set[int]:
    """Those to whom this bot has given the circle's menu."""
    stored = await instance.deployment.database.call(properties.get, f"menus {instance.bot_id}")
    return set(map(int, (stored or "").split()))


async def note_menus(instance: Instance, user_ids: Collection[int]) -> None:
    listed = " ".join(map(str, user_ids))
    await instance.deployment.database.call(properties.put, f"menus {instance.bot_id}", listed)
