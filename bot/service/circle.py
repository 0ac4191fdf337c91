"""The circle: those who know what a disguised bot is for, and how they bring others in."""

import secrets
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.service import admin
from bot.service.caller import Caller, Instance
from bot.storage import invitations, people, properties

INVITATION_HOURS = invitations.HOURS


class CircleMember(NamedTuple):
    is_owner: bool
    may_invite: bool
    locale: str | None


async def may_invite(caller: Caller) -> bool:
    return await caller.db.call(people.may_invite, caller.user_id)


async def was_admitted(caller: Caller) -> bool:
    """Someone who has left the circle knows already, and may erase what is stored about them."""
    return await caller.db.call(people.was_admitted, caller.user_id)


async def invite(caller: Caller) -> str:
    """A one-time code, which says nothing of itself. Only its keyed hash is stored."""
    if not await may_invite(caller):
        raise Refused("may_not_invite")
    code, alias = secrets.token_urlsafe(18), caller.deployment.keyring.alias
    await caller.db.call(people.remember, {caller.user_id: caller.name})
    await caller.db.call(invitations.add, alias("guest", code), alias("host", caller.user_id))
    return code


async def join(caller: Caller, code: str) -> int | None:
    """Gives the inviter, if the code is good, they may still invite, and the guest may join."""
    alias, allowed = caller.deployment.keyring.alias, caller.deployment.settings.allowed_users

    def redeem(session: Session) -> int | None:
        if people.admitted(session, caller.user_id) is False:
            return None
        invited_by = invitations.redeem(session, alias("guest", code))
        for host in filter(None, [properties.owner(session), *people.inviters(session)]):
            if alias("host", host) == invited_by and (
                host in allowed or people.admitted(session, host)
            ):
                people.admit_invited(session, caller.user_id, caller.name, host)
                return host
        return None

    return await caller.db.call(redeem)


async def set_may_invite(caller: Caller, names: Mapping[int, str], allowed: bool) -> None:
    await admin.require_owner(caller)
    await caller.db.call(people.set_may_invite, names, allowed)


async def members(instance: Instance) -> dict[int, CircleMember]:
    """Without the disguise there is no circle."""

    def find(session: Session) -> dict[int, CircleMember]:
        owner = properties.owner(session)
        found = {*instance.deployment.settings.allowed_users, *people.all_admitted(session), owner}
        return {
            user: CircleMember(
                user == owner, people.may_invite(session, user), people.locale(session, user)
            )
            for user in found
            if user
        }

    return (
        await instance.deployment.database.call(find)
        if instance.deployment.settings.disguise
        else {}
    )


async def with_menus(instance: Instance) -> set[int]:
    """Those to whom this bot has given the circle's menu."""
    stored = await instance.deployment.database.call(properties.get, f"menus {instance.bot_id}")
    return set(map(int, (stored or "").split()))


async def note_menus(instance: Instance, user_ids: Collection[int]) -> None:
    listed = " ".join(map(str, user_ids))
    await instance.deployment.database.call(properties.put, f"menus {instance.bot_id}", listed)
