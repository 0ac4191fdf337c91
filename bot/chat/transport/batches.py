"""Parses updates, and puts together the messages that an app made of one."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from telegram import Bot, Message, Update

from bot.chat.transport.incoming import Incoming, is_typed, may_continue

log = logging.getLogger(__name__)

_GAP_SECONDS = 1.5
_AT_ONCE = timedelta(seconds=5)
_PLAIN = "message_id date chat from text caption media_group_id message_thread_id is_topic_message"


def parse(raw: dict[str, Any], bot: Bot) -> Update | None:
    """A message that the library can't parse may still hold a secret, so its plain fields serve."""
    try:
        return Update.de_json(raw, bot)
    except Exception:
        log.critical("An update can't be parsed")
    with suppress(Exception):
        kind = "message" if "message" in raw else "edited_message"
        plain = {name: raw[kind][name] for name in _PLAIN.split() if name in raw[kind]}
        return Update.de_json({"update_id": raw["update_id"], kind: plain}, bot)
    return None


@dataclass(repr=False)
class Batch:
    """One update, or a long text's pieces, or an album's files."""

    updates: list[Update] = field(default_factory=list)
    growing: bool = False

    def add(self, update: Update) -> None:
        self.updates.append(update)
        message = update.message
        self.growing = bool(message and (message.media_group_id or may_continue(message)))

    def takes(self, message: Message | None) -> bool:
        last = self.updates[-1].message
        if not (self.growing and last and message):
            return False
        if last.media_group_id:
            return message.media_group_id == last.media_group_id
        soon = message.date <= last.date + _AT_ONCE  # After an outage, all come at once.
        return soon and is_typed(message) and not Incoming(message).command

    async def whole(self) -> None:
        while self.growing:
            count = len(self.updates)
            await asyncio.sleep(_GAP_SECONDS)
            self.growing &= len(self.updates) > count

    @property
    def incoming(self) -> Incoming | None:
        found = [m for update in self.updates if (m := update.message or update.edited_message)]
        return Incoming(found[0], found[1:]) if found else None
