"""Sends a finished story to its author, with its buttons in a message of their own."""

from dataclasses import replace

from bot.chat import panel, posting, texts
from bot.chat.turn import Turn
from bot.service.notes import Copy, Draft, Source
from bot.storage import requests, stories
from bot.storage.models import Request
from bot.values import Hide, Outcome
from stega_core.hashing import sha256
from stega_core.story.paste import fold


async def deliver(turn: Turn, request: Request, work: Hide, outcome: Outcome) -> None:
    series, sent, remarks = outcome.series, request.sent.split(), [work.remark]
    status, turn = turn.tapped, replace(turn, tapped=None)
    for text in outcome.stories[len(sent) :]:
        message = await turn.say(text)
        sent.append(str(message.message_id))
        if not await turn.db.call(requests.change, turn.id, sent=" ".join(sent)):
            return
        remarks += [texts.ALTERED] * (fold(message.text or "") != fold(text))
    if work.series:
        earlier = await turn.notes.draft(work.series)
        await turn.db.call(stories.erase, work.series)
        await turn.discard(*((*earlier.message_ids, earlier.panel_id) if earlier else ()))
        remarks.append(texts.REPLACED)
    draft = await turn.notes.draft(series)
    if draft is None:
        source = Source(secret=work.secret, style=work.style, passphrase=work.passphrase)
        await turn.notes.put_source(series, source)
        await turn.notes.put_copy(series, Copy(texts=outcome.stories))
        places = await posting.places(turn)
        draft = Draft(message_ids=tuple(map(int, sent)), places=places)
        await turn.notes.put_draft(series, draft)
    story = await turn.db.call(stories.get, series)
    if story and not story.ended and draft.panel_id is None:
        await panel.draw_story(turn, story, draft, dict.fromkeys(remarks))
    await turn.discard(status)
    if work.place:
        follow_up = replace(turn, id=sha256(turn.id.encode()).hex()[:32])
        await posting.start(follow_up, series, outcome.stories, work.place)


async def report_post(turn: Turn, series: bytes, report: str | None) -> None:
    if report is None:
        return
    story, draft = await turn.db.call(stories.get, series), await turn.notes.draft(series)
    if story and draft:
        await panel.draw_story(replace(turn, tapped=draft.panel_id), story, draft, [report])
    else:
        await turn.say(report)
