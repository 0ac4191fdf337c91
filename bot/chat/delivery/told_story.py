"""Posts a storyteller's story. Nothing that the chat can see depends on what it carries."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from telegram import ReplyParameters
from telegram.constants import ChatAction
from telegram.error import TelegramError

from bot.chat.delivery.post import sender
from bot.chat.turn import Turn
from bot.chat.ui import storyteller
from bot.chat.ui.locale import speaking
from bot.service import cover, requests
from bot.service.access import OPERATOR
from bot.values.work import Outcome, Tell

_TYPING_SECONDS = 5


async def deliver(turn: Turn, work: Tell, queue: AsyncIterator[object]) -> None:
    """`queue` ends once the story is written."""
    topic = work.place.topic_id if work.place else work.topic
    asked = turn.user_id != OPERATOR
    typing = asked and asyncio.create_task(
        _type(turn, work.place.chat_id if work.place else turn.user_id, topic)
    )
    try:
        async for _ in queue:
            pass
        await asyncio.sleep(cover.delay(turn, work))
    finally:
        if typing:
            typing.cancel()
    request = await requests.load(turn.deployment, turn.id)
    if request is None or (outcome := request.outcome) is None or (outcome.failure and not asked):
        return
    if outcome.failure:
        with speaking(work.locale):
            outcome = Outcome(stories=(storyteller.FAILED(),))
    reply = work.reply_to and ReplyParameters(work.reply_to, allow_sending_without_reply=True)
    await cover.deliver(turn, request, work, outcome, sender(turn, topic, reply_parameters=reply))


async def _type(turn: Turn, chat_id: int, topic: int | None) -> None:
    while True:
        with suppress(TelegramError):
            await turn.api.bot.send_chat_action(chat_id, ChatAction.TYPING, message_thread_id=topic)
        await asyncio.sleep(_TYPING_SECONDS)
