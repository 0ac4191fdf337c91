"""`stega bot`: starts one instance, and drains it when told to stop."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from contextlib import suppress

from telegram import BotCommandScopeAllGroupChats, BotCommandScopeAllPrivateChats, Update
from telegram.error import InvalidToken, TelegramError
from telegram.ext import TypeHandler

from bot.chat import connection, texts
from bot.chat.api import FOREVER, Api
from bot.chat.connection import App
from bot.chat.courier import Courier
from bot.chat.dispatch import Dispatcher
from bot.chat.janitor import Janitor
from bot.errors import SettingsError, StorageDown
from bot.jobs.board import Board
from bot.jobs.runner import Runner
from bot.monitoring import Monitor
from bot.service.deployment import Deployment
from bot.signals import stop_signal
from bot.storage import facts, groups, requests, schema
from bot.storage.database import patience

log = logging.getLogger(__name__)


async def serve(
    deployment: Deployment, token: str, runner_for: Callable[[Board], Runner], monitor: Monitor
) -> None:
    database, stopping = deployment.database, stop_signal()
    app, board = connection.build(deployment.settings, token), Board(database)
    api, runner, holder = Api(app.bot, database), runner_for(board), secrets.token_hex(8)
    chores: list[asyncio.Task[object]]
    chores = [asyncio.create_task(chore) for chore in (monitor.pulse(), board.run())]

    async def start() -> tuple[Courier, Janitor]:
        await _introduce(app, api, deployment)
        courier = Courier(deployment, api, runner, board, holder)
        app.add_handler(TypeHandler(Update, Dispatcher(courier.instance)))
        await app.start()
        assert app.updater
        await connection.listen(app.updater, api, deployment.settings)
        return courier, Janitor(courier, holder)

    starting, stopped = asyncio.create_task(start()), asyncio.create_task(stopping.wait())
    chores += [stopped]
    try:
        await asyncio.wait([starting, stopped], return_when=asyncio.FIRST_COMPLETED)
        if starting.cancel():
            return
        courier, janitor = starting.result()
        chores.append(asyncio.create_task(janitor.run()))
        monitor.ready_when(database=lambda: schema.is_alive(database))
        log.info("@%s is ready", app.bot.username)
        revoked = asyncio.create_task(connection.until_revoked(api, deployment.settings))
        chores += [revoked, asyncio.create_task(_check_groups(api, deployment))]
        await asyncio.wait([revoked, stopped], return_when=asyncio.FIRST_COMPLETED)
        if revoked.done():
            raise SettingsError(connection.BAD_TOKEN)
        monitor.draining()
        janitor.adopting = False
        await _drain(app, courier, deployment.settings.drain_seconds)
    finally:
        for chore in chores:
            chore.cancel()
        await runner.close()
    with patience(2), suppress(StorageDown):
        await database.call(requests.let_go, holder)


async def _introduce(app: App, api: Api, deployment: Deployment) -> None:
    bot, database = app.bot, deployment.database
    try:
        await api.call(app.initialize, FOREVER)
    except InvalidToken:
        raise SettingsError(connection.BAD_TOKEN) from None
    await database.call(facts.put, f"bot {bot.username.lower()}", str(bot.id))
    private, group = list(texts.PRIVATE_COMMANDS.items()), list(texts.GROUP_COMMANDS.items())
    with suppress(TelegramError):
        await api.call(lambda: bot.set_my_commands(private, BotCommandScopeAllPrivateChats()))
        await api.call(lambda: bot.set_my_commands(group, BotCommandScopeAllGroupChats()))
    if await database.call(facts.owner) is None:
        link = await deployment.invite_owner(bot.username)
        print(f"Open this one-time link to become the bot's owner: {link}", flush=True)


async def _check_groups(api: Api, deployment: Deployment) -> None:
    allowed = await deployment.database.call(groups.allowed, deployment.settings.allowed_chats)
    if unseen := [chat_id for chat_id in allowed if await api.title(chat_id) is None]:
        log.warning(
            "This bot can't see %d of the admitted groups. Until it is added to them, it can't "
            "admit their members, or open the stories that were posted there.",
            len(unseen),
        )


async def _drain(app: App, courier: Courier, seconds: float) -> None:
    """What is left after `seconds` stays recorded, and the next start finishes it."""
    log.info("Stopping, with %d requests in hand", len(courier.tasks))
    with suppress(TimeoutError, TelegramError):
        async with asyncio.timeout(max(seconds, 5)):
            assert app.updater
            await app.updater.stop()
            await app.stop()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while courier.tasks:
                await asyncio.wait(list(courier.tasks.values()))
    for task in list(courier.tasks.values()):
        task.cancel()
