"""What a person does in a private chat with the bot, and how its answers are recognised."""

from typing import Any

from bot.chat.ui import texts
from bot.chat.ui.locale import Words
from bot.sandbox import Bot, Message, Window

NOTHING = "No secret for you"

_OWN_WORDS = [w() for w in vars(texts).values() if isinstance(w, Words) and len(w()) > 15]
_OWN_WORDS += [
    "/hide",
    "/cancel",
    "Readers:",
    "Your secret is",
    "database",
    "can't read it",
    "/leave",
    "Posted to ",
    "whether the story reached",
]


def is_story(message: Message) -> bool:
    """A bot's long message, with none of its own wording."""
    plain = isinstance(message.sender, Bot) and not (message.markup or message.spoiler)
    return plain and len(message.text) > 70 and not any(w in message.text for w in _OWN_WORDS)


def is_secret(message: Message) -> bool:
    return isinstance(message.sender, Bot) and bool(message.spoiler or message.file)


def written(window: Window, **options: Any) -> tuple[Message, Message]:
    """Waits for a story. Returns its last part and the message with its buttons."""
    panel = window.expect(button="Done", **options)
    return next(m for m in reversed(window.messages) if m.id < panel.id and is_story(m)), panel


def hide(window: Window, secret: str) -> tuple[Message, Message]:
    window.send(f"/hide {secret}", raw=True)
    return written(window)


def reveal(window: Window, story: Message) -> bytes | str | None:
    """Pastes the story, and returns the secret once the bot has finished with it."""
    window.send(story.text)
    secret = window.expect(is_secret)
    window.expect("Your secret is below")
    return secret.file.data if secret.file else secret.spoiler
