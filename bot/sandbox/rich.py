"""A text as the `rich_message` of Bot API 10.1."""

import re

from bot.sandbox.state import Json


def rich_message(text: str) -> Json:
    """One block for each paragraph. The last of several is inside a quotation."""
    blocks: list[Json] = [{"type": "paragraph", "text": _rich_text(p)} for p in text.split("\n\n")]
    if len(blocks) > 1:
        blocks[-1] = {"type": "blockquote", "blocks": [blocks[-1]]}
    return {"blocks": blocks}


def _rich_text(text: str) -> str | list[str | Json]:
    """Rich text is a string, a list of rich texts, or a style around one.

    The styles here end inside words, so a reader must put nothing between the pieces.
    """
    if command := re.match(r"/\w+(@\w+)?", text):
        marked = {"type": "bot_command", "text": command[0], "bot_command": command[0]}
        return [marked, text[command.end() :]]
    if len(text) < 6:
        return text
    styled = {"type": "bold", "text": [text[:2], {"type": "italic", "text": text[2:5]}]}
    return [styled, text[5:]]
