"""Keeps it in view that a conversation is on, and for whom."""

from telegram import ReplyKeyboardMarkup, ReplyKeyboardRemove

from bot.chat.turn import Turn
from bot.chat.ui import talk as words
from bot.service import readers, talk, unread


async def resting_keyboard(turn: Turn) -> ReplyKeyboardMarkup | ReplyKeyboardRemove:
    """What takes a picker's place."""
    if found := await talk.current(turn):
        return words.reminder(found.route, await readers.names(turn, found.route))
    return ReplyKeyboardRemove()


async def announce(turn: Turn, remark: str = "") -> None:
    route = (await talk.require(turn)).route
    text = words.started(route, await readers.names(turn, route))
    await turn.say(f"{text}\n\n{remark}".strip(), await resting_keyboard(turn))


async def offer_options(turn: Turn) -> None:
    await turn.show(*words.options(None if turn.disguised else await unread.has_notices(turn)))
