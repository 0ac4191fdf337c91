"""`stega bot`: starts one instance, and drains it when told to stop."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from telegram.error import InvalidToken

from bot.chat import housekeeping, menus
from bot.chat.intake import Intake
from bot.chat.menus import CircleMenus
from bot.chat.requests import RequestFollower
from bot.chat.transport import connection
from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.deleter import Deleter
from bot.chat.transport.directory import Members
from bot.chat.transport.polling import Poller
from bot.chat.transport.webhook import Webhook
from bot.chat.turn import Turn
from bot.errors import SettingsError
from bot.jobs.runner import Runner
from bot.jobs.watcher import QueueWatcher
from bot.runtime.monitoring import Monitor
from bot.runtime.signals import Stop
from bot.service import admin, chats, requests
from bot.service.caller import Instance
from bot.service.deployment import Deployment

log = logging.getLogger(__name__)

_DELIVERY_PATIENCE = 3600
"""An outage of the Bot API must not pass for a reader who has left."""


async def serve(
    deployment: Deployment, token: str, runner: Runner | None, monitor: Monitor
) -> None:
    """With no runner, workers do the model's work."""
    stop = Stop(deployment.settings.drain_seconds)
    api = Api(connection.build(deployment.settings, token), deployment)
    pulse = asyncio.create_task(monitor.pulse())
    if await stop.unless_asked(_introduce(api)):
        await _Bot(api, runner, stop).run(monitor)
    pulse.cancel()


class _Bot:
    def __init__(self, api: Api, runner: Runner | None, stop: Stop) -> None:
        self._api, self._runner, self._stop = api, runner, stop
        self._deleter, self._queue = Deleter(api), QueueWatcher(api.deployment.database)
        self._instance = Instance(api.deployment, api.bot.id, Members(api), self._deliver)
        patient = replace(self._instance, directory=Members(api, _DELIVERY_PATIENCE))
        self._menus = CircleMenus(self._instance, api)
        self._follower = RequestFollower(partial(self._turn, patient), self._queue)
        self._intake = Intake(self._instance, api, partial(self._turn, self._instance))

    def _turn(self, instance: Instance, user_id: int, *caller: Any) -> Turn:
        self._menus.heard_from(user_id)
        outsider = instance.deployment.settings.disguise and user_id not in self._menus.members
        return Turn(
            instance, user_id, *caller, api=self._api, deleter=self._deleter, outsider=outsider
        )

    def _deliver(self, request_id: str, user_id: int) -> None:
        self._follower.start(request_id, user_id)
        if self._runner:
            self._runner.changed.set()

    async def run(self, monitor: Monitor) -> None:
        api, runner, stop = self._api, self._runner, self._stop
        chores: list[Coroutine[Any, Any, None]] = [
            self._queue.run(),
            housekeeping.run(self._instance, self._follower, self._deleter, self._menus, stop),
            _check_groups(api),
            *([runner.run(api.bot.id, self._queue.refresh)] if runner else []),
        ]
        running = [asyncio.create_task(chore) for chore in chores]
        await stop.unless_asked(self._listen(monitor))
        monitor.draining()
        log.info("Stopping, with %d requests in hand", len(self._follower.tasks))
        with suppress(TimeoutError):  # What is left stays recorded, and the next start finishes it.
            async with asyncio.timeout(stop.seconds_to_work):
                await self._intake.tasks.finish()
                await self._follower.tasks.finish()
                await self._deleter.finish_tracking()
        for task in [*running, *self._intake.tasks.values(), *self._follower.tasks.values()]:
            task.cancel()
        await requests.let_go(self._instance)
        if runner:
            await runner.finish(0)

    async def _listen(self, monitor: Monitor) -> None:
        api, receive, runner = self._api, self._intake.receive, self._runner
        url = api.deployment.settings.webhook_url
        source = Webhook(api, receive, url) if url else Poller(api, receive)
        await self._intake.resume()
        await source.start()
        checks = runner.checks if runner else {"database": api.deployment.database.is_working}
        monitor.ready_when(updates=lambda: source.is_receiving, **checks)
        log.info("@%s is ready", api.bot.username)
        revoked = connection.until_revoked(api, api.deployment.settings)
        await asyncio.gather(source.run(), revoked, menus.publish(api))


async def _introduce(api: Api) -> None:
    bot, deployment = api.bot, api.deployment
    try:
        await api.call(bot.initialize, FOREVER)
    except InvalidToken:
        raise SettingsError(connection.BAD_TOKEN) from None
    await chats.register(deployment, bot.username.lower(), bot.id)
    if await admin.owner_name(deployment) is None:
        link = await admin.invite_owner(deployment, bot.username)
        print(f"Open this one-time link to become the bot's owner: {link}", flush=True)


async def _check_groups(api: Api) -> None:
    allowed = await chats.allowed_groups(api.deployment)
    if unseen := [chat_id for chat_id in allowed if await Members(api).title(chat_id) is None]:
        log.warning(
            "This bot can't see %d of the admitted groups. Until it is added to them, it can't "
            "admit their members, or open the stories that were posted there.",
            len(unseen),
        )
