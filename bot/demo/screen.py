"""Prints what happens in the chats that one person can see."""

import shutil
import textwrap
import threading

from bot.sandbox import Message, Person, Sandbox
from bot.sandbox.state import Button


class Screen:
    def __init__(self, sandbox: Sandbox, person: Person) -> None:
        self._sandbox, self._person = sandbox, person
        self._shown: dict[tuple[Person, Message], object] = {}
        self._lock = threading.Lock()
        self.buttons: list[tuple[Message, Button]] = []
        """Numbered from 1, in the order that they were printed."""
        self.messages: list[Message] = []

    def switch(self, person: Person) -> None:
        with self._lock:
            self._person = person

    def refresh(self) -> bool:
        """Prints what is new, and says whether there was any."""
        with self._lock, self._sandbox.world.condition:
            person, news = self._person, False
            visible = [m for m in self._sandbox.history if m.chat.member(person).present]
            for message in sorted(visible, key=lambda message: message.versions[-1][0]):
                before = self._shown.get((person, message))
                state = None if message.deleted else (message.text, message.buttons)
                if not message.service and state != before:
                    self._shown[person, message] = state
                    print(f"\r\x1b[K{self._render(message, edited=before is not None)}")
                    news = True
            return news

    def _render(self, message: Message, *, edited: bool) -> str:
        if message not in self.messages:
            self.messages.append(message)
        topic = message.topic and message.topic.service
        place = message.chat.title + (f" › {topic['forum_topic_created']['name']}" if topic else "")
        head = f"#{self.messages.index(message) + 1} [{place}] {message.sender.name}"
        if message.deleted:
            return f"{head}: (deleted)"
        marks = {
            "edited": edited,
            "under a spoiler": message.spoiler,
            "can't be forwarded": message.protected,
        }
        lines = [*_marked(message).splitlines(), *self._attachments(message)]
        width = shutil.get_terminal_size().columns - 1
        body = [
            textwrap.fill(x, width, initial_indent="    ", subsequent_indent="    ") for x in lines
        ]
        return "\n".join(
            [head + "".join(f", {mark}" for mark in marks if marks[mark]) + ":", *body]
        )

    def _attachments(self, message: Message) -> list[str]:
        lines, labels = [], []
        if file := message.file:
            lines.append(f"({file.name or file.kind}, {len(file.data)} bytes: {file.data[:40]!r})")
        lines += [f"({kind}: {value})" for kind, value in list((message.other or {}).items())[:1]]
        for key in (key for row in (message.markup or {}).get("keyboard", []) for key in row):
            lines.append(
                "(A picker is open. Use :pick)" if key.keys() - {"text"} else f"({key['text']})"
            )
        for button in message.buttons:
            if (message, button) not in self.buttons:
                self.buttons.append((message, button))
            labels.append(f"[:{self.buttons.index((message, button)) + 1} {button.label}]")
        return (
            [*lines, "  ".join(label.replace(" ", "\xa0") for label in labels)] if labels else lines
        )


def _marked(message: Message) -> str:
    """The text, with what an app would underline between underscores."""
    text = message.text
    for entity in reversed(message.content.entities):
        if entity.type == "underline":
            text = f"{text[: entity.start]}_{text[entity.start : entity.end]}_{text[entity.end :]}"
    return text
