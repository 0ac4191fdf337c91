"""A request's work and outcome, as they are stored."""

from typing import Annotated

from pydantic import ConfigDict, Field, TypeAdapter

from bot.keyring import Keyring
from bot.storage.models import Request
from bot.values import Outcome, Value, Work

_WORK: TypeAdapter[Work] = TypeAdapter(
    Annotated[Work, Field(discriminator="kind")], config=ConfigDict(hide_input_in_errors=True)
)


def _context(request_id: str, user_id: int) -> str:
    return f"request {request_id} of {user_id}"


def seal(keyring: Keyring, request_id: str, user_id: int, value: Value) -> bytes:
    return keyring.seal(value.dump(), _context(request_id, user_id))


def work_of(keyring: Keyring, request: Request) -> Work:
    return _WORK.validate_json(keyring.unseal(request.work, _context(request.id, request.user_id)))


def outcome_of(keyring: Keyring, request: Request) -> Outcome | None:
    if request.outcome is None:
        return None
    plain = keyring.unseal(request.outcome, _context(request.id, request.user_id))
    return Outcome.model_validate_json(plain)
