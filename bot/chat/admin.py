"""Admission: the stranger's answer, the owner's link, and the owner's controls."""

from contextlib import suppress

from telegram import BotCommandScopeChat, Message, ReplyKeyboardRemove
from telegram.error import TelegramError

from bot.chat import keyboards, panel, texts
from bot.chat.api import Unreachable
from bot.chat.keyboards import ADMIT_GROUP, ADMIT_PEOPLE, REMOVE_PEOPLE
from bot.chat.turn import Stale, Turn
from bot.errors import Refused
from bot.service.deployment import invitation
from bot.storage import facts, groups, people


async def turn_away(turn: Turn, *, left_secret: bool = False) -> None:
    owner = await turn.db.call(facts.owner)
    name = (await turn.db.call(people.names, [owner]))[owner] if owner else None
    remarks = [texts.UNCHECKED] * turn.access.unsure + [texts.STILL_HERE] * left_secret
    await turn.say(" ".join([texts.stranger(turn.user_id, name), *remarks]))


async def crown(turn: Turn, code: str) -> None:
    if not await turn.db.call(facts.crown, invitation(code), turn.user_id):
        raise Refused(texts.STALE_LINK)
    await turn.db.call(people.remember, {turn.user_id: turn.name})
    await turn.say(texts.OWNER)
    await overview(turn)


async def _require_owner(turn: Turn) -> None:
    if not await turn.access.is_owner():
        raise Refused(texts.OWNER_ONLY)


async def overview(turn: Turn) -> None:
    await _require_owner(turn)
    commands = list((texts.PRIVATE_COMMANDS | texts.OWNER_COMMANDS).items())
    with suppress(TelegramError, Unreachable):
        await turn.api.bot.set_my_commands(commands, BotCommandScopeChat(turn.user_id))
    admitted, settings = await turn.db.call(groups.admitted), turn.deployment.settings
    configured = [
        *(await turn.db.call(people.names, settings.allowed_users)).values(),
        *[await turn.api.title(chat_id) or str(chat_id) for chat_id in settings.allowed_chats],
    ]
    let_in, removed = [await turn.db.call(people.all_admitted, word) for word in (True, False)]
    summary = texts.admitted(let_in, admitted, removed, configured)
    await turn.show(summary, keyboards.admin(admitted))


async def pick(turn: Turn, which: str) -> None:
    await _require_owner(turn)
    if which == str(ADMIT_GROUP):
        await turn.say(texts.PICK, keyboards.group_picker())
    elif which in (str(ADMIT_PEOPLE), str(REMOVE_PEOPLE)):
        await turn.say(texts.PICK, keyboards.people_picker(int(which)))
    else:
        raise Stale


def is_pick(message: Message) -> bool:
    shared = message.users_shared or message.chat_shared
    return shared is not None and shared.request_id in (ADMIT_PEOPLE, REMOVE_PEOPLE, ADMIT_GROUP)


async def receive_pick(turn: Turn, message: Message) -> None:
    await _require_owner(turn)
    answer = texts.SAVED
    if group := message.chat_shared:
        if title := await turn.api.title(group.chat_id):
            await turn.db.call(groups.admit, group.chat_id, title)
        else:
            answer = texts.ADD_ME_FIRST
    elif shared := message.users_shared:
        chosen, admit = panel.picked(shared), shared.request_id == ADMIT_PEOPLE
        await turn.db.call(people.set_admitted, chosen, admit)
        if not admit and chosen.keys() & turn.deployment.settings.allowed_users:
            answer = texts.IN_SETTINGS
    await turn.say(answer, ReplyKeyboardRemove())
    await overview(turn)


async def remove_group(turn: Turn, chat_id: str) -> None:
    await _require_owner(turn)
    if chat_id not in map(str, await turn.db.call(groups.admitted)):
        raise Stale
    await turn.db.call(groups.remove, int(chat_id))
    await overview(turn)
