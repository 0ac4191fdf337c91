"""Does one request's model work and stores the outcome. Doing it twice does no harm."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from sqlalchemy import delete
from sqlalchemy.orm import Session

from bot.errors import GaveUp, WorkFailed
from bot.jobs.runner import Attempt
from bot.jobs.transcriber import transcribe
from bot.runtime import monitoring
from bot.service import cover, hide, lookup, reveal, waiting
from bot.service.deployment import Deployment
from bot.service.requests import MAX_STARTS, Pending, load, sealed_for
from bot.service.results import JobResult
from bot.storage import requests
from bot.storage.models import JobRow
from bot.values.work import Dictate, Failure, Hide, Outcome, Reveal, Tell, Work
from stega_core import StegaError
from stega_core.errors import LanguageUnavailable, ModelError

log = logging.getLogger(__name__)

_threads = ThreadPoolExecutor(256, "job")  # The runner sets the limit.


async def perform(deployment: Deployment, attempt: Attempt) -> None:
    request, began = await load(deployment, attempt.request_id), time.monotonic()
    if request is None:
        return
    loop = asyncio.get_running_loop()
    compute = await _prepare(deployment, request.work, attempt)
    result = await loop.run_in_executor(_threads, _try, compute, request, attempt)
    if result:
        await deployment.database.call(_finish, deployment, request, result)
    ending = "cancelled" if not result else "refused" if result.outcome.failure else "done"
    log.info("%s %.8s %s in %.1f s", request.kind, request.id, ending, time.monotonic() - began)


def _try(compute: Callable[[], JobResult], request: Pending, attempt: Attempt) -> JobResult | None:
    try:
        if attempt.number > MAX_STARTS:
            raise GaveUp
        with monitoring.job(request.kind):
            return compute()
    except CancelledError:
        return None
    except StegaError as error:
        if isinstance(error, LanguageUnavailable | ModelError):  # Only the operator can mend these.
            log.warning("%s", error)
        return JobResult(Outcome(failure=Failure.of(error)))
    except Exception:
        log.exception("%s %.8s failed", request.kind, request.id)
        return JobResult(Outcome(failure=Failure.of(WorkFailed())))


async def _prepare(deployment: Deployment, work: Work, attempt: Attempt) -> Callable[[], JobResult]:
    """Reads what the work needs from the database, so that its thread needn't."""
    match work:
        case Hide(ride=True):
            return lambda: hide.measure(deployment, work, attempt)
        case Hide():
            return lambda: hide.write(deployment, work, attempt)
        case Reveal():
            living = await deployment.database.call(reveal.stories_for, work)
            return lambda: JobResult(reveal.read(deployment, work, living, attempt))
        case Tell():
            kept, fingerprint = await deployment.database.call(cover.load, work)
            return lambda: cover.write(deployment, work, kept, fingerprint, attempt)
        case Dictate():
            return lambda: JobResult(transcribe(work, deployment.settings.whisper_model))
    raise TypeError(work.kind)


def _finish(session: Session, deployment: Deployment, request: Pending, written: JobResult) -> None:
    """The rows and the outcome are committed together, so no story is sent without its row."""
    row = requests.get(session, request.id)
    if row is None or row.outcome is not None:
        return
    work, outcome = request.work, written.outcome
    if isinstance(work, Hide) and work.place and outcome.size:
        series = waiting.add(session, row, work, work.place, outcome.size)
        outcome = Outcome(series=series, size=outcome.size)
    row.outcome = deployment.keyring.seal(outcome.dump(), sealed_for(row.id, row.user_id))
    session.execute(delete(JobRow).filter_by(request_id=row.id))
    if written.rows and isinstance(work, Hide):
        hide.store(session, written, row.user_id, work)
    elif written.rows:
        cover.store(session, written)
    if isinstance(work, Tell):
        lookup.note_told(session, [written.decoy] if written.decoy else written.rows)
