"""What the model is told before a story of format 2. These words decide its bits."""

import re

from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.story.characters import LETTERS, UNSPACED_LETTERS, pattern
from stega_core.story.languages import ENGLISH, Language
from stega_core.story.styles import STYLES, Style

TALE = "Write a gentle story in simple words."
NOTE = "Write a few lines about my day, in the first person.\nWell, where do I start?\n"
ABROAD = "Write a short, simple text about everyday life."
_PERSONAL = re.compile(
    r"[!?]|(?<![A-Za-z])(i|me|my|we|us|our|you|your|hi|hey|hello|dear|sorry|thanks|today|yesterday)"
    r"(?![A-Za-z])",
    re.ASCII | re.IGNORECASE,
)
_BEYOND_ASCII = re.compile(f"[{pattern(f'{LETTERS} {UNSPACED_LETTERS}')}]")

_FIXED_HEADS = [f"{style.request} It is about" for style in STYLES.values()]


def continuation(first_sentence: str) -> str:
    """The prompt for a story with no row, whose only sign of its style is how it opens."""
    if _BEYOND_ASCII.search(first_sentence):
        return ABROAD
    return NOTE if _PERSONAL.search(first_sentence) else TALE


def suits(prompt: str, style: Style, language: Language) -> bool:
    return prompt == (ABROAD if language != ENGLISH else TALE if style.name == "story" else NOTE)


def begin_answer(model: Model, prompt: str) -> Feed:
    """The prompt's first line is the request, and the rest starts the model's answer.

    What many prompts start with goes in the prefix, which the engine computes once.
    """
    request, _, answer = prompt.partition("\n")
    tokens = [
        *model.encode(request),
        *model.template.after,
        *model.encode(answer.removesuffix(" ")),
    ]
    heads = (model.encode(head) for head in _FIXED_HEADS if request.startswith(head))
    fixed = next((len(head) for head in heads if tokens[: len(head)] == head), 0)
    if prompt in (TALE, NOTE, ABROAD):
        fixed = len(tokens) - 1
    return Feed(tokens[fixed:], prefix=(*model.template.before, *tokens[:fixed]))
