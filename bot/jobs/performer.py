"""Does one request's model work and stores the outcome. Doing it twice does no harm."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor

from sqlalchemy.orm import Session

import stega_core
from bot import locks, monitoring
from bot.errors import WrongLock
from bot.jobs import sealing
from bot.jobs.dictation import Transcriber
from bot.keyring import Keyring
from bot.storage import requests, stories
from bot.storage.database import Database
from bot.storage.models import Request
from bot.values import Dictate, Hide, Outcome, Reveal, Work
from stega_core import Model, Row, StegaError, errors

log = logging.getLogger(__name__)

MAX_STARTS = 8
"""A request that has been cut off this often may be what kills the process."""

_GAVE_UP = "The work was cut off too many times, so I gave up. Please send it again."
_FAILED = "Something went wrong on my side. Please send it again."


class _Progress:
    """Carries progress from the engine's thread, and cancellation back to it."""

    share = 0.0
    cancelled = False

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share


class Performer:
    def __init__(
        self, database: Database, keyring: Keyring, model: Model, transcriber: Transcriber
    ) -> None:
        self._database = database
        self._keyring = keyring
        self._model = model
        self._transcriber = transcriber
        self._threads = ThreadPoolExecutor(256, "job")  # The callers set the limit.

    async def perform(self, request_id: str) -> None:
        request = await self._database.call(_begin, request_id)
        if request is None:
            return
        progress, began = _Progress(), time.monotonic()
        loop = asyncio.get_running_loop()
        working = loop.run_in_executor(self._threads, self._attempt, request, progress)
        try:
            while not (await asyncio.wait([working], timeout=1))[0]:
                wanted = self._database.call(requests.change, request_id, progress=progress.share)
                progress.cancelled = not await wanted
        finally:
            progress.cancelled = True
        if result := working.result():
            await self._database.call(self._finish, request, *result)
        ending = "cancelled" if not result else "refused" if result[0].error else "done"
        log.info("%s %.8s %s in %.1f s", request.kind, request_id, ending, time.monotonic() - began)

    def _attempt(self, request: Request, progress: _Progress) -> tuple[Outcome, list[Row]] | None:
        if request.starts > MAX_STARTS:
            return Outcome(error=_GAVE_UP), []
        try:
            with monitoring.job(request.kind):
                return self._compute(sealing.work_of(self._keyring, request), progress)
        except CancelledError:
            return None
        except (WrongLock, errors.WrongPassphrase) as error:
            return Outcome(error=str(error), remedy="passphrase"), []
        except errors.MissingParts as error:
            return Outcome(error=str(error), remedy="parts"), []
        except StegaError as error:
            return Outcome(error=str(error)), []
        except Exception:
            log.exception("%s %.8s failed", request.kind, request.id)
            return Outcome(error=_FAILED), []

    def _compute(self, work: Work, progress: _Progress) -> tuple[Outcome, list[Row]]:
        match work:
            case Hide():
                return self._hide(work, progress)
            case Reveal():
                return Outcome(secret=self._reveal(work)), []
            case Dictate():
                return Outcome(dictation=self._transcriber(work.audio)), []
        raise TypeError(work.kind)

    def _hide(self, work: Hide, progress: _Progress) -> tuple[Outcome, list[Row]]:
        written = stega_core.hide(
            self._model,
            self._keyring.current,
            work.secret,
            prompt=work.style.prompt,
            profile=work.style.profile,
            progress=progress,
        )
        rows = [story.row for story in written]
        if work.passphrase:
            rows = locks.lock(self._keyring, rows, work.passphrase)
        return Outcome(series=rows[0].series, stories=tuple(s.text for s in written)), rows

    def _reveal(self, work: Reveal) -> bytes:
        if work.series is None:
            return stega_core.reveal_with_passphrase(self._model, work.passphrase or "", work.text)
        story = asyncio.run(self._database.call(stories.get, work.series))
        if story is None or story.ended:
            return b""  # Its delivery is refused, with the same answer as for any other text.
        rows: Sequence[Row] = story.rows
        if story.locked:
            if work.passphrase is None:
                raise WrongLock
            rows = locks.unlock(self._keyring, rows, work.passphrase)
        return stega_core.reveal(self._model, self._keyring.keys, work.text, rows).secret

    def _finish(self, session: Session, began: Request, outcome: Outcome, rows: list[Row]) -> None:
        """The rows and the outcome are committed together, so no story is sent without its row."""
        request = requests.get(session, began.id)
        if request is None or request.outcome is not None:
            return
        request.outcome = sealing.seal(self._keyring, request.id, request.user_id, outcome)
        if rows and isinstance(work := sealing.work_of(self._keyring, request), Hide):
            stories.add(session, rows, request.user_id, work.terms, bool(work.passphrase))

    def close(self) -> None:
        """Stops the work in progress. Its requests stay, for another process to do."""
        self._model.close()
        self._threads.shutdown(wait=False)


def _begin(session: Session, request_id: str) -> Request | None:
    request = requests.get(session, request_id)
    if request is None or request.outcome is not None:
        return None
    request.starts, request.progress = request.starts + 1, 0
    return request
