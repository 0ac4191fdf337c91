"""Takes on a request: checks the user's limits, and records it before anything is deleted."""

import time
from collections.abc import Sequence

from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.jobs import sealing
from bot.service.deployment import Deployment
from bot.storage import fleeting, requests
from bot.storage.models import Request
from bot.values import Exposed, Hide, Post, Reveal, Work
from stega_core import check_request

_GUESS_MINUTES = 15


class Intake:
    def __init__(self, deployment: Deployment, bot_id: int, holder: str) -> None:
        self._settings, self._keyring = deployment.settings, deployment.keyring
        self._database = deployment.database
        self._bot_id, self._holder = bot_id, holder

    async def accept(
        self, request_id: str, user_id: int, work: Work, discard: Sequence[int] = ()
    ) -> None:
        """`discard` are the user's private messages that held it. A repeated id does nothing."""
        if isinstance(work, Hide):
            check_request(work.secret, prompt=work.style.prompt, profile=work.style.profile)
        await self._database.call(self._record, request_id, user_id, work, discard)

    def _record(
        self, session: Session, request_id: str, user_id: int, work: Work, discard: Sequence[int]
    ) -> None:
        if session.get(Request, request_id):
            return
        if not isinstance(work, Exposed | Post):
            self._check_queue(session, user_id)
            self._pace(session, user_id)
        now = time.time()
        session.add(
            Request(
                id=request_id,
                bot_id=self._bot_id,
                user_id=user_id,
                kind=work.kind,
                series=work.series if isinstance(work, Hide | Reveal | Post) else None,
                created_at=now,
                work=sealing.seal(self._keyring, request_id, user_id, work),
                holder=self._holder,
                held_until=now + requests.HOLD_SECONDS,
            )
        )
        fleeting.schedule_deletion(session, self._bot_id, user_id, discard, seconds=2)

    def _check_queue(self, session: Session, user_id: int) -> None:
        limit = self._settings.user_queue
        if requests.unfinished(session, user_id=user_id) >= limit:
            raise Refused(f"You have {limit} in the queue already. Wait for one, or /cancel them.")
        if requests.unfinished(session) >= self._settings.total_queue:
            raise Refused("The queue is full. Try again in a few minutes.")

    def _pace(self, session: Session, user_id: int) -> None:
        label = self._keyring.alias("rate", user_id)
        if not fleeting.spend(session, label, self._settings.requests_per_minute, 60):
            raise Refused("That is too many requests. Try again in a minute.")

    async def count_guess(self, request_id: str, user_id: int) -> None:
        """Counted before the answer is known, so that guesses can't be made in parallel."""
        label, limit = self._keyring.alias("guess", user_id), self._settings.passphrase_attempts
        guess = f"guess {request_id}"
        if not await self._database.call(fleeting.spend, label, limit, 60 * _GUESS_MINUTES, guess):
            raise Refused(f"That is too many passphrases. Try again in {_GUESS_MINUTES} minutes.")

    async def forgive_guess(self, request_id: str) -> None:
        await self._database.call(fleeting.unmark, f"guess {request_id}")
