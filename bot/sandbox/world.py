"""Holds Telegram's state, and decides which bots hear of each thing that happens."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from bot.sandbox import wire
from bot.sandbox.state import Attachment, Bot, Call, Chat, Json, Member, Message, Tap, Update, User

T = TypeVar("T")

PATIENCE = 90.0
_ON_REQUEST = ("chat_member", "message_reaction", "message_reaction_count")


class World:
    """One lock guards everything: change state inside `changing`, and await it with `wait`."""

    def __init__(self) -> None:
        self.condition = threading.Condition()
        self.users: dict[int, User] = {}
        self.groups: list[Chat] = []
        self.private_chats: dict[tuple[Bot, User], Chat] = {}
        self.files: dict[tuple[Bot, str], Attachment] = {}
        self.taps: dict[str, Tap] = {}
        self.calls: list[Call] = []
        self.tick = 0  # Rises with each new or edited message.
        self.closed = False
        self.local_files: Path | None = None
        self.local_files_shared = True
        self._file_ids: dict[tuple[Bot, Attachment], str] = {}

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.condition:
            try:
                yield
            finally:
                self.condition.notify_all()

    def wait(self, found: Callable[[], T | None], what: Callable[[], str], timeout: float) -> T:
        """The first true value of `found`, which is asked again at each change."""
        with self.condition:
            if result := self.condition.wait_for(found, timeout):
                return result
            raise TimeoutError(f"Waited {timeout:g} s for {what()}")

    @property
    def bots(self) -> list[Bot]:
        return [user for user in self.users.values() if isinstance(user, Bot)]

    def private_chat(self, bot: Bot, person: User) -> Chat:
        members = {bot: Member("member"), person: Member("member")}
        new = Chat(person.id, "private", bot.name, members)
        return self.private_chats.setdefault((bot, person), new)

    def file_id(self, bot: Bot, file: Attachment) -> str:
        """A file's id is good for one bot only."""
        file_id = self._file_ids.setdefault((bot, file), secrets.token_urlsafe(24))
        self.files[bot, file_id] = file
        return file_id

    def render(self, message: Message, reader: Bot) -> Json:
        return wire.message(message, reader, self.file_id)

    def post(self, message: Message) -> Message:
        message.chat.history.append(message)
        message.id = len(message.chat.history) - message.chat.old_messages
        message.date = time.time()
        self._announce("message", message)
        return message

    def edited(self, message: Message) -> None:
        message.edit_date = time.time()
        self._announce("edited_message", message)

    def reacted(self, message: Message, *, edit_date: bool) -> None:
        """Tell bots of a reaction as if it were an edit. The message itself doesn't change."""
        dated = wire.present(edit_date=edit_date and int(time.time()))
        for bot in _audience(message):
            self.notify(bot, "edited_message", self.render(message, bot) | dated)

    def open_topic(self, chat: Chat, by: User, name: str) -> Message:
        created = {"forum_topic_created": {"name": name, "icon_color": 0x6FB9F0}}
        topic = Message(chat, by, service=created)
        topic.topic = topic
        return self.post(topic)

    def notify(self, bot: Bot, kind: str, body: Json) -> None:
        if kind in bot.allowed_updates if bot.allowed_updates else kind not in _ON_REQUEST:
            self.enqueue(bot, kind, body)

    def enqueue(self, bot: Bot, kind: str, body: Json) -> Update:
        # Each bot counts from the same number, so that two bots' update ids collide.
        update = Update(700_000_001 + len(bot.updates), kind, body, time.time())
        bot.updates.append(update)
        bot.pending.append(update)
        return update

    def member_changed(self, chat: Chat, user: User, old: Member, new: Member, by: User) -> None:
        change = {
            "chat": wire.chat(chat),
            "from": wire.user(by),
            "date": int(time.time()),
            "old_chat_member": wire.member(user, old),
            "new_chat_member": wire.member(user, new),
        }
        if isinstance(user, Bot):
            self.notify(user, "my_chat_member", change)
        for bot in chat.bots:
            if bot is not user and chat.member(bot).admin:
                self.notify(bot, "chat_member", change)

    def _announce(self, kind: str, message: Message) -> None:
        self.tick += 1
        message.versions.append((self.tick, message.text))
        for bot in _audience(message):
            self.notify(bot, kind, self.render(message, bot))


def _audience(message: Message) -> list[Bot]:
    chat = message.chat
    if isinstance(message.sender, Bot):
        return []
    if chat.kind == "private" or message.service:
        return chat.bots
    addressee = _addressee(message)
    return [b for b in chat.bots if b is addressee or not b.privacy or chat.member(b).admin]


def _addressee(message: Message) -> User | None:
    """The one bot in privacy mode that may see a group message."""
    if message.reply_to and isinstance(message.reply_to.sender, Bot):
        return message.reply_to.sender
    commands = [e for e in message.content.entities if e.type == "bot_command" and e.start == 0]
    if not commands:
        return None
    bots = message.chat.bots
    if named := message.text[: commands[0].end].partition("@")[2].lower():
        return next((bot for bot in bots if str(bot.username).lower() == named), None)
    posters = (m.sender for m in reversed(message.chat.history) if m.sender in bots)
    return next(posters, bots[0] if len(bots) == 1 else None)
