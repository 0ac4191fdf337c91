"""Sees each recorded request through to a story, a secret or a clear message.

Every step can be done again, so a request that a dead process left is simply started anew.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from telegram.error import TelegramError

from bot.chat import trouble
from bot.chat.delivery import (
    fetch,
    inbox,
    notice,
    post,
    secret,
    story,
    told_story,
    transcript,
)
from bot.chat.handlers import handoff
from bot.chat.transport.api import FOREVER
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, locale, outcomes, texts
from bot.errors import ForeignSeal, Stale, Unreachable
from bot.jobs.watcher import QueueWatcher
from bot.runtime.tasks import Tasks
from bot.service import languages, requests
from bot.service.requests import Pending
from bot.values.deferred import OwedWarning, RevealInGroup
from bot.values.work import Dictate, Exposed, Fetch, Hide, Notice, Post, Reveal, Tell, Work
from stega_core import StegaError

log = logging.getLogger(__name__)

_EDIT_SECONDS = 2.5
_ALL_EDITS_SECONDS = 0.2
"""Progress takes at most five of the thirty messages a second that Telegram allows a bot."""


async def _is_shut_out(turn: Turn) -> bool:
    """Someone who is out of the circle hears no more, even of what they had asked for."""
    turn.outsider = turn.disguised and not await turn.access.is_admitted()
    return turn.outsider


class RequestFollower:
    def __init__(self, new_turn: Callable[[int, str], Turn], queue: QueueWatcher) -> None:
        self.tasks = Tasks()
        self.new_turn, self._queue = new_turn, queue
        self._next_edit = 0.0
        self._foreign: set[str] = set()

    def start(self, request_id: str, user_id: int) -> None:
        self.tasks.start(request_id, partial(self._follow, self.new_turn(user_id, request_id)))

    async def _follow(self, turn: Turn) -> None:
        request = None

        async def tell(cause: str) -> None:
            if not (turn.outsider or (request and request.kind in ("story", "fetch"))):
                await turn.say(texts.waiting_for(cause))

        async with trouble.telling(turn.deployment, tell):
            request = await requests.load(turn.deployment, turn.id)
            if request and request.kind == "story":
                await self._tell(turn, request)
            elif request and request.kind == "fetch":
                if isinstance(work := request.work, Fetch) and request.outcome is None:
                    await request.answer(await fetch.fetch(turn, work))
            elif request and await _is_shut_out(turn):
                await request.close()
            elif request:
                locale.speak(await languages.locale_of(turn))
                await self._run(turn, request)

    async def _tell(self, turn: Turn, request: Pending) -> None:
        """Whoever asked may be an outsider, so no failure is explained to them."""
        try:
            await self._deliver(turn, request, request.work)
        except (ForeignSeal, Stale):  # It is left to another process.
            return
        except Exception:
            log.exception("%s %.8s could not be delivered", request.kind, request.id)
        await request.close()

    async def _run(self, turn: Turn, request: Pending) -> None:
        turn.tapped, work = request.status_message, None
        try:
            try:
                work = request.work
                turn.topic = work.topic
                await self._deliver(turn, request, work)
            except ForeignSeal as error:  # It stays, for a process that has the key.
                if request.id not in self._foreign:
                    self._foreign.add(request.id)
                    log.warning("%s %.8s waits. %s", request.kind, request.id, error)
                    await turn.show(texts.waiting_for(texts.LACKING_KEY()))
                return
            except StegaError as error:
                await turn.show(outcomes.error(error))
            except Stale:
                await turn.show(texts.STORY_GONE())
            except Unreachable:
                raise
            except Exception:
                log.exception("%s %.8s could not be delivered", request.kind, request.id)
                await turn.show(texts.FAILED())
        except Unreachable:
            if isinstance(work, Hide | Exposed | Notice):  # It is owed until its user is back.
                await request.note(held_until=None)
                return
            if isinstance(work, Reveal) and work.origin:
                await handoff.invite(turn, RevealInGroup(text=work.text, origin=work.origin))
        await request.close()

    async def _deliver(self, turn: Turn, request: Pending, work: Work) -> None:
        if isinstance(work, Tell):
            return await told_story.deliver(turn, work, self._queue.follow(request.id))
        if isinstance(work, Post):
            return await post.deliver(turn, request, work)
        if isinstance(work, Notice):
            return await notice.deliver(turn, work)
        if isinstance(work, Exposed):
            ids = (work.message_id, *work.more_ids)
            gone = [await turn.api.delete(work.origin.chat_id, each, FOREVER) for each in ids]
            owed = OwedWarning.model_validate(dict(work) | {"deleted": all(gone)})
            return await handoff.begin(replace(turn, here=work.origin.chat_id), owed)
        if request.outcome is None:
            await self._wait(turn, request, quiet=isinstance(work, Hide) and work.ride)
        if await _is_shut_out(turn):
            return
        finished = await requests.load(turn.deployment, request.id)
        if finished is None or (outcome := finished.outcome) is None:
            await turn.show(texts.CANCELLED())
        elif isinstance(work, Reveal):
            if await secret.deliver(turn, finished, work, outcome) and work.passed:
                await inbox.read_next(turn.follow_up(), work.passed)
        elif outcome.failure:
            await turn.show(outcomes.failure(outcome.failure))
        elif isinstance(work, Hide):
            await story.deliver(turn, finished, work, outcome)
        elif isinstance(work, Dictate) and outcome.dictation:
            await transcript.offer(
                replace(turn, tapped=None), outcome.dictation, work.place, work.route
            )
            await turn.discard(turn.tapped)

    async def _wait(self, turn: Turn, request: Pending, *, quiet: bool) -> None:
        """Shows its progress in one message, until it has an outcome or is cancelled.

        Work that is `quiet` takes a moment, and shows only if it is held up.
        """
        shown, shown_at, buttons = "", time.monotonic(), keyboards.cancel(request.id)
        async for standing in self._queue.follow(request.id):
            text, now = texts.status(request.kind, standing), time.monotonic()
            if turn.tapped is None:
                if quiet and (standing.progress is not None or now < shown_at + _EDIT_SECONDS):
                    continue
                turn.tapped = (await turn.say(text, buttons)).message_id
                await request.note(status_message=turn.tapped)
                shown, shown_at = text, now
            elif text != shown and now >= max(shown_at + _EDIT_SECONDS, self._next_edit):
                self._next_edit, shown_at = now + _ALL_EDITS_SECONDS, now
                with suppress(TelegramError, Unreachable):
                    await turn.api.edit(turn.user_id, turn.tapped, text, buttons, patience=0)
                    shown = text
