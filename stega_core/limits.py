"""The stated limits, and the checks that refuse a request before any model work."""

import re

from stega_core.errors import (
    EmptySecret,
    InvalidPrompt,
    InvalidSecret,
    SecretTooLarge,
    TextTooLarge,
)

MAX_SECRET_BYTES = 8192
MAX_PROMPT_CHARS = 500
MAX_BEGIN_CHARS = 200
MAX_NAME_CHARS = 100
"""Of a file's name. A longer one loses its start."""
MAX_TEXT_CHARS = 1_000_000
"""Of a text to reveal: room for all the stories of the largest secret, under any profile."""

MAX_STORY_CHARS = 4096
"""One Telegram message."""
MAX_STORY_TOKENS = 1200
"""With the longest prompt, at four tokens a character, this still fits the model's context."""


def secret_bytes(secret: bytes | str) -> bytes:
    """A secret given as text is hidden, and comes back, as its UTF-8."""
    try:
        secret = secret.encode() if isinstance(secret, str) else bytes(memoryview(secret))
    except (TypeError, UnicodeEncodeError):
        raise InvalidSecret from None
    if not secret:
        raise EmptySecret
    if len(secret) > MAX_SECRET_BYTES:
        raise SecretTooLarge(
            f"The secret is over the limit of {MAX_SECRET_BYTES:,} bytes. "
            "Encrypt it with another tool, and hide only that key."
        )
    return secret


def file_name(name: str) -> str:
    """A name that is safe to show and to save under: short, with no folder or control character."""
    last = re.split(r"[/\\]", name)[-1]
    shown = "".join(char if char.isprintable() or char == "\u200c" else "_" for char in last)
    return shown[-MAX_NAME_CHARS:].lstrip(". ") or "_"


def clean_prompt(prompt: str) -> str:
    """The prompt on one line."""
    line = " ".join(prompt.split())
    if not line:
        raise InvalidPrompt("The prompt is blank. Say what the story is about, or give none.")
    if len(line) > MAX_PROMPT_CHARS:
        raise InvalidPrompt(f"The prompt is over the limit of {MAX_PROMPT_CHARS} characters.")
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in line):
        raise InvalidPrompt("The prompt has control characters or broken text. Type it again.")
    return line


def check_text(text: str) -> None:
    if len(text) > MAX_TEXT_CHARS:
        raise TextTooLarge(
            f"The text is over the limit of {MAX_TEXT_CHARS:,} characters. Give only the stories."
        )
