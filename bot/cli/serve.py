"""The commands that run until they are stopped."""

from __future__ import annotations

import asyncio
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import click

from bot.cli import terminal
from bot.errors import SettingsError
from bot.runtime import logs

if TYPE_CHECKING:
    from bot.jobs.runner import Runner
    from bot.runtime.monitoring import Monitor
    from bot.service.deployment import Deployment
    from bot.settings import Settings

log = logging.getLogger(__name__)

_DATABASE_WAIT = 60


@click.command()
def bot() -> None:
    """Run one bot instance, until SIGINT or SIGTERM."""
    from bot.chat import app
    from bot.settings.token import load_token

    token = load_token(settings := terminal.settings())
    with _serving(settings, settings.use_workers) as (deployment, monitor), ExitStack() as stack:
        if mismatch := deployment.key_mismatch():
            log.warning("%s", mismatch)
        runner = None if settings.use_workers else stack.enter_context(_runner(deployment))
        asyncio.run(app.serve(deployment, token, runner, monitor))


@click.command()
def worker() -> None:
    """Do the model work of the bots on a PostgreSQL database."""
    from bot.jobs.worker import serve

    with _serving(settings := terminal.settings(), True) as (deployment, monitor):
        if mismatch := deployment.key_mismatch():
            if deployment.lacking_keys():  # It would take jobs that it can't open.
                raise SettingsError(mismatch)
            log.warning("%s", mismatch)
        with _runner(deployment, strict=True) as runner:
            asyncio.run(serve(runner, settings.drain_seconds, monitor))


@contextmanager
def _serving(settings: Settings, with_workers: bool) -> Iterator[tuple[Deployment, Monitor]]:
    from bot.runtime import monitoring
    from bot.service.deployment import open_deployment

    logs.configure(settings.log_level)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    sys.setswitchinterval(0.001)  # So that a busy thread holds up no answer for long.
    with monitoring.serve(settings.monitor_host, settings.monitor_port) as monitor:
        deployment = open_deployment(settings, wait=_DATABASE_WAIT)
        if with_workers and not deployment.database.is_postgres:
            raise SettingsError(
                "Workers need PostgreSQL. Set STEGA_DATABASE_URL to postgresql://..."
            )
        yield deployment, monitor


@contextmanager
def _runner(deployment: Deployment, *, strict: bool = False) -> Iterator[Runner]:
    """A worker is `strict`: without the deployment's model it would fail some reveals."""
    from bot.jobs.runner import Runner
    from bot.service.model_work import perform

    with closing(deployment.shelf):
        with deployment.shelf.use() as model:
            log.info("Loaded %s on the %s back end", model.name, model.backend)
        del model  # The shelf may drop it to make room.
        if mismatch := deployment.model_mismatch():
            if strict:
                raise SettingsError(mismatch)
            log.warning("%s", mismatch)
        places, key_ids = (
            deployment.settings.concurrency,
            [key.id for key in deployment.keyring.keys],
        )
        yield Runner(deployment.database, partial(perform, deployment), places, key_ids)


@click.command()
def demo() -> None:
    """Try two bots in a local chat, with no token or account.

    With no terminal attached it plays one exchange by itself, and exits with 0 only if the secret
    came back.
    """
    from bot.demo import run

    run(terminal.settings(), interactive=sys.stdin.isatty() and sys.stdout.isatty())


COMMANDS = (bot, worker, demo)
