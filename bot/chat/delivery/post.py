"""Sends a story to a group, and tells its author how that went."""

from dataclasses import replace
from typing import Any, NoReturn

from telegram.error import TelegramError

from bot.chat.delivery import panel
from bot.chat.turn import Turn
from bot.chat.ui import outcomes, talk
from bot.errors import NotSent
from bot.service import post, stories
from bot.service.access import OPERATOR
from bot.service.requests import Pending
from bot.values import Route
from bot.values.work import Post


def stop_in_doubt() -> NoReturn:
    raise post.InDoubt


def sender(turn: Turn, topic: int | None, **options: Any) -> post.Send:
    async def send(chat_id: int, text: str) -> tuple[int, bool]:
        try:
            message = await turn.api.send(
                chat_id,
                text,
                patience=600,
                in_doubt=stop_in_doubt,
                message_thread_id=topic,
                **options,
            )
        except TelegramError as error:
            if topic and turn.user_id == OPERATOR and "thread not found" in error.message:
                return await sender(turn, None)(chat_id, text)  # The daily stories' topic is gone.
            raise NotSent from None
        return message.message_id, (message.text or "").split() != text.split()

    return send


async def deliver(turn: Turn, request: Pending, work: Post) -> None:
    """A secret that went by a route needs its buttons only if that failed."""
    result = await post.deliver(turn, request, work, sender(turn, work.place.topic_id))
    if result is None:
        return
    report = outcomes.posted(result, work.place.title)
    if (found := await stories.view(turn, work.series)) is None:
        await turn.say(report)
        return
    turn = replace(turn, tapped=found.panel.panel_id)
    if found.panel.message_ids or result.code != "posted":
        await panel.draw_story(turn, found, [report])
        return
    terms = found.story.terms
    route = Route(readers=terms.readers, excluded=terms.excluded, place=work.place)
    await turn.show(
        f"{talk.sent(route, found.readers)} {outcomes.shut_out(result.shut_out)}".strip()
    )
    await stories.close(turn, found)
