"""Who is served, and who may read what. In doubt, the answer is no."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from bot.service.deployment import Deployment
from bot.storage import absences, groups, people
from bot.values import StoredStory

OPERATOR = 0
"""The user at the command line, who holds the master key, and so is bound by no audience."""

Membership = Callable[[int, int], Awaitable[bool | None]]
"""Whether a group has a user in it now, or None if that can't be learnt."""


class Access:
    """One user's standing, for the length of one update."""

    def __init__(
        self, deployment: Deployment, membership: Membership, user_id: int, here: int | None = None
    ) -> None:
        """`here` is a group that the user has just written in. That counts only if the group
        can't be asked, since people can comment on a channel's posts without joining."""
        self.user_id = user_id
        self._settings, self._database = deployment.settings, deployment.database
        self._membership = membership
        self._here = here
        self._known: dict[int, bool | None] = {}

    @property
    def unsure(self) -> bool:
        """Whether some group couldn't be asked."""
        return None in self._known.values()

    async def is_admitted(self) -> bool:
        """With the disguise on, this is the circle, and no group puts anyone in it."""
        if (word := await self._word()) is not None:
            return word
        return not self._settings.disguise and bool(await self.groups())

    async def may_hear(self, chat_id: int | None) -> bool:
        """A storyteller's story. Someone who was removed gets one too, or that would mark them."""
        return (
            await self._is_in(chat_id)
            if chat_id
            else bool(await self._word() or await self.groups())
        )

    async def _word(self) -> bool | None:
        if self.user_id == OPERATOR or self.user_id in self._settings.allowed_users:
            return True
        return await self._database.call(people.admitted, self.user_id)

    async def groups(self) -> list[int]:
        """The allowed groups that the user is in."""
        allowed = await self._database.call(groups.allowed, self._settings.allowed_chats)
        # Asking may bring news of an upgrade, so the ids are looked up afterwards.
        found = [await self._database.call(groups.current_id, g) for g in await self._in(allowed)]
        return list(dict.fromkeys(found))

    async def _is_in(self, chat_id: int) -> bool:
        allowed = await self.groups()
        return await self._database.call(groups.current_id, chat_id) in allowed

    async def may_post(self, chat_id: int) -> bool:
        return await self._is_in(chat_id) and await self.is_admitted()

    async def may_read(self, story: StoredStory) -> bool:
        if story.ended:
            return False
        if self.user_id in (story.author_id, OPERATOR):
            return True
        if self.user_id in story.terms.excluded:
            return False
        if story.terms.readers is not None and self.user_id not in story.terms.readers:
            return False
        if not story.groups:  # Its author may name someone, and only then have them admitted.
            return story.terms.readers is not None or await self._was_admitted(story)
        if story.has_members:  # Whoever owns the group has no say in it.
            return await self._was_admitted(story)
        shared_with = await self._in(story.groups)
        return await self._had_joined(shared_with, story.shared_at) and await self._was_admitted(
            story
        )

    async def _was_admitted(self, story: StoredStory) -> bool:
        call, moment = self._database.call, story.shared_at
        configured = self.user_id in self._settings.allowed_users
        if await call(people.was_admitted_at, self.user_id, moment, configured):
            return True
        if self._settings.disguise or story.for_circle or await self._word() is False:
            return False
        by_group = await call(absences.was_open_to_members, moment, self.user_id)
        return by_group and await self._had_joined(await self.groups(), moment)

    async def _had_joined(self, chat_ids: Iterable[int], moment: float) -> bool:
        """Any of these groups, as far as a bot saw."""
        call = self._database.call
        return any([await call(absences.was_in_group, moment, g, self.user_id) for g in chat_ids])

    async def may_receive(self, story: StoredStory | None) -> bool:
        """A secret, of this story or of one with no row."""
        return await self.is_admitted() and (story is None or await self.may_read(story))

    async def _in(self, chat_ids: Iterable[int]) -> list[int]:
        new = [chat_id for chat_id in chat_ids if chat_id not in self._known]
        answers = await asyncio.gather(*(self._membership(g, self.user_id) for g in new))
        for chat_id, answer in zip(new, answers, strict=True):
            self._known[chat_id] = True if answer is None and chat_id == self._here else answer
        return [chat_id for chat_id in chat_ids if self._known[chat_id]]
