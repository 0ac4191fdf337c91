"""Reads a user's message: its command, its text exactly as sent, and its file."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from telegram import Document, Message, MessageEntity, Voice
from telegram.constants import MessageLimit

from bot.chat.transport.api import Api
from bot.chat.ui import texts
from stega_core.errors import InvalidInput

_LIMIT = MessageLimit.MAX_TEXT_LENGTH
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s|$)", re.ASCII)
_MARKUP = {
    *(MessageEntity.BOLD, MessageEntity.ITALIC, MessageEntity.STRIKETHROUGH),
    *(MessageEntity.SPOILER, MessageEntity.CODE, MessageEntity.PRE, MessageEntity.TEXT_LINK),
}


@dataclass(frozen=True, repr=False)
class Incoming:
    """One message, with those that an app cut off from it."""

    message: Message
    rest: list[Message] = field(default_factory=list)

    @property
    def ids(self) -> list[int]:
        return [message.message_id for message in (self.message, *self.rest)]

    @property
    def text(self) -> str:
        pieces = [m.text or m.caption or "" for m in (self.message, *self.rest)]
        return pieces[0] + "".join(_gap(a, b) + b for a, b in pairwise(pieces))

    @property
    def _command(self) -> re.Match[str] | None:
        """Someone else's words, forwarded, are never a command."""
        if self.message.forward_origin:
            return None
        return _COMMAND.match(self.text.replace("\xa0", " "))

    @property
    def command(self) -> str | None:
        return self._command[1].lower() if self._command else None

    @property
    def addressee(self) -> str | None:
        return self._command[2].lower() if self._command and self._command[2] else None

    @property
    def argument(self) -> str:
        """What follows the command and one space or line break."""
        return self.text[self._command.end() :] if self._command else self.text

    @property
    def replied(self) -> Message | None:
        """An ordinary message in a topic looks like a reply to the topic's first."""
        replied = self.message.reply_to_message
        return None if replied is None or replied.forum_topic_created else replied

    @property
    def remarks(self) -> tuple[str, ...]:
        """How the text may differ from what the user typed."""
        formatted = any(e.type in _MARKUP for m in (self.message, *self.rest) for e in m.entities)
        return ("joined",) * bool(self.rest) + ("formatted",) * formatted


def is_typed(message: Message) -> bool:
    return bool(message.text) and not message.forward_origin


def may_continue(message: Message) -> bool:
    """Apps cut a long text somewhere in the second half of the limit."""
    return is_typed(message) and len(message.text or "") >= _LIMIT // 2 - 1


def _gap(before: str, after: str) -> str:
    """Telegram trims what was at a cut. Apps cut at a line break if they can, else at a space."""
    if len(before) == _LIMIT:
        return ""
    word_overflowed = len(before) + len(after.split(" ", 1)[0]) + 2 > _LIMIT
    return " " if word_overflowed and "\n" not in before[_LIMIT // 2 :] else "\n"


async def download(api: Api, attachment: Document | Voice, limit: int) -> bytes:
    """Into memory. A file over the limit is refused before any of it is fetched."""
    if (attachment.file_size or 0) > limit:
        raise InvalidInput(texts.too_large(limit))
    file = await api.call(attachment.get_file)
    return bytes(await api.call(file.download_as_bytearray))
