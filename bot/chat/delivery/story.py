"""Sends a finished story to its author, with its buttons in a message of their own."""

from dataclasses import replace

from bot.chat.delivery import panel
from bot.chat.turn import Turn
from bot.chat.ui import circle, outcomes, summaries, texts
from bot.errors import Refused
from bot.service import hide, stories, waiting
from bot.service.requests import Pending
from bot.values import Place
from bot.values.work import Hide, Outcome


async def deliver(turn: Turn, request: Pending, work: Hide, outcome: Outcome) -> None:
    remarks = list(map(outcomes.words, work.remarks))
    if work.routed and work.place:
        return await _send_on(turn, work, work.place, outcome)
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


async def _send_on(turn: Turn, work: Hide, place: Place, outcome: Outcome) -> None:
    """A reply, or part of a conversation. Its progress message becomes its receipt."""
    await hide.delivered(turn, work, outcome, (), turn.tapped)
    if work.ride and not await stories.view(turn, outcome.series):  # It waits since before a crash.
        for kept in await waiting.own(turn):
            if kept.secret == work.secret:
                await turn.show(circle.waiting(kept), circle.withdrawal(kept))
                return
    found = await stories.own(turn, outcome.series)
    try:
        if work.ride:
            kept = await waiting.start(turn, found, work.ride, place)
            readers = summaries.readers_line(kept.terms, found.readers)
            await turn.show(f"{circle.waiting(kept)}\n{readers}", circle.withdrawal(kept))
        else:
            await hide.post_if_asked(turn, work, outcome)
    except Refused as refusal:
        await panel.draw_story(turn, found, [outcomes.error(refusal)])
