"""The commands that run until they are stopped."""

from __future__ import annotations

import asyncio
import logging
import sys
from typing import TYPE_CHECKING

import click

from bot import logs
from bot.cli import terminal
from bot.errors import SettingsError

if TYPE_CHECKING:
    from bot.jobs.board import Board
    from bot.jobs.performer import Performer
    from bot.jobs.runner import Runner
    from bot.service.deployment import Deployment

log = logging.getLogger(__name__)

_DATABASE_WAIT = 60


@click.command()
def bot() -> None:
    """Run one bot instance, until SIGINT or SIGTERM."""
    from bot import monitoring
    from bot.chat import app
    from bot.jobs.runner import LocalRunner
    from bot.service.deployment import open_deployment
    from bot.settings import load_settings
    from bot.tokens import load_token

    settings = load_settings()
    logs.configure(settings.log_level)
    token = load_token(settings)
    with monitoring.serve(settings.monitor_host, settings.monitor_port) as monitor:
        deployment = open_deployment(settings, wait=_DATABASE_WAIT)
        if mismatch := deployment.key_mismatch():
            log.warning("%s", mismatch)
        performer = None if settings.use_workers else _performer(deployment)
        if performer is None:
            _install_queue(deployment)

        def runner_for(board: Board) -> Runner:
            if performer:
                return LocalRunner(performer, settings.concurrency, board.refresh)
            from bot.jobs.queue import QueueRunner

            return QueueRunner(deployment.database)

        asyncio.run(app.serve(deployment, token, runner_for, monitor))


@click.command()
def worker() -> None:
    """Do the model work of the bots on a PostgreSQL database."""
    from bot import monitoring
    from bot.service.deployment import open_deployment
    from bot.settings import load_settings

    settings = load_settings()
    logs.configure(settings.log_level)
    with monitoring.serve(settings.monitor_host, settings.monitor_port) as monitor:
        deployment = open_deployment(settings, wait=_DATABASE_WAIT)
        _install_queue(deployment)
        if mismatch := deployment.key_mismatch():
            if deployment.lacking_keys():  # It would take jobs that it can't open.
                raise SettingsError(mismatch)
            log.warning("%s", mismatch)
        from bot.jobs.worker import serve

        asyncio.run(
            serve(settings, deployment.database, _performer(deployment, strict=True), monitor)
        )


def _install_queue(deployment: Deployment) -> None:
    if not deployment.database.is_postgres:
        raise SettingsError("Workers need PostgreSQL. Set STEGA_DATABASE_URL to postgresql://...")
    terminal.require_extra("postgres", "procrastinate")
    from bot.jobs import queue

    queue.install(deployment.database)


def _performer(deployment: Deployment, *, strict: bool = False) -> Performer:
    """A worker is `strict`: with another model it would fail a share of everyone's reveals."""
    from bot.jobs.dictation import Transcriber
    from bot.jobs.performer import Performer
    from bot.settings import open_model

    model = open_model(deployment.settings)
    log.info("Loaded %s on the %s back end", model.name, model.backend)
    if mismatch := deployment.model_mismatch(model):
        if strict:
            raise SettingsError(mismatch)
        log.warning("%s", mismatch)
    transcriber = Transcriber(deployment.settings.whisper_model)
    return Performer(deployment.database, deployment.keyring, model, transcriber)


@click.command()
def demo() -> None:
    """Try two bots in a local chat, with no token or account.

    With no terminal attached it plays one exchange by itself, and exits with 0 only if the secret
    came back.
    """
    from bot.demo import run
    from bot.settings import load_settings

    run(load_settings(), interactive=sys.stdin.isatty() and sys.stdout.isatty())


COMMANDS = (bot, worker, demo)
