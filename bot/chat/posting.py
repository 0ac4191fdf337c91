"""Posts a story to a group, where it stands alone, and never twice by accident."""

import asyncio
from collections.abc import Sequence
from typing import NoReturn

from telegram.error import TelegramError

from bot.chat import texts
from bot.chat.api import Unreachable
from bot.chat.turn import Stale, Turn
from bot.errors import Refused
from bot.service.notes import DRAFT_SECONDS, Text
from bot.storage import fleeting, groups, requests, stories
from bot.storage.models import Request
from bot.values import Place, Post
from stega_core.story.paste import fold


class _InDoubt(Exception):
    """A send failed, but may have arrived. A second copy would mark the story."""


def _stop() -> NoReturn:
    raise _InDoubt


async def places(turn: Turn) -> tuple[Place, ...]:
    """The allowed groups that both the user and this bot are in, then their known topics."""
    chat_ids = await turn.access.groups()
    titles = await asyncio.gather(*map(turn.api.title, chat_ids))
    found = [Place(chat_id=c, title=t) for c, t in zip(chat_ids, titles, strict=True) if t]
    topics = [
        Place(chat_id=group.chat_id, topic_id=topic_id, title=f"{group.title} › {name}")
        for group in found
        for topic_id, name in (await turn.db.call(groups.topics, group.chat_id)).items()
    ]
    return (*found, *topics)


def _mark(turn: Turn, work: Post) -> str:
    place = work.place
    return turn.deployment.keyring.alias("posted", work.series, place.chat_id, place.topic_id)


async def start(turn: Turn, series: bytes, story_texts: Sequence[str], place: Place) -> None:
    work = Post(series=series, texts=tuple(story_texts), place=place)
    if not await turn.access.may_post(place.chat_id):
        raise Refused(texts.NOT_IN_GROUP)
    if await turn.db.call(fleeting.marked, _mark(turn, work)):
        raise Refused(texts.ALREADY_POSTED)
    await turn.request(work)


async def deliver(turn: Turn, request: Request, work: Post) -> str | None:
    """What to tell the author, if this request was not a second tap."""
    if not await turn.db.call(fleeting.mark, _mark(turn, work), request.id, DRAFT_SECONDS):
        return None
    chat_id = await turn.db.call(groups.current_id, work.place.chat_id)
    # The audience narrows before anyone can see the story, and no failure widens it again.
    if not await turn.db.call(stories.add_posting, work.series, chat_id):
        raise Stale
    progress = f"sent {_mark(turn, work)}"  # A second tap goes on where the first one failed.
    earlier = await turn.notes.get(progress, Text) or Text(text="")
    sent = (request.sent or earlier.text).split()
    try:
        if request.sending:
            raise _InDoubt
        altered = await _send(turn, work, chat_id, sent)
    except _InDoubt:
        report = texts.maybe_posted(work.place.title)
    except (TelegramError, Unreachable):
        report = texts.not_posted(work.place.title)
    else:
        await turn.notes.drop_source(work.series)
        return texts.ALTERED if altered else texts.posted(work.place.title)
    await turn.notes.put(progress, Text(text=" ".join(sent)), series=work.series)
    await turn.db.call(fleeting.unmark, _mark(turn, work))
    return report


async def _send(turn: Turn, work: Post, chat_id: int, sent: list[str]) -> bool:
    """Whether Telegram altered a text."""
    altered = False
    for text in work.texts[len(sent) :]:
        await turn.db.call(requests.change, turn.id, sending=True)
        message = await turn.api.send(
            chat_id, text, patience=600, in_doubt=_stop, message_thread_id=work.place.topic_id
        )
        sent.append(str(message.message_id))
        await turn.db.call(requests.change, turn.id, sending=False, sent=" ".join(sent))
        altered |= fold(message.text or "") != fold(text)
    return altered
