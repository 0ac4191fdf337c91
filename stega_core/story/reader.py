"""Follows a story's choices. The text is all there, so the model sees many tokens in one pass."""

from collections.abc import Sequence

from stega_core.coders.embedding import Extractor
from stega_core.format import Format
from stega_core.limits import MAX_STORY_CHARS, MAX_STORY_TOKENS
from stega_core.model import Model
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import PASS_TOKENS, Feed, Job
from stega_core.story.candidates import Draft
from stega_core.story.profiles import Profile
from stega_core.story.vocabulary import vocabulary_of


def tokens_at(model: Model, line: str, start: int) -> list[int]:
    """The tokens of the longest story that could begin at `start` in a folded text."""
    return model.encode(line[start : start + MAX_STORY_CHARS])[:MAX_STORY_TOKENS]


class Reading:
    """A story's choices under one profile, as far as they settle `size` bytes or make sense."""

    def __init__(
        self, model: Model, form: Format, profile: Profile, opening: list[int], size: int
    ) -> None:
        self.extractor = Extractor(profile.coder)
        self.draft = Draft(vocabulary_of(model, form.alphabet), profile)
        self.wants_more = self.draft.extend(opening)
        self._size = size

    def follow(self, logits: Floats, tokens: Sequence[int]) -> None:
        for row, token in zip(logits, tokens, strict=True):
            if not self.wants_more:
                return
            table = self.draft.table(row)
            index = table.tokens.index(token) if token in table.tokens else None
            if index is None or not self.extractor.follow(table.weights, index):
                self.wants_more = False
            else:
                self.draft.choose(table, index)
                self.wants_more = not self.extractor.holds(self._size)


def read(
    model: Model,
    form: Format,
    prompt: str,
    tokens: list[int],
    lead: int,
    readings: Sequence[Reading],
) -> Job[None]:
    """Shows the tokens after the first `lead` to each reading."""
    for start in range(lead, len(tokens), PASS_TOKENS):
        if not any(reading.wants_more for reading in readings):
            return
        chunk = tokens[start : start + PASS_TOKENS]
        end = start + len(chunk) - 1
        if start == lead:
            logits = yield form.context(model, prompt, tokens[:end], len(chunk))
        else:
            logits = yield Feed(tokens[start - 1 : end], len(chunk))
        for reading in readings:
            reading.follow(logits, chunk)
        del logits  # Tens of megabytes, which would otherwise wait out the other jobs' passes.
