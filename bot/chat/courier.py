"""Sees each recorded request through to a story, a secret or a clear message.

Every step can be done again, so a request that a dead process left is simply started anew.
"""

import asyncio
import contextvars
import logging
import time
from contextlib import suppress
from dataclasses import replace

from telegram.error import TelegramError

from bot.chat import dictation, errands, keyboards, posting, secrecy, storytelling, texts
from bot.chat.api import FOREVER, Api, Unreachable
from bot.chat.turn import Instance, Stale, Turn
from bot.errors import ForeignSeal
from bot.jobs import sealing
from bot.jobs.board import Board
from bot.jobs.runner import Runner
from bot.service.deployment import Deployment
from bot.service.intake import Intake
from bot.service.notes import Errand
from bot.storage import requests
from bot.storage.models import Request
from bot.values import Dictate, Exposed, Hide, Post, Reveal, Work
from stega_core import StegaError

log = logging.getLogger(__name__)

_EDIT_SECONDS = 2.5
_ALL_EDITS_SECONDS = 0.2
"""Progress takes at most five of the thirty messages a second that Telegram allows a bot."""
_RESUBMIT_SECONDS = 60


class Courier:
    def __init__(
        self, deployment: Deployment, api: Api, runner: Runner, board: Board, holder: str
    ) -> None:
        self.instance = Instance(
            deployment, api, Intake(deployment, api.bot.id, holder), self.start
        )
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self._database, self._keyring = deployment.database, deployment.keyring
        self._runner, self._board = runner, board
        self._next_edit = 0.0
        self._foreign: set[str] = set()

    def start(self, request_id: str) -> None:
        if request_id not in self.tasks:
            # A context of its own: unlike a handler, it waits out any outage.
            task = asyncio.create_task(self._run(request_id), context=contextvars.Context())
            self.tasks[request_id] = task
            task.add_done_callback(lambda _: self.tasks.pop(request_id))

    async def _run(self, request_id: str) -> None:
        request = await self._database.call(requests.get, request_id)
        if request is None:
            return
        turn = Turn(self.instance, request.user_id, request.id, patience=FOREVER)
        turn.tapped, work = request.status_message, None
        try:
            try:
                work = sealing.work_of(self._keyring, request)
                await self._deliver(turn, request, work)
            except ForeignSeal as error:  # It stays, for a process that has the key.
                if request_id not in self._foreign:
                    self._foreign.add(request_id)
                    log.warning("%s %.8s waits. %s", request.kind, request_id, error)
                    await turn.show(texts.waiting_for(texts.LACKING_KEY))
                return
            except StegaError as error:
                await turn.show(str(error))
            except Stale:
                await turn.show(texts.STORY_GONE)
            except Unreachable:
                raise
            except Exception:
                log.exception("%s %.8s could not be delivered", request.kind, request_id)
                await turn.show(texts.FAILED)
        except Unreachable:
            if isinstance(work, Hide):  # The story is still owed, when its author comes back.
                await self._database.call(requests.change, request_id, held_until=None)
                return
            if isinstance(work, Reveal):
                await errands.invite(
                    turn, Errand(kind="reveal", text=work.text, origin=work.origin)
                )
        await self._database.call(requests.remove, request_id)

    async def _deliver(self, turn: Turn, request: Request, work: Work) -> None:
        if isinstance(work, Post):
            await storytelling.report_post(
                turn, work.series, await posting.deliver(turn, request, work)
            )
            return
        if isinstance(work, Exposed):
            deleted = await turn.api.delete(work.origin.chat_id, work.message_id, FOREVER)
            errand = Errand(kind="exposed", secret=work.secret, origin=work.origin, deleted=deleted)
            await errands.begin(replace(turn, here=work.origin.chat_id), errand)
            return
        if request.outcome is None:
            await self._wait(turn, request)
        finished = await self._database.call(requests.get, request.id)
        outcome = sealing.outcome_of(self._keyring, finished) if finished else None
        if finished is None or outcome is None:
            await turn.show(texts.CANCELLED)
        elif isinstance(work, Reveal):
            await secrecy.deliver(turn, finished, work, outcome)
        elif outcome.error:
            await turn.show(outcome.error)
        elif isinstance(work, Hide):
            await storytelling.deliver(turn, finished, work, outcome)
        elif isinstance(work, Dictate) and outcome.dictation:
            await dictation.offer(replace(turn, tapped=None), outcome.dictation, work.place)
            await turn.discard(turn.tapped)

    async def _wait(self, turn: Turn, request: Request) -> None:
        """Shows its progress in one message, until it has an outcome or is cancelled."""
        shown, buttons = "", keyboards.cancel(request.id)
        shown_at = submitted_at = time.monotonic()
        await self._runner.submit(request)
        async for standing in self._board.follow(request.id):
            text, now = texts.status(request.kind, standing), time.monotonic()
            if turn.tapped is None:
                turn.tapped = (await turn.say(text, buttons)).message_id
                await self._database.call(requests.change, request.id, status_message=turn.tapped)
                shown, shown_at = text, now
            elif text != shown and now >= max(shown_at + _EDIT_SECONDS, self._next_edit):
                self._next_edit, shown_at = now + _ALL_EDITS_SECONDS, now
                with suppress(TelegramError, Unreachable):
                    await turn.api.edit(turn.user_id, turn.tapped, text, buttons, patience=0)
                    shown = text
            if now > submitted_at + _RESUBMIT_SECONDS:
                submitted_at = now
                await self._runner.submit(request)
