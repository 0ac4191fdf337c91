"""How someone joins the circle: they open a link, and its maker approves them."""

import secrets
from typing import NamedTuple

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import circle, requests
from bot.service.caller import Caller
from bot.storage import invitations, people, properties
from bot.values.conversation import Applicant
from bot.values.work import Notice

HOURS = invitations.HOURS
_MOST_APPLICANTS = 10
"""Unanswered, for each link, so that one that was passed around floods nobody."""


class OpenLink(NamedTuple):
    name: str
    made_at: float
    host_id: int
    host: str


async def _require_host(caller: Caller) -> None:
    if not (await circle.may_invite(caller) and await caller.access.is_admitted()):
        raise Refused("may_not_invite")


async def invite(caller: Caller) -> tuple[str, str]:
    """A code that says nothing of itself, and its keyed hash, which alone is stored."""
    await _require_host(caller)
    code, alias = secrets.token_urlsafe(18), caller.deployment.keyring.alias
    await caller.db.call(people.remember, {caller.user_id: caller.name})
    await caller.db.call(invitations.add, alias("guest", code), alias("host", caller.user_id))
    return code, alias("guest", code)


def _hosts(session: Session, caller: Caller) -> set[int]:
    members = people.circle(session, caller.deployment.settings.allowed_users)
    return {user_id for user_id in members if people.may_invite(session, user_id)}


def _may_bring(session: Session, host_id: int, user_id: int) -> bool:
    """Only the owner can undo a removal."""
    return people.admitted(session, user_id) is not False or properties.owner(session) == host_id


async def apply(
    caller: Caller, code: str, username: str | None, locale: str | None, message_id: int = 0
) -> None:
    """If the code is good, its maker is asked. The caller learns nothing either way."""
    alias = caller.deployment.keyring.alias
    link = alias("guest", code)

    def find_host(session: Session) -> int | None:
        made_by = invitations.host_of(session, link)
        hosts = _hosts(session, caller) if made_by else ()
        host_id = next((user for user in hosts if alias("host", user) == made_by), None)
        return host_id if host_id and _may_bring(session, host_id, caller.user_id) else None

    if (host_id := await caller.db.call(find_host)) is None:
        return
    host = Caller(caller.instance, host_id)
    earlier = [one for one in await host.conversation.every(Applicant) if one.link == link]
    is_known = any(one.user_id == caller.user_id for one in earlier)
    if is_known or sum(not one.declined for one in earlier) >= _MOST_APPLICANTS:
        return
    applicant = Applicant(
        link=link,
        user_id=caller.user_id,
        name=caller.name,
        username=username,
        locale=locale,
        bot_id=caller.instance.bot_id,
        message_id=message_id,
    )
    await host.conversation.put(applicant, applicant.key)
    await caller.db.call(
        requests.tell, caller, host_id, Notice(event="applied", name=applicant.key)
    )


async def applicants(caller: Caller) -> list[Applicant]:
    """Those who wait for the caller's word."""
    waiting = [one for one in await caller.conversation.every(Applicant) if not one.declined]
    return [one for one in waiting if await caller.db.call(invitations.host_of, one.link)]


async def _applicant(caller: Caller, key: str) -> Applicant:
    if (found := await caller.conversation.get(Applicant, key)) is None or found.declined:
        raise Stale
    return found


async def approve(caller: Caller, key: str) -> Applicant:
    """That uses the link up."""
    guest = await _applicant(caller, key)
    await _require_host(caller)

    def admit(session: Session) -> None:
        if not (
            _may_bring(session, caller.user_id, guest.user_id)
            and invitations.redeem(session, guest.link)
        ):
            raise Stale
        if not people.admitted(session, guest.user_id):
            people.admit_invited(session, guest.user_id, guest.name, caller.user_id)
            people.see_locale(session, guest.user_id, guest.locale)
            people.note_visit(session, guest.user_id, guest.bot_id)
            welcome = Notice(event="approved", message_id=guest.message_id)
            requests.tell(session, caller, guest.user_id, welcome)

    await caller.db.call(admit)
    await caller.conversation.drop(Applicant, guest.link)
    return guest


async def decline(caller: Caller, key: str) -> None:
    """The link stays open for whomever it was meant for. This person is not asked about again."""
    await caller.conversation.amend(await _applicant(caller, key), key, declined=True)


async def links(caller: Caller) -> list[OpenLink]:
    """The caller's own. The owner gets everyone's."""
    await _require_host(caller)

    def find(session: Session) -> list[OpenLink]:
        is_owner, alias = (
            properties.owner(session) == caller.user_id,
            caller.deployment.keyring.alias,
        )
        hosts = people.names(session, _hosts(session, caller) if is_owner else [caller.user_id])
        return [
            OpenLink(name, made_at, host_id, host)
            for host_id, host in hosts.items()
            for name, made_at in invitations.of_host(session, alias("host", host_id)).items()
        ]

    return sorted(await caller.db.call(find), key=lambda link: link.made_at)


async def withdraw(caller: Caller, name: str) -> None:
    """Nobody who has opened it can be approved either."""
    if (link := next((one for one in await links(caller) if one.name == name), None)) is None:
        raise Stale
    await caller.db.call(invitations.redeem, name)
    await Caller(caller.instance, link.host_id).conversation.drop(Applicant, name)
