"""Delivery to a webhook: in order within each chat, and different chats side by side."""

import http.client
import json
import threading
from contextlib import closing
from urllib.parse import urlsplit

from bot.sandbox.state import Bot, Update, WebhookSetting
from bot.sandbox.world import World

_RETRY_SECONDS = 0.3


class Courier(threading.Thread):
    """Sends each update until it is answered with 2xx, for as long as this webhook is set."""

    def __init__(self, world: World, bot: Bot, webhook: WebhookSetting) -> None:
        super().__init__(daemon=True)
        self._world, self._bot, self._webhook = world, bot, webhook
        self._busy: set[object] = set()  # Queues whose first update is out, or awaits a retry.
        self._connections = 0

    def run(self) -> None:
        with self._world.condition:
            while not self._ended():
                for update in self._bot.due():
                    free = self._connections < self._webhook.max_connections
                    if free and _queue(update) not in self._busy:
                        self._busy.add(_queue(update))
                        self._connections += 1
                        threading.Thread(target=self._attempt, args=(update,), daemon=True).start()
                self._world.condition.wait()

    def _ended(self) -> bool:
        return self._world.closed or self._bot.webhook is not self._webhook

    def _attempt(self, update: Update) -> None:
        error = _post(self._webhook, update)
        with self._world.changing():
            self._connections -= 1
            if error:
                self._webhook.failures += 1
                self._webhook.last_error = error
                self._world.condition.notify_all()
                self._world.condition.wait_for(self._ended, _RETRY_SECONDS)
            elif update in self._bot.repeats:
                self._bot.repeats.remove(update)
            elif update in self._bot.pending:
                self._bot.pending.remove(update)
            self._busy.remove(_queue(update))


def _queue(update: Update) -> object:
    """The update's chat; failing that, its sender; failing that, its kind."""
    body = update.body
    owner = body.get("chat") or body.get("message", {}).get("chat") or body.get("from") or {}
    return owner.get("id", update.kind)


def _post(webhook: WebhookSetting, update: Update) -> str | None:
    address = urlsplit(webhook.url)
    headers = {"Content-Type": "application/json"}
    if webhook.secret:
        headers["X-Telegram-Bot-Api-Secret-Token"] = webhook.secret
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", address.port, timeout=60)) as link:
            link.request("POST", address.path or "/", json.dumps(update.json), headers)
            status = link.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        return f"Connection failed: {type(error).__name__}"
    return None if 200 <= status < 300 else f"Wrong response from the webhook: {status}"
