"""Sends a finished story to its author, with its buttons in a message of their own."""

from dataclasses import replace

from bot.chat.delivery import panel
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.service import hide, stories
from bot.service.requests import Pending
from bot.values.work import Hide, Outcome


async def deliver(turn: Turn, request: Pending, work: Hide, outcome: Outcome) -> None:
    remarks = [work.remark, *map(texts.words, work.remarks)]
    status, turn = turn.tapped, replace(turn, tapped=None)
    for text in outcome.stories[len(request.sent) :]:
        message = await turn.say(text)
        request.sent.append(message.message_id)
        if not await request.note():
            return
        remarks += [texts.ALTERED] * ((message.text or "").split() != text.split())
    if earlier := await hide.delivered(turn, work, outcome, request.sent):
        await turn.discard(*earlier.message_ids, earlier.panel_id)
    remarks += [texts.REPLACED] * bool(work.series)
    found = await stories.view(turn, outcome.series)
    if found and found.panel.panel_id is None:
        await panel.draw_story(turn, found, dict.fromkeys(remarks))
    await turn.discard(status)
    await hide.post_if_asked(turn, work, outcome)
