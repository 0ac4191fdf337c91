"""Keeps what the bot shows of itself true: one face in public, and the circle's own menus.

Telegram limits the setters tightly, and a 429 can last many minutes. So only what differs is set,
and nothing else waits for it.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple, cast

from telegram import Bot, BotCommandScope, BotCommandScopeChat, ReplyKeyboardRemove
from telegram.error import InvalidToken, RetryAfter, TelegramError

from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import BAD_TOKEN, PUBLIC_MENUS
from bot.chat.ui import circle as words
from bot.chat.ui import storyteller, texts
from bot.chat.ui.locale import LOCALES, listed, speaking, supported
from bot.errors import SettingsError, Unreachable
from bot.service import circle, talk
from bot.service.caller import Caller, Instance

log = logging.getLogger(__name__)

_Commands = list[tuple[str, str]]


class _PublicMenu(NamedTuple):
    scope: BotCommandScope
    language: str | None
    commands: _Commands


async def publish(api: Api) -> None:
    """It tries for as long as it takes. A disguise that Telegram refuses stops the bot."""
    disguised = api.deployment.settings.disguise
    try:
        wrong = []
        for menu in _public_menus(disguised):
            shown = await api.call(partial(_shown, api.bot, menu.scope, menu.language), FOREVER)
            if shown != menu.commands:
                wrong.append((menu, dict(shown).keys() - dict(menu.commands).keys()))
        if disguised:
            await _take_down(api, [menu for menu, strange in wrong if strange])
        await asyncio.gather(
            _set_menus(api, [menu for menu, _ in wrong]), *([_describe(api)] if disguised else [])
        )
    except InvalidToken:
        raise SettingsError(BAD_TOKEN) from None
    except (TelegramError, Unreachable) as error:
        if disguised:
            raise SettingsError(
                f"Telegram refused the storyteller's menus ({type(error).__name__}), so the old "
                "ones may give the bot away. Run `stega doctor`, and start it again."
            ) from None
        log.warning("Telegram refused the public menus (%s).", type(error).__name__)
    else:
        log.info("The public menus are up to date")


def _public_menus(disguised: bool) -> Iterator[_PublicMenu]:
    face = storyteller if disguised else texts
    menus = {"private": face.PRIVATE_COMMANDS, "group": face.GROUP_COMMANDS}
    if disguised:
        menus["default"] = storyteller.GROUP_COMMANDS
    for code in map(supported, LOCALES):
        for name, commands in menus.items():
            with speaking(code):
                menu = _PublicMenu(PUBLIC_MENUS[name], code, listed(commands))
            yield menu


async def _shown(bot: Bot, scope: BotCommandScope, language: str | None = None) -> _Commands:
    return [(one.command, one.description) for one in await bot.get_my_commands(scope, language)]


async def _take_down(api: Api, menus: list[_PublicMenu]) -> None:
    """These give the bot away, so they go first, and don't wait for a setter."""
    if not menus:
        return
    log.warning("The disguise is not whole yet: everyone can see the bot's earlier commands.")
    for scope, language, _ in menus:
        await api.call(partial(api.bot.delete_my_commands, scope, language), FOREVER)
    log.warning("The earlier commands are out of sight.")


async def _set_menus(api: Api, menus: list[_PublicMenu]) -> None:
    for scope, language, commands in menus:
        await api.call(partial(api.bot.set_my_commands, commands, scope, language), FOREVER)


async def _describe(api: Api) -> None:
    bot = api.bot
    for code in map(supported, LOCALES):
        with speaking(code):
            long, short = storyteller.DESCRIPTION(), storyteller.SHORT_DESCRIPTION()
        if (await api.call(partial(bot.get_my_description, code), FOREVER)).description != long:
            await api.call(partial(bot.set_my_description, long, code), FOREVER)
        shown = await api.call(partial(bot.get_my_short_description, code), FOREVER)
        if shown.short_description != short:
            await api.call(partial(bot.set_my_short_description, short, code), FOREVER)


class CircleMenus:
    """A menu says what the bot is for, so it goes when its chat is cleared, until they write."""

    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance, self._api = instance, api
        self.members: dict[int, circle.CircleMember] = {}
        """As last seen, for when the database can't be asked."""
        self._shown: dict[int, circle.CircleMember] = {}
        self._unreachable: set[int] = set()
        self._heard: set[int] = set()
        """Since the last refresh. One who is removed or revoked meanwhile may have a keyboard."""
        self._given: set[int] | None = None
        self._noted: set[int] | None = None
        self._held_until: dict[object, float] = {}
        """For each of the bot's methods that met a 429."""

    def heard_from(self, user_id: int) -> None:
        self._unreachable.discard(user_id)
        if user_id in self.members:
            self._heard.add(user_id)

    async def refresh(self) -> None:
        """It waits out no failure, so that `members` stays fresh. The next call tries again."""
        heard, self._heard = self._heard, set()
        self.members, bot = await circle.members(self._instance), self._api.bot
        if self._given is None:
            self._given = await circle.with_menus(self._instance) | self.members.keys()
        self._given = self._given | heard
        active = {user_id: member for user_id, member in self.members.items() if member.is_active}
        given = self._given | active.keys()
        with suppress(TelegramError):
            for user_id in self._given - active.keys():
                self._shown.pop(user_id, None)
                with suppress(Unreachable):
                    await self._take_back(user_id)
                given.remove(user_id)
        if given != self._noted:
            await circle.note_menus(self._instance, given)
        self._given = self._noted = given
        with suppress(TelegramError):
            for user_id, member in active.items() - self._shown.items():
                if user_id not in self._unreachable and not self._is_held(bot.set_my_commands):
                    await self._give(user_id, member)

    async def _take_back(self, user_id: int) -> None:
        api, scope = self._api, BotCommandScopeChat(user_id)
        user = Caller(self._instance, user_id)
        if await talk.current(user):  # Its key names its readers.
            with suppress(Unreachable):
                blank = await api.send(
                    user_id, "…", ReplyKeyboardRemove(), patience=0, disable_notification=True
                )
                await api.delete(user_id, blank.message_id)
            await talk.leave(user)
        if await self._call(_shown, api.bot, scope):
            await self._call(api.bot.delete_my_commands, scope)

    async def _give(self, user_id: int, member: circle.CircleMember) -> None:
        with speaking(member.locale):
            commands = listed(words.menu(member))
        bot, scope = self._api.bot, BotCommandScopeChat(user_id)
        try:
            if await self._call(_shown, bot, scope) != commands:
                await self._call(bot.set_my_commands, commands, scope)
            self._shown[user_id] = member
        except Unreachable:
            self._unreachable.add(user_id)

    def _is_held(self, method: object) -> bool:
        return time.monotonic() < self._held_until.get(method, 0)

    async def _call(self, method: Callable[..., Awaitable[Any]], *arguments: object) -> Any:
        if self._is_held(method):
            raise TelegramError("It is too soon after a 429")
        try:
            return await self._api.call(partial(method, *arguments), patience=0)
        except RetryAfter as flood:
            wait = cast(timedelta, flood.retry_after).total_seconds()
            self._held_until[method] = time.monotonic() + wait
            raise
