"""Admission: the stranger's answer, the owner's link, and the owner's controls."""

from contextlib import suppress

from telegram import BotCommandScopeChat, Message
from telegram.error import TelegramError

from bot.chat.delivery.talk import resting_keyboard
from bot.chat.handlers import circle as handler
from bot.chat.handlers.readers import picked
from bot.chat.turn import Turn
from bot.chat.ui import circle as words
from bot.chat.ui import keyboards, panels, summaries, texts
from bot.chat.ui.circle import LET_INVITE, STOP_INVITING
from bot.chat.ui.keyboards import ADMIT_GROUP, ADMIT_PEOPLE, REMOVE_PEOPLE
from bot.chat.ui.locale import listed
from bot.errors import Stale, Unreachable
from bot.service import admin, circle, setup, slots, talk

_PEOPLE_PICKERS = (ADMIT_PEOPLE, REMOVE_PEOPLE, LET_INVITE, STOP_INVITING)


async def turn_away(turn: Turn) -> None:
    answer = texts.stranger(turn.user_id, await admin.owner_name(turn.deployment))
    await turn.answer(f"{answer} {texts.UNCHECKED()}" if turn.access.unsure else answer)


async def become_owner(turn: Turn, code: str) -> None:
    await admin.become_owner(turn, code)
    turn.outsider = False
    await turn.say(texts.OWNER())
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
        buttons = keyboards.admin(found.groups, *words.owners_buttons())
        steps = words.checklist(*await setup.for_owner(turn))
        await turn.show(f"{summaries.admitted(found)}{more}\n\n{steps}".strip(), buttons)
        return
    commands = listed(texts.PRIVATE_COMMANDS | texts.OWNER_COMMANDS)
    with suppress(TelegramError, Unreachable):
        await turn.api.bot.set_my_commands(commands, BotCommandScopeChat(turn.user_id))
    await turn.show(
        f"{summaries.admitted(found)}\n{texts.MEMBERS_TOO()}", keyboards.admin(found.groups)
    )


async def pick(turn: Turn, which: str) -> None:
    await admin.require_owner(turn)
    await talk.pause(turn)  # The picker takes its reminder's place.
    if which == str(ADMIT_GROUP):
        await turn.say(texts.PICK(), keyboards.group_picker())
    elif which in map(str, _PEOPLE_PICKERS):
        await turn.say(texts.PICK(), keyboards.people_picker(int(which)))
    else:
        raise Stale


def is_pick(message: Message) -> bool:
    shared = message.users_shared or message.chat_shared
    return shared is not None and shared.request_id in (*_PEOPLE_PICKERS, ADMIT_GROUP)


async def receive_pick(turn: Turn, message: Message) -> None:
    answer, group, people = texts.SAVED(), message.chat_shared, message.users_shared
    if group and not await admin.admit_group(turn, group.chat_id):
        answer = texts.ADD_ME_FIRST()
    elif people and people.request_id in (LET_INVITE, STOP_INVITING):
        await circle.set_may_invite(turn, picked(people), people.request_id == LET_INVITE)
    elif people and not await admin.set_admitted(
        turn, picked(people), people.request_id == ADMIT_PEOPLE
    ):
        answer = texts.IN_SETTINGS()
    await turn.say(answer, await resting_keyboard(turn))
    await overview(turn)


async def remove_group(turn: Turn, chat_id: str) -> None:
    await admin.remove_group(turn, chat_id)
    await overview(turn)


async def group_language(turn: Turn, chat_id: str | None = None, code: str | None = None) -> None:
    await admin.require_owner(turn)
    titles = await handler.titles(turn)
    known = {str(group): group for group in titles}
    if chat_id is None and len(known) != 1:
        choices = keyboards.rows(*keyboards.groups(titles, "grouplanguage"))
        await turn.say(texts.WHICH_GROUP() if known else texts.NO_GROUPS(), choices)
    elif (group := known.get(chat_id or next(iter(known)))) is None:
        raise Stale
    elif code is None:
        choices = keyboards.rows(*panels.languages("grouplanguage", group))
        await turn.say(f"{titles[group]}: {texts.CHOOSE['language']()}", choices)
    else:
        await admin.set_language(turn, group, code)
        await turn.show(f"{titles[group]}: {summaries.language(code)}. {texts.SAVED()}")
