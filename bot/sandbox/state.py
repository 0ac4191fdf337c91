"""The things that Telegram keeps: accounts, chats, messages and updates."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from bot.sandbox.text import Formatted

Json = dict[str, Any]
Status = Literal["creator", "administrator", "member", "restricted", "left", "kicked"]
Media = Literal[
    "document", "voice", "audio", "photo", "sticker", "animation", "video", "video_note"
]
Scope = tuple[str, int, int]  # A menu's type of scope, its chat and its user.

_KEPT_SECONDS = 24 * 3600


@dataclass(eq=False)
class User:
    id: int
    name: str
    username: str | None
    language: str = field(default="", kw_only=True)


@dataclass(eq=False)
class Update:
    id: int
    kind: str
    body: Json
    date: float

    @property
    def json(self) -> Json:
        return {"update_id": self.id, self.kind: self.body}


@dataclass(eq=False)
class WebhookSetting:
    url: str
    secret: str | None = field(repr=False)
    max_connections: int = 40
    failures: int = 0
    last_error: str | None = None


@dataclass(eq=False, repr=False)
class Bot(User):
    """A bot's account, with the updates that wait for whichever process holds its token."""

    token: str
    privacy: bool = True
    updates: list[Update] = field(default_factory=list)  # Every update ever made for it.
    pending: list[Update] = field(default_factory=list)  # Those not yet confirmed.
    repeats: list[Update] = field(default_factory=list)  # Confirmed, and to be sent once more.
    allowed_updates: list[str] = field(default_factory=list)
    webhook: WebhookSetting | None = None
    # Menus and descriptions are kept by language. "" stands for every language without its own.
    menus: dict[tuple[Scope, str], list[Json]] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    short_descriptions: dict[str, str] = field(default_factory=dict)
    polls: int = 0  # Only the latest getUpdates call may go on waiting.
    listens: int = 0  # Counts getUpdates and setWebhook calls, to tell when a process is up.

    def due(self) -> list[Update]:
        """The updates that wait to be delivered. Those a day old are dropped."""
        self.pending = [u for u in self.pending if time.time() - u.date < _KEPT_SECONDS]
        return self.repeats + self.pending

    def __repr__(self) -> str:
        return f"Bot(@{self.username})"


@dataclass(frozen=True)
class Member:
    status: Status
    can_delete: bool = False
    is_member: bool = True  # Says something only for a restricted member.
    can_send: bool = True

    @property
    def present(self) -> bool:
        return self.status not in ("left", "kicked") and self.is_member

    @property
    def admin(self) -> bool:
        return self.status in ("creator", "administrator")


@dataclass(eq=False, repr=False)
class Chat:
    id: int
    kind: Literal["private", "group", "supergroup", "channel"]
    title: str
    members: dict[User, Member] = field(default_factory=dict)
    history: list[Message] = field(default_factory=list)  # Deleted messages too.
    forum: bool = False
    members_hidden: bool = False  # getChatMember then fails, unless the bot is an admin.
    old_id: int | None = None  # Its id before the upgrade to a supergroup.
    old_messages: int = 0  # How many of `history` came before the upgrade. Ids restart after them.
    public: bool = False  # getChat then answers any bot.
    protected: bool = False  # No message in it can be forwarded, copied or saved.
    started: bool = False  # Private chats: the person has written to the bot.
    blocked: bool = False
    keyboard: Json | None = None  # The reply keyboard on show.

    def member(self, user: User) -> Member:
        return self.members.get(user, Member("left"))

    def find(self, message_id: int) -> Message | None:
        """The message that an id means now, unless it is deleted."""
        index = self.old_messages + message_id - 1
        if self.old_messages <= index < len(self.history) and not self.history[index].deleted:
            return self.history[index]
        return None

    @property
    def topics(self) -> dict[str, Message]:
        firsts = [m for m in self.history if m.topic is m and not m.deleted]
        return {m.service["forum_topic_created"]["name"]: m for m in firsts if m.service}

    @property
    def bots(self) -> list[Bot]:
        return [u for u, member in self.members.items() if isinstance(u, Bot) and member.present]

    @property
    def messages(self) -> list[Message]:
        """What can be seen in the chat now, without service messages."""
        return [m for m in self.history if not m.deleted and not m.service]

    def __repr__(self) -> str:
        return f"Chat({self.title!r}, {self.id})"


