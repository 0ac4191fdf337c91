"""Sends a finished story to its author, with its buttons in a message of their own."""

from dataclasses import replace

from bot.chat.delivery import panel, receipt
from bot.chat.turn import Turn
from bot.chat.ui import outcomes, texts
from bot.errors import Refused
from bot.service import hide, stories
from bot.service.requests import Pending
from bot.values.work import Hide, Outcome


async def deliver(turn: Turn, request: Pending, work: Hide, outcome: Outcome) -> None:
    remarks = list(map(outcomes.words, work.remarks))
    if work.place and not outcome.stories:  # It waits for one.
        return await receipt.draw(turn, outcome.series, work.place.title)
    if work.routed and not work.ride:
        return await _send_on(turn, work, outcome)
    status, turn = turn.tapped, replace(turn, tapped=None)
    for text in outcome.stories[len(request.sent) :]:
        message = await turn.say(text)
        request.sent.append(message.message_id)
        if not await request.note():
            return
        if (message.text or "").split() != text.split():
            remarks.append(texts.ALTERED())
    if earlier := await hide.delivered(turn, work, outcome, request.sent):
        await turn.discard(*earlier.message_ids, earlier.panel_id)
    if work.series:
        remarks.append(texts.REPLACED())
    found = await stories.view(turn, outcome.series)
    if found and found.panel.panel_id is None:
        await panel.draw_story(turn, found, dict.fromkeys(remarks))
    await turn.discard(status)
    await hide.post_if_asked(turn, work, outcome)


async def _send_on(turn: Turn, work: Hide, outcome: Outcome) -> None:
    """A reply, or part of a conversation. Its progress message becomes its receipt."""
    await hide.delivered(turn, work, outcome, (), turn.tapped)
    found = await stories.own(turn, outcome.series)
    try:
        await hide.post_if_asked(turn, work, outcome)
    except Refused as refusal:
        await panel.draw_story(turn, found, [outcomes.error(refusal)])
