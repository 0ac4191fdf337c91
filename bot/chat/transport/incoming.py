"""Reads a user's message: its command, and its text exactly as sent."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from telegram import Message
from telegram.constants import MessageLimit

from bot.chat.transport import formatting
from bot.values import Span

PRIVATE_COMMANDS = (
    "hide",
    "talk",
    "leave",
    "inbox",
    "stories",
    "forget",
    "revoke",
    "invite",
    "invites",
)
"""In a group these show what the bot is for, and any words after them may be a secret."""

_LIMIT = MessageLimit.MAX_TEXT_LENGTH
_UNSEEN = r"\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"  # Keyboards add these.
_GAP = rf"[ \t\r\n\xa0\u3000{_UNSEEN}]*+"
_COMMAND = re.compile(
    rf"{_GAP}(?P<mention>@\w++[,:]?{_GAP})*+[/／](?P<name>\w++)(?:@(?P<bot>\w++))?"
    rf"(?P<end>[{_UNSEEN}]*+[:,]?(?:[\s\xa0\u3000]|$)|(?<=hide):)?",
    re.ASCII | re.IGNORECASE,
)
_EVENTS = """users_shared chat_shared pinned_message write_access_allowed connected_website
    forum_topic_created forum_topic_edited forum_topic_closed forum_topic_reopened
    message_auto_delete_timer_changed chat_background_set"""
_INLINE = ("text", "expression", "alternative_text")


def _flatten(node: object, inline: bool = False) -> str:
    """The words of a rich message, whatever its blocks are called."""
    if isinstance(node, list):
        return ("" if inline else "\n\n").join(filter(None, (_flatten(n, inline) for n in node)))
    if isinstance(node, dict):
        parts = (_flatten(value, name in _INLINE) for name, value in node.items())
        return "\n\n".join(filter(None, parts))
    return node if inline and isinstance(node, str) else ""


def text_in(message: Message) -> str:
    """Wherever Telegram puts it."""
    return message.text or message.caption or _flatten(message.api_kwargs.get("rich_message"))


@dataclass(frozen=True, repr=False)
class Incoming:
    """One message, with those that an app cut off from it, or the rest of its album."""

    message: Message
    rest: list[Message] = field(default_factory=list)

    @property
    def messages(self) -> list[Message]:
        return [self.message, *self.rest]

    @property
    def ids(self) -> list[int]:
        return [message.message_id for message in self.messages]

    @cached_property
    def _joined(self) -> tuple[str, list[Span]]:
        text, last, spans = "", "", list[Span]()
        for message in self.messages:
            if piece := text_in(message):
                text += _gap(last, piece) if last else ""
                spans += formatting.spans_in(message, len(text))
                text, last = text + piece, piece
        return text, spans

    @property
    def text(self) -> str:
        return self._joined[0]

    def spans(self, ending: str) -> tuple[Span, ...]:
        """The formatting of the text's last characters, such as a command's argument."""
        return formatting.within(self._joined[1], len(self.text) - len(ending), len(self.text))

    @property
    def is_text(self) -> bool:
        return bool(
            self.message.text or (self.text and not self.message.caption and not self.album)
        )

    @property
    def is_event(self) -> bool:
        """Only these kinds are known to hold nothing that the user wrote."""
        return any(getattr(self.message, name) for name in _EVENTS.split())

    @property
    def album(self) -> bool:
        return bool(self.message.media_group_id)

    @cached_property
    def _match(self) -> re.Match[str] | None:
        return _COMMAND.match(self.text)

    @property
    def command(self) -> str | None:
        """Someone else's words, forwarded, are never a command."""
        match = self._match
        if match is None or match["end"] is None or self.message.forward_origin:
            return None
        return match["name"].lower()

    @property
    def addressee(self) -> str | None:
        return self._match["bot"].lower() if self._match and self._match["bot"] else None

    @property
    def argument(self) -> str:
        """What follows the command and one space or line break."""
        return self.text[self._match.end() :] if self._match and self.command else self.text

    @property
    def is_bare(self) -> bool:
        """A command and nothing else."""
        return bool(self.command and self.is_text and not self.argument.strip())

    @property
    def private_command(self) -> str | None:
        """The one of PRIVATE_COMMANDS that it starts with. Even a forwarded /hide counts."""
        name = self._match["name"].lower() if self._match else None
        return name if name == "hide" or self.command in PRIVATE_COMMANDS else None

    @property
    def exposes(self) -> bool:
        """Whether it has one of those, and more."""
        return bool(self.private_command and not self.is_bare)

    @property
    def replied(self) -> Message | None:
        """An ordinary message in a topic looks like a reply to the topic's first."""
        replied = self.message.reply_to_message
        return None if replied is None or replied.forum_topic_created else replied

    def changes(self, ending: str) -> tuple[str, ...]:
        """Codes for how a text's last characters may differ from what the user typed."""
        if not self.is_text or (self.message.forward_origin and self.message.text):
            return ()
        found = {
            "joined": self.rest,
            "flattened": not self.message.text,
            "marks_lost": formatting.lost_marks(ending, self.spans(ending)),
            "rewritten": formatting.looks_rewritten(ending, self.spans(ending)),
        }
        return tuple(code for code, applies in found.items() if applies)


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
