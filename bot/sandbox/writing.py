"""What a person can send from a Telegram app."""

import mimetypes
import re
import secrets
import time
from typing import Any

from bot.sandbox.errors import NotPossible
from bot.sandbox.samples import TEXTLESS_KINDS, sample_content
from bot.sandbox.state import Attachment, Bot, Chat, Member, Message, User
from bot.sandbox.text import MAX_CAPTION, MAX_TEXT, Formatted, as_stored, as_typed, split
from bot.sandbox.world import World

_CHANNEL = Chat(-1_001_999_999_999, "channel", "A channel")
_ALBUMS = ({"photo", "video"}, {"document"}, {"audio"})


class Account(User):
    """The half of a `Person` that a `Composer` needs."""

    def __init__(self, world: World, user_id: int, name: str, username: str | None) -> None:
        super().__init__(user_id, name, username)
        self.world = world
        self.acted_at = 0  # The world's tick at this person's latest action, in any chat.

    def block(self, bot: Bot) -> None:
        self._set_blocked(bot, True)

    def unblock(self, bot: Bot) -> None:
        self._set_blocked(bot, False)

    def _set_blocked(self, bot: Bot, blocked: bool) -> None:
        with self.world.changing():
            chat = self.world.private_chat(bot, self)
            if chat.blocked != blocked:
                chat.blocked = blocked
                old, new = Member("member"), Member("kicked")
                self.world.member_changed(chat, bot, *((old, new) if blocked else (new, old)), self)


