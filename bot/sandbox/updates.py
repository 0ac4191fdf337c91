"""The two ways in which updates reach a bot: long polling and a webhook."""

import re
from urllib.parse import urlsplit

from bot.sandbox import wire
from bot.sandbox.errors import BadRequest, Conflict
from bot.sandbox.params import Params
from bot.sandbox.state import Bot, Json, WebhookSetting
from bot.sandbox.webhooks import Courier
from bot.sandbox.world import World


def get_updates(world: World, bot: Bot, params: Params) -> list[Json]:
    _listen(world, bot, params)
    bot.polls += 1
    poll, offset = bot.polls, params.number("offset")
    if offset < 0:
        bot.pending = bot.pending[offset:]
    bot.pending = [update for update in bot.pending if update.id >= offset]
    world.condition.wait_for(
        lambda: bot.due() or bot.polls != poll or bot.webhook or world.closed,
        params.number("timeout"),
    )
    if bot.webhook:
        raise Conflict(
            "can't use getUpdates method while webhook is active; "
            "use deleteWebhook to delete the webhook first"
        )
    if bot.polls != poll:
        raise Conflict(
            "terminated by other getUpdates request; "
            "make sure that only one bot instance is running"
        )
    due = bot.due()[: params.number("limit") or 100]
    bot.repeats = [update for update in bot.repeats if update not in due]
    return [update.json for update in due]


def set_webhook(world: World, bot: Bot, params: Params) -> bool:
    url, secret = params.text("url"), params.text("secret_token")
    if not url:
        return delete_webhook(world, bot, params)
    # Telegram wants public HTTPS. The sandbox has no TLS, and never calls another machine.
    if urlsplit(url).scheme != "http" or urlsplit(url).hostname not in ("127.0.0.1", "localhost"):
        raise BadRequest("bad webhook: the sandbox delivers only to http://127.0.0.1")
    if not re.fullmatch(r"[A-Za-z0-9_-]{0,256}", secret):
        raise BadRequest("secret token contains unallowed characters")
    delete_webhook(world, bot, params)
    _listen(world, bot, params)
    bot.webhook = WebhookSetting(url, secret or None, params.number("max_connections") or 40)
    Courier(world, bot, bot.webhook).start()
    return True


def delete_webhook(world: World, bot: Bot, params: Params) -> bool:
    bot.webhook = None
    if params.flag("drop_pending_updates"):
        bot.pending.clear()
    return True


def get_webhook_info(world: World, bot: Bot, params: Params) -> Json:
    return {
        "url": bot.webhook.url if bot.webhook else "",
        "has_custom_certificate": False,
        "pending_update_count": len(bot.due()),
    } | wire.present(last_error_message=bot.webhook and bot.webhook.last_error)


def _listen(world: World, bot: Bot, params: Params) -> None:
    if (allowed := params.json("allowed_updates")) is not None:
        bot.allowed_updates = allowed
    bot.listens += 1
    world.condition.notify_all()
