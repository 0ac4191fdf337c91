"""What an instance records of its chats: messages seen, groups, and messages to delete."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment
from bot.storage import (
    absences,
    claims,
    deletions,
    events,
    groups,
    lapsing,
    macs,
    people,
    properties,
    requests,
    stories,
    updates,
)


class Movement(NamedTuple):
    """People who have joined a group, or left it."""

    user_ids: list[int]
    joined: bool
    date: float


async def is_known(caller: Caller, *content: str | int | None) -> bool:
    return await caller.db.call(events.happened, caller.deployment.keyring.alias(*content))


async def note_known(caller: Caller, *content: str | int | None) -> None:
    """A message that stays in its chat, where a reaction to it may come as an edit."""
    await caller.db.call(events.note, caller.deployment.keyring.alias(*content), 30 * 86400)


async def claim(caller: Caller, *command: str | int | None) -> bool:
    """True for only one of the instances that got a group's command."""
    name, bot_id = caller.deployment.keyring.alias(*command), caller.instance.bot_id
    return await caller.db.call(claims.take, name, str(bot_id), 86400)


async def register(deployment: Deployment, bot_name: str, bot_id: int) -> None:
    await deployment.database.call(macs.renew, of_stories=False)
    settings = deployment.settings

    def record(session: Session) -> None:
        users = [*settings.allowed_users, *filter(None, [properties.owner(session)])]
        was_disguised = any(properties.disguises(session).values())
        absences.note_start(
            session, users, groups.allowed(session, settings.allowed_chats), was_disguised
        )
        properties.put(session, f"bot {bot_name}", str(bot_id))
        properties.put(session, f"disguise of bot {bot_name}", str(settings.disguise))

    await deployment.database.call(record)


def suits_disguise(deployment: Deployment) -> bool:
    """Unless its bots have been running without one."""
    known = deployment.database.run(properties.disguises)
    return not known or any(known.values())


async def is_registered(deployment: Deployment, bot_name: str) -> bool:
    return bool(await deployment.database.call(properties.get, f"bot {bot_name}"))


async def allowed_groups(deployment: Deployment) -> list[int]:
    return await deployment.database.call(groups.allowed, deployment.settings.allowed_chats)


async def title(caller: Caller, chat_id: int) -> str:
    """As it was last known, if the bot has left the group."""
    if current := await caller.instance.directory.title(chat_id):
        return current
    return (await caller.db.call(groups.admitted)).get(chat_id, str(chat_id))


async def group_moved(deployment: Deployment, old_id: int, new_id: int) -> None:
    await deployment.database.call(groups.move, old_id, new_id)


async def see_movement(deployment: Deployment, chat_id: int, movement: Movement) -> None:
    if chat_id in await allowed_groups(deployment):
        for user_id in movement.user_ids:
            change = chat_id, user_id, movement.date, movement.joined
            await deployment.database.call(absences.note_change, *change)


async def see_topic(
    deployment: Deployment, chat: int, topic: int, name: str, renamed: bool
) -> None:
    if chat in await allowed_groups(deployment):
        await deployment.database.call(groups.see_topic, chat, topic, name, renamed)


class Deletions:
    def __init__(self, deployment: Deployment, bot_id: int) -> None:
        self._database, self._settings, self._bot_id = (
            deployment.database,
            deployment.settings,
            bot_id,
        )

    async def may_tell(self, chat_id: int) -> bool:
        """Whether a chat is told of a message that can't be deleted. An outsider's isn't."""
        if chat_id < 0 or not self._settings.disguise:
            return chat_id > 0
        return chat_id in await self._database.call(people.circle, self._settings.allowed_users)

    async def schedule(self, chat_id: int, message_id: int, seconds: float) -> None:
        await self._database.call(deletions.schedule, self._bot_id, chat_id, [message_id], seconds)

    async def remember(self, chat_id: int, message_id: int) -> None:
        await self._database.call(deletions.remember, self._bot_id, chat_id, message_id)

    async def due(self) -> list[tuple[int, int]]:
        return await self._database.call(deletions.due, self._bot_id)

    async def done(self, chat_id: int, message_id: int) -> None:
        await self._database.call(deletions.done, self._bot_id, chat_id, message_id)


async def clean(instance: Instance) -> None:
    """A disguised bot's private chats keep nothing for long, and nothing once someone is out."""
    settings = instance.deployment.settings

    def clear(session: Session) -> None:
        circle = people.circle(session, settings.allowed_users)
        deletions.clear_old(session, instance.bot_id, settings.chat_seconds, circle)

    if settings.disguise:
        await instance.deployment.database.call(clear)


async def sweep(deployment: Deployment) -> None:
    """Erases whatever is out of date."""

    def erase(session: Session) -> None:
        stories.expire(session)
        lapsing.sweep(session)
        requests.sweep(session)
        updates.sweep(session)

    await deployment.database.call(erase)