class Composer:
    """The half of a `Window` that writes."""

    def __init__(self, person: Account, chat: Chat, topic: Message | None) -> None:
        self.person = person
        self.chat = chat
        self.topic = topic
        self._world = person.world

    def send(
        self,
        text: str | Formatted,
        *,
        reply_to: Message | None = None,
        quote: Message | None = None,
        raw: bool = False,
        anonymous: bool = False,
        as_channel: bool = False,
    ) -> Message:
        """Type or paste a text, and return the last of the messages that it became.

        The app rewrites dashes, emoticons and paired markup first, unless `raw` is set, or
        the text was formatted with the app's menu.
        `quote` replies to a message of another chat.
        """
        if anonymous and not self.chat.member(self.person).admin:
            raise NotPossible("Only an admin can write anonymously.")
        sender_chat = self.chat if anonymous else _CHANNEL if as_channel else None
        if isinstance(text, Formatted):
            pieces = [as_stored(text)]
        else:
            pieces = [as_stored(Formatted(p) if raw else as_typed(p)) for p in split(text)]
        if reply_to and reply_to.stranded:
            reply_to, quote = None, reply_to
        if quote:
            self._take(quote, "quoting")
        fields = {"reply_to": reply_to, "quoted": quote, "sender_chat": sender_chat}
        with self._world.changing():
            sent = [self._post(content=piece, **fields) for piece in pieces if piece.text]
        if not sent:
            raise NotPossible("A message can't be empty.")
        return sent[-1]

    def paste(self, *messages: Message, prefix: str = "") -> Message:
        """Copy messages and paste them here, as an app that is careless with spacing does."""
        if any(message.guarded for message in messages):
            raise NotPossible("That message is protected from copying.")
        texts = [re.sub("\n+", "\n", m.text).replace(" ", "\xa0", 1) for m in messages]
        if len(messages) > 1:
            stamps = [time.strftime("%d.%m.%Y %H:%M", time.gmtime(m.date)) for m in messages]
            texts = [
                f"{message.sender.name}, [{stamp}]\n{text}"
                for message, stamp, text in zip(messages, stamps, texts, strict=True)
            ]
        return self.send(prefix + "\n\n".join(texts))

    def forward(self, message: Message) -> Message:
        """Forward a message from any chat to this one."""
        return self._post(**self._take(message, "forwarding").forwarded)

    def send_rich(self, text: str, *, reply_to: Message | None = None) -> Message:
        """Send a text from the rich editor. Bots get its paragraphs as blocks, and no `text`."""
        content = as_stored(Formatted(text))
        if not content.text:
            raise NotPossible("A message can't be empty.")
        return self._post(content=content, rich=True, reply_to=reply_to)

    def send_other(
        self, kind: str, text: str = "text", *, reply_to: Message | None = None
    ) -> Message:
        """Send one of `OTHER_KINDS`. It holds `text`, unless it is one of `TEXTLESS_KINDS`."""
        content = Formatted("" if kind in TEXTLESS_KINDS else text)
        return self._post(content=content, other=sample_content(kind, text), reply_to=reply_to)

    def send_document(self, data: bytes, name: str, *, caption: str = "") -> Message:
        mime_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return self.send_file(Attachment("document", data, name, mime_type), caption=caption)

    def send_voice(self, data: bytes, *, duration: int, mime_type: str = "audio/ogg") -> Message:
        return self.send_file(Attachment("voice", data, None, mime_type, duration))

    def send_photo(self, data: bytes = b"\xff\xd8\xff\xd9", *, caption: str = "") -> Message:
        return self.send_file(Attachment("photo", data), caption=caption)

    def send_sticker(self) -> Message:
        return self.send_file(Attachment("sticker", b"RIFF"))

    def send_file(
        self, file: Attachment, *, caption: str = "", reply_to: Message | None = None
    ) -> Message:
        return self._post(content=_caption(file, caption), file=file, reply_to=reply_to)

    def send_album(
        self, *files: Attachment, caption: str = "", captioned: int = 0
    ) -> list[Message]:
        """Send files together. Each is a message, and the one at `captioned` has the caption."""
        kinds = {file.kind for file in files}
        if not 2 <= len(files) <= 10 or not any(kinds <= allowed for allowed in _ALBUMS):
            raise NotPossible(
                "An album has 2 to 10 photos and videos, or documents, or audio files."
            )
        captions = [""] * len(files)
        captions[captioned] = caption
        contents = list(map(_caption, files, captions))
        album = str(secrets.randbits(56))
        with self._world.changing():
            return [
                self._post(content=content, file=file, album=album)
                for file, content in zip(files, contents, strict=True)
            ]

    def react(self, message: Message, *, edit_date: bool = True) -> None:
        """React to a message. Bots that heard it get an `edited_message` with the same text."""
        if message.chat is not self.chat or message.deleted or message.stranded:
            raise NotPossible("You can't react to that message.")
        with self._world.changing():
            self._world.reacted(message, edit_date=edit_date)
            self.person.acted_at = self._world.tick

    def add_topic(self, name: str) -> Message:
        """Open a topic, in a private chat or a forum, for `Person.chat`."""
        if self.chat.kind != "private" and not self.chat.forum:
            raise NotPossible("This group has no topics.")
        with self._world.changing():
            return self._world.open_topic(self.chat, self.person, name)

    def edit(self, message: Message, text: str) -> None:
        content = as_stored(as_typed(text))
        fixed = message.deleted or message.forwarded_from or message.stranded or message.other
        if message.sender is not self.person or fixed:
            raise NotPossible("You can't edit that message.")
        if not 0 < len(content.text) <= MAX_TEXT:
            raise NotPossible(f"A message has 1 to {MAX_TEXT} characters.")
        with self._world.changing():
            message.content = content
            self._world.edited(message)
            self.person.acted_at = self._world.tick

    def _take(self, message: Message, use: str) -> Message:
        if message.guarded:
            raise NotPossible(f"That message is protected from {use}.")
        if message.deleted or not message.chat.member(self.person).present:
            raise NotPossible("You can't see that message.")
        return message

    def _post(self, **fields: Any) -> Message:
        with self._world.changing():
            member = self.chat.member(self.person)
            if not member.present or not member.can_send:
                raise NotPossible("You can't write in this chat.")
            if self.chat.kind == "private":
                self.person.unblock(self.chat.bots[0])
                self.chat.started = True
            message = self._world.post(Message(self.chat, self.person, topic=self.topic, **fields))
            self.person.acted_at = self._world.tick
            return message


def _caption(file: Attachment, caption: str) -> Formatted:
    if not file.data:
        raise NotPossible("An empty file can't be sent.")
    if len(caption) > MAX_CAPTION:
        raise NotPossible("The caption is too long.")
    if caption and file.kind in ("sticker", "video_note"):
        raise NotPossible("That kind of file takes no caption.")
    return as_stored(as_typed(caption))
