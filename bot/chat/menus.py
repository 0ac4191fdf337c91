"""Keeps what the bot shows of itself true: one face in public, and the circle's own menus."""

from contextlib import suppress
from functools import partial

from telegram import BotCommandScopeChat
from telegram.error import TelegramError

from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import PUBLIC_MENUS
from bot.chat.ui import circle as words
from bot.chat.ui import storyteller, texts
from bot.chat.ui.locale import LOCALES, listed, speaking, supported
from bot.errors import SettingsError, Unreachable
from bot.service import circle
from bot.service.caller import Instance


async def publish(api: Api) -> None:
    """A disguise isn't on until this has worked, so then it is tried for as long as it takes."""
    bot, disguised = api.bot, api.deployment.settings.disguise
    face = storyteller if disguised else texts
    menus = {"private": face.PRIVATE_COMMANDS, "group": face.GROUP_COMMANDS}
    menus |= {"default": storyteller.GROUP_COMMANDS} if disguised else {}
    calls = []
    for code in map(supported, LOCALES):
        with speaking(code):
            calls += [
                partial(bot.set_my_commands, listed(menus[name]), PUBLIC_MENUS[name], code)
                for name in menus
            ]
            calls += [
                partial(bot.set_my_description, storyteller.DESCRIPTION(), code),
                partial(bot.set_my_short_description, storyteller.SHORT_DESCRIPTION(), code),
            ] * disguised
    try:
        for call in calls:
            await api.call(call, FOREVER if disguised else 60)
    except TelegramError as error:
        if disguised:
            raise SettingsError(
                f"Telegram refused the storyteller's menus ({type(error).__name__}), so the old "
                "ones may give the bot away. Run `stega doctor`, and start it again."
            ) from None


class CircleMenus:
    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance, self._api = instance, api
        self.members: dict[int, circle.Member] = {}
        """As last seen, for when the database can't be asked."""
        self._shown: dict[int, circle.Member] = {}
        self._unreachable: set[int] = set()
        self._given: set[int] | None = None

    def heard_from(self, user_id: int) -> None:
        self._unreachable.discard(user_id)

    async def refresh(self) -> None:
        self.members, bot = await circle.members(self._instance), self._api.bot
        if self._given is None:
            self._given = await circle.with_menus(self._instance)
        with suppress(TelegramError):
            for user_id in self._given - self.members.keys():
                with suppress(Unreachable):
                    await self._api.call(
                        partial(bot.delete_my_commands, BotCommandScopeChat(user_id))
                    )
                self._shown.pop(user_id, None)
            if self._given != self.members.keys():
                await circle.note_menus(self._instance, self.members)
                self._given = set(self.members)
            for user_id, member in self.members.items() - self._shown.items():
                if user_id not in self._unreachable:
                    await self._give(user_id, member)

    async def _give(self, user_id: int, member: circle.Member) -> None:
        owners = texts.OWNER_COMMANDS if member.is_owner else {}
        with speaking(member.locale):
            commands = listed(texts.PRIVATE_COMMANDS | words.COMMANDS | owners)
        try:
            scope = BotCommandScopeChat(user_id)
            await self._api.call(partial(self._api.bot.set_my_commands, commands, scope))
            self._shown[user_id] = member
        except Unreachable:
            self._unreachable.add(user_id)
