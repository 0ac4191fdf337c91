"""Asks Telegram who is in a group."""

from contextlib import suppress
from dataclasses import dataclass

from telegram import ChatMember, ChatMemberRestricted
from telegram.error import TelegramError

from bot.chat.transport.api import Api
from bot.errors import Unreachable


def is_present(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR, ChatMember.MEMBER)


@dataclass(frozen=True)
class Members:
    api: Api
    patience: float = 20

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        ask = self.api.bot.get_chat_member
        try:
            member = await self.api.in_chat(chat_id, lambda c: ask(c, user_id), self.patience)
        except (TelegramError, Unreachable):
            return None
        return is_present(member)

    async def is_usable(self, chat_id: int) -> bool | None:
        bot, in_chat = self.api.bot, self.api.in_chat
        try:
            me = await in_chat(chat_id, lambda c: bot.get_chat_member(c, bot.id), self.patience)
            chat = await in_chat(chat_id, bot.get_chat, self.patience)
        except Unreachable:
            return False
        except TelegramError:
            return None
        is_muted = isinstance(me, ChatMemberRestricted) and not me.can_send_messages
        return is_present(me) and not (is_muted or chat.has_protected_content)

    async def title(self, chat_id: int) -> str | None:
        """None if this bot is not in the group. Anyone can get the title of a public one."""
        if await self.is_member(chat_id, self.api.bot.id):
            with suppress(TelegramError, Unreachable):
                return (await self.api.in_chat(chat_id, self.api.bot.get_chat, self.patience)).title
        return None
