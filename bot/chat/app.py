"""`stega bot`: starts one instance, and drains it when told to stop."""

import asyncio
import logging
from contextlib import suppress

from telegram import BotCommandScopeAllGroupChats, BotCommandScopeAllPrivateChats, Update
from telegram.error import InvalidToken, TelegramError
from telegram.ext import TypeHandler

from bot.chat import housekeeping
from bot.chat.handlers.dispatch import Dispatcher
from bot.chat.requests import RequestFollower
from bot.chat.transport import connection
from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import App
from bot.chat.ui import texts
from bot.errors import SettingsError, StorageDown
from bot.jobs.runner import Runner
from bot.jobs.watcher import QueueWatcher
from bot.runtime.monitoring import Monitor
from bot.runtime.retries import patience
from bot.runtime.signals import stop_signal
from bot.service import admin, chats, requests
from bot.service.deployment import Deployment

log = logging.getLogger(__name__)


async def serve(
    deployment: Deployment, token: str, runner: Runner | None, monitor: Monitor
) -> None:
    """With no runner, workers do the model's work."""
    app, stopping = connection.build(deployment.settings, token), stop_signal()
    api, queue = Api(app.bot, deployment), QueueWatcher(deployment.database)
    chores: list[asyncio.Task[object]]
    chores = [asyncio.create_task(chore) for chore in (monitor.pulse(), queue.run())]

    async def start() -> RequestFollower:
        await _introduce(app, api, deployment)
        follower = RequestFollower(deployment, api, queue, runner.changed.set if runner else int)
        if runner:
            chores.append(asyncio.create_task(runner.run(app.bot.id, queue.refresh)))
        app.add_handler(TypeHandler(Update, Dispatcher(follower.instance, api)))
        await app.start()
        assert app.updater
        await connection.listen(app.updater, api, deployment.settings)
        return follower

    starting, stopped = asyncio.create_task(start()), asyncio.create_task(stopping.wait())
    chores += [stopped]
    try:
        await asyncio.wait([starting, stopped], return_when=asyncio.FIRST_COMPLETED)
        if starting.cancel():
            return
        follower = starting.result()
        chores.append(asyncio.create_task(housekeeping.run(follower, api, stopping)))
        monitor.ready_when(database=deployment.is_alive)
        log.info("@%s is ready", app.bot.username)
        revoked = asyncio.create_task(connection.until_revoked(api, deployment.settings))
        chores += [revoked, asyncio.create_task(_check_groups(api, deployment))]
        await asyncio.wait([revoked, stopped], return_when=asyncio.FIRST_COMPLETED)
        if revoked.done():
            raise SettingsError(connection.BAD_TOKEN)
        monitor.draining()
        await _drain(app, follower, deployment.settings.drain_seconds)
    finally:
        for chore in chores:
            chore.cancel()
    with patience(2), suppress(StorageDown):
        await requests.let_go(follower.instance)
        if runner:
            await runner.finish(0)


async def _introduce(app: App, api: Api, deployment: Deployment) -> None:
    bot = app.bot
    try:
        await api.call(app.initialize, FOREVER)
    except InvalidToken:
        raise SettingsError(connection.BAD_TOKEN) from None
    await chats.register(deployment, bot.username.lower(), bot.id)
    private, group = list(texts.PRIVATE_COMMANDS.items()), list(texts.GROUP_COMMANDS.items())
    with suppress(TelegramError):
        await api.call(lambda: bot.set_my_commands(private, BotCommandScopeAllPrivateChats()))
        await api.call(lambda: bot.set_my_commands(group, BotCommandScopeAllGroupChats()))
    if await admin.owner_name(deployment) is None:
        link = await admin.invite_owner(deployment, bot.username)
        print(f"Open this one-time link to become the bot's owner: {link}", flush=True)


async def _check_groups(api: Api, deployment: Deployment) -> None:
    allowed = await chats.allowed_groups(deployment)
    if unseen := [chat_id for chat_id in allowed if await api.title(chat_id) is None]:
        log.warning(
            "This bot can't see %d of the admitted groups. Until it is added to them, it can't "
            "admit their members, or open the stories that were posted there.",
            len(unseen),
        )


async def _drain(app: App, follower: RequestFollower, seconds: float) -> None:
    """What is left after `seconds` stays recorded, and the next start finishes it."""
    log.info("Stopping, with %d requests in hand", len(follower.tasks))
    with suppress(TimeoutError, TelegramError):
        async with asyncio.timeout(max(seconds, 5)):
            assert app.updater
            await app.updater.stop()
            await app.stop()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while follower.tasks:
                await asyncio.wait(list(follower.tasks.values()))
    for task in list(follower.tasks.values()):
        task.cancel()
