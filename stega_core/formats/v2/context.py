"""What the model is told before a story of format 2. These words decide its bits."""

import re
from collections.abc import Sequence

from stega_core.formats.v2.tables import RankedDraft
from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.story.alphabet import Position
from stega_core.story.characters import LETTERS, UNSPACED_LETTERS, pattern
from stega_core.story.context import Context
from stega_core.story.profiles import Profile

TALE = "Write a gentle story in simple words."
NOTE = "Write a few lines about my day, in the first person.\nWell, where do I start?\n"
ABROAD = "Write a short, simple text about everyday life."
_PERSONAL = re.compile(
    r"[!?]|(?<![A-Za-z])(i|me|my|we|us|our|you|your|hi|hey|hello|dear|sorry|thanks|today|yesterday)"
    r"(?![A-Za-z])",
    re.ASCII | re.IGNORECASE,
)
_BEYOND_ASCII = re.compile(f"[{pattern(f'{LETTERS} {UNSPACED_LETTERS}')}]")


def continuation(first_sentence: str) -> str:
    """The prompt for a story with no row, whose only sign of its style is how it opens."""
    if _BEYOND_ASCII.search(first_sentence):
        return ABROAD
    return NOTE if _PERSONAL.search(first_sentence) else TALE


class AnswerContext(Context):
    """The prompt's first line is a request, and the rest starts the model's answer."""

    version = 2

    def __init__(self, model: Model, prompt: str) -> None:
        super().__init__(model, prompt)
        request, _, answer = prompt.partition("\n")
        self.space = " " if prompt.endswith(" ") else ""
        self._asked = [
            *model.encode(request),
            *model.template.after,
            *model.encode(answer.removesuffix(" ")),
        ]
        fixed = len(self._asked) - 1 if prompt in (TALE, NOTE, ABROAD) else 0
        self.feed = Feed(self._asked[fixed:], prefix=(*model.template.before, *self._asked[:fixed]))

    def draft(self, profile: Profile, opening: Sequence[int]) -> RankedDraft | None:
        if opening:
            position = Position.PAUSE if self.space else Position.SPACE
        else:
            position = Position.BEFORE_START if self.space else Position.START
        draft = RankedDraft(self.vocabulary, profile, position)
        draft.bar(self._asked)
        return draft if draft.extend(opening) else None
