"""Hiding and revealing at the command line, where the user holds the master key.

Such a user is bound by a story's expiry, passphrase and single reading, but not by its audience.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable

import stega_core
from bot import locks
from bot.errors import MissingKey
from bot.service import finding
from bot.service.deployment import open_deployment
from bot.settings import Settings, open_model
from bot.storage import stories
from bot.storage.database import patience
from bot.values import Terms
from stega_core.errors import NoStory
from stega_core.parts import Progress

log = logging.getLogger(__name__)


def hide(
    settings: Settings, secret: bytes, prompt: str | None, profile: str, progress: Progress
) -> list[str]:
    deployment = open_deployment(settings)
    model, key = open_model(settings), deployment.keyring.current
    for mismatch in filter(None, [deployment.key_mismatch(), deployment.model_mismatch(model)]):
        log.warning("%s", mismatch)
    written = stega_core.hide(model, key, secret, prompt=prompt, profile=profile, progress=progress)
    deployment.database.run(stories.add, [story.row for story in written], None, Terms(), False)
    return [story.text for story in written]


def reveal(
    settings: Settings, text: str, passphrase: Callable[[], str], deliver: Callable[[bytes], object]
) -> None:
    deployment = open_deployment(settings)
    database, keyring = deployment.database, deployment.keyring
    with patience(0):
        found = asyncio.run(finding.find(deployment, text))
    if not found:
        raise MissingKey if deployment.lacking_keys() else NoStory
    rows = [
        row
        for story in found
        for row in (locks.unlock(keyring, story.rows, passphrase()) if story.locked else story.rows)
    ]
    revealed = stega_core.reveal(open_model(settings), keyring.keys, text, rows)
    request_id = secrets.token_hex(16)
    if not database.run(stories.claim, revealed.series, None, request_id):
        raise NoStory
    try:
        deliver(revealed.secret)
    except OSError:
        database.run(stories.release, revealed.series, request_id)
        raise
    database.run(stories.note_reading, revealed.series, None)
