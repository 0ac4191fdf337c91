"""The owner, and whom the owner admits."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import languages
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.storage import (
    absences,
    deletions,
    groups,
    invitations,
    people,
    properties,
    requests,
    waiting,
)

INVITATION_PREFIX = "owner-"


@dataclass(frozen=True)
class Admissions:
    people: Mapping[int, str]
    groups: Mapping[int, str]
    removed: Mapping[int, str]
    configured: list[str]
    inviters: Mapping[int, str]
    invitations: list[tuple[str, str]]


async def invite_owner(deployment: Deployment, bot_name: str) -> str:
    """A one-time link. Only its keyed hash is stored, so it can be neither read nor planted."""
    code = INVITATION_PREFIX + secrets.token_urlsafe(24)
    name = deployment.keyring.alias("invitation", code)
    await deployment.database.call(invitations.add, name, invitations.OPERATOR)
    return f"https://t.me/{bot_name}?start={code}"


async def become_owner(caller: Caller, code: str) -> None:
    name = caller.deployment.keyring.alias("invitation", code)
    configured = caller.user_id in caller.deployment.settings.allowed_users

    def redeem(session: Session) -> None:
        is_new = not configured and properties.owner(session) != caller.user_id
        if not properties.make_owner(session, name, caller.user_id):
            raise Refused("stale_link")
        if is_new:
            absences.note_now(session, True, user_id=caller.user_id)
        people.remember(session, {caller.user_id: caller.name})
        if caller.disguised:
            people.note_visit(session, caller.user_id, caller.instance.bot_id)

    await caller.db.call(redeem)


async def owner_name(deployment: Deployment) -> str | None:
    owner = await deployment.database.call(properties.owner)
    return (await deployment.database.call(people.names, [owner]))[owner] if owner else None


async def is_owner(caller: Caller) -> bool:
    return await caller.db.call(properties.owner) == caller.user_id


async def require_owner(caller: Caller) -> None:
    if not await is_owner(caller):
        raise Refused("owner_only")


async def admissions(caller: Caller) -> Admissions:
    await require_owner(caller)
    settings, title = caller.deployment.settings, caller.instance.directory.title
    configured = [
        *(await caller.db.call(people.names, settings.allowed_users)).values(),
        *[await title(chat_id) or str(chat_id) for chat_id in settings.allowed_chats],
    ]
    let_in, removed = [await caller.db.call(people.all_admitted, word) for word in (True, False)]
    call = caller.db.call
    return Admissions(
        let_in,
        await call(groups.admitted),
        removed,
        configured,
        await call(people.inviters),
        await call(people.invitations),
    )


async def set_admitted(caller: Caller, names: Mapping[int, str], admitted: bool) -> bool:
    """False if the operator's settings keep some of them in."""
    await require_owner(caller)
    configured = caller.deployment.settings.allowed_users

    def judge(session: Session) -> None:
        before = people.circle(session, configured) if caller.disguised else set()
        people.set_admitted(session, names, admitted)
        for user_id in before - people.circle(session, configured):
            requests.cancel(session, user_id=user_id)
            for kept in waiting.find(session, author_id=user_id):
                waiting.withdraw(session, kept.series)
            deletions.clear_chat(session, user_id)

    await caller.db.call(judge)
    return admitted or not names.keys() & configured


async def admit_group(caller: Caller, chat_id: int) -> bool:
    """False if the bot is not in it."""
    await require_owner(caller)
    if title := await caller.instance.directory.title(chat_id):
        await caller.db.call(groups.admit, chat_id, title, caller.deployment.settings.allowed_chats)
    return bool(title)


async def remove_group(caller: Caller, chat_id: str) -> None:
    await require_owner(caller)
    if chat_id not in map(str, await caller.db.call(groups.admitted)):
        raise Stale
    await caller.db.call(groups.remove, int(chat_id))


async def set_language(caller: Caller, chat_id: int, code: str) -> None:
    await require_owner(caller)
    await languages.require(caller, code)
    await caller.db.call(groups.set_language, chat_id, code)