@dataclass(eq=False)
class Attachment:
    kind: Media
    data: bytes = field(repr=False)
    name: str | None = None
    mime_type: str = "application/octet-stream"
    duration: int = 0


@dataclass(frozen=True)
class Button:
    label: str
    data: str | None = None
    url: str | None = None


@dataclass(eq=False, repr=False)
class Message:
    """One message. Edits and deletion change it in place, so a test can hold on to it."""

    chat: Chat
    sender: User
    content: Formatted = field(default_factory=Formatted)
    file: Attachment | None = None
    markup: Json | None = None
    reply_to: Message | None = None
    topic: Message | None = None  # The service message that opened its topic.
    forwarded_from: Message | None = None
    sender_chat: Chat | None = None
    protected: bool = False
    service: Json | None = None
    rich: bool = False  # Its text travels as `rich_message`.
    other: Json | None = None  # Content that is neither text nor a file, as a bot is shown it.
    album: str | None = None
    quoted: Message | None = None  # The message of another chat that it replies to.
    stranded: bool = False  # Left behind in a basic group by its upgrade.
    id: int = 0
    date: float = 0
    edit_date: float | None = None
    deleted: bool = False
    versions: list[tuple[int, str]] = field(default_factory=list)  # The world's tick, and the text.

    @property
    def text(self) -> str:
        """The text, or a file's caption."""
        return self.content.text

    @property
    def guarded(self) -> bool:
        """Whether it can't be forwarded, copied or saved, by its own flag or by its chat's."""
        return self.protected or self.chat.protected

    @property
    def forwarded(self) -> dict[str, Any]:
        """The fields of a message that forwards this one."""
        kept = {"content": self.content, "file": self.file, "rich": self.rich, "other": self.other}
        return kept | {"forwarded_from": self.forwarded_from or self}

    @property
    def spoiler(self) -> str | None:
        """The text under spoilers, if there is any."""
        covered = [self.text[e.start : e.end] for e in self.content.entities if e.type == "spoiler"]
        return "".join(covered) if covered else None

    @property
    def buttons(self) -> list[Button]:
        rows = (self.markup or {}).get("inline_keyboard", [])
        return [
            Button(b["text"], b.get("callback_data"), b.get("web_app", b).get("url"))
            for row in rows
            for b in row
        ]

    def button(self, label: str) -> Button | None:
        """The button with this label, or else the first whose label contains it."""
        exact = [b for b in self.buttons if b.label == label]
        loose = [b for b in self.buttons if label.casefold() in b.label.casefold()]
        return next(iter(exact + loose), None)

    def __repr__(self) -> str:
        extras = [
            *(f"[{button.label}]" for button in self.buttons),
            *([f"<{self.file.kind} {self.file.name}>"] if self.file else []),
            *(self.service or self.other or ()),
            *(["(deleted)"] if self.deleted else []),
        ]
        return " ".join([f"#{self.id} {self.sender.name}: {self.text[:300]!r}", *extras])


@dataclass(eq=False)
class Tap:
    """A tap on an inline button, and the bot's answer once it has given one."""

    bot: Bot
    date: float
    answered: bool = False
    text: str = ""
    alert: bool = False
    url: str | None = None


@dataclass(eq=False)
class Call:
    """One request that a bot made. Its status stays None if no answer was sent."""

    bot: Bot
    method: str
    params: dict[str, str] = field(repr=False)
    status: int | None = None
