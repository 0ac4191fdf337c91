"""Admission: the stranger's answer, the owner's link, and the owner's controls."""

from contextlib import suppress

from telegram import BotCommandScopeChat, Message, ReplyKeyboardRemove
from telegram.error import TelegramError

from bot.chat.handlers import circle as handler
from bot.chat.handlers.panel import picked
from bot.chat.turn import Turn
from bot.chat.ui import circle as words
from bot.chat.ui import keyboards, texts
from bot.chat.ui.circle import LET_INVITE, STOP_INVITING
from bot.chat.ui.keyboards import ADMIT_GROUP, ADMIT_PEOPLE, REMOVE_PEOPLE
from bot.errors import Stale, Unreachable
from bot.service import admin, circle, slots

_PEOPLE_PICKERS = (ADMIT_PEOPLE, REMOVE_PEOPLE, LET_INVITE, STOP_INVITING)


async def turn_away(turn: Turn) -> None:
    answer = texts.stranger(turn.user_id, await admin.owner_name(turn.deployment))
    await turn.answer(f"{answer} {texts.UNCHECKED}" if turn.access.unsure else answer)


async def become_owner(turn: Turn, code: str) -> None:
    await admin.become_owner(turn, code)
    await turn.say(texts.OWNER)
    if turn.disguised:
        await handler.explain(turn)
    await overview(turn)


async def overview(turn: Turn) -> None:
    found = await admin.admissions(turn)
    if turn.disguised:
        titles, timed = await handler.titles(turn), await slots.by_group(turn.deployment)
        more = words.admitted(
            found, {titles[g]: times for g, times in timed.items() if g in titles}
        )
        button = keyboards.button
        inviting = [
            button("Let people invite", "pick", LET_INVITE),
            button("Stop them", "pick", STOP_INVITING),
        ]
        buttons = keyboards.admin(found.groups, inviting, [button("Daily stories", "slots")])
        await turn.show(texts.admitted(found) + more, buttons)
        return
    commands = list((texts.PRIVATE_COMMANDS | texts.OWNER_COMMANDS).items())
    with suppress(TelegramError, Unreachable):
        await turn.api.bot.set_my_commands(commands, BotCommandScopeChat(turn.user_id))
    await turn.show(f"{texts.admitted(found)}\n{texts.MEMBERS_TOO}", keyboards.admin(found.groups))


async def pick(turn: Turn, which: str) -> None:
    await admin.require_owner(turn)
    if which == str(ADMIT_GROUP):
        await turn.say(texts.PICK, keyboards.group_picker())
    elif which in map(str, _PEOPLE_PICKERS):
        await turn.say(texts.PICK, keyboards.people_picker(int(which)))
    else:
        raise Stale


def is_pick(message: Message) -> bool:
    shared = message.users_shared or message.chat_shared
    return shared is not None and shared.request_id in (*_PEOPLE_PICKERS, ADMIT_GROUP)


async def receive_pick(turn: Turn, message: Message) -> None:
    answer, group, people = texts.SAVED, message.chat_shared, message.users_shared
    if group and not await admin.admit_group(turn, group.chat_id):
        answer = texts.ADD_ME_FIRST
    elif people and people.request_id in (LET_INVITE, STOP_INVITING):
        await circle.set_may_invite(turn, picked(people), people.request_id == LET_INVITE)
    elif people and not await admin.set_admitted(
        turn, picked(people), people.request_id == ADMIT_PEOPLE
    ):
        answer = texts.IN_SETTINGS
    await turn.say(answer, ReplyKeyboardRemove())
    await overview(turn)


async def remove_group(turn: Turn, chat_id: str) -> None:
    await admin.remove_group(turn, chat_id)
    await overview(turn)
