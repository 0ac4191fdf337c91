"""Sends a story to a group, and tells its author how that went."""

from dataclasses import replace
from typing import Any, NoReturn

from telegram.error import TelegramError

from bot.chat.delivery import panel
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import NotSent
from bot.service import post, stories
from bot.service.requests import Pending
from bot.values.work import Post


def _stop() -> NoReturn:
    raise post.InDoubt


def sender(turn: Turn, topic: int | None, **options: Any) -> post.Send:
    async def send(chat_id: int, text: str) -> tuple[int, bool]:
        try:
            message = await turn.api.send(
                chat_id, text, patience=600, in_doubt=_stop, message_thread_id=topic, **options
            )
        except TelegramError:
            raise NotSent from None
        return message.message_id, (message.text or "").split() != text.split()

    return send


async def deliver(turn: Turn, request: Pending, work: Post) -> None:
    if result := await post.deliver(turn, request, work, sender(turn, work.place.topic_id)):
        report = texts.posted(result, work.place.title)
        if found := await stories.view(turn, work.series):
            await panel.draw_story(replace(turn, tapped=found.panel.panel_id), found, [report])
        else:
            await turn.say(report)
