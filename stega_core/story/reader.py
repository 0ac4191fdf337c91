"""Follows a story's choices. The text is all there, so the model sees many tokens in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from stega_core.coders.embedding import Extractor
from stega_core.limits import MAX_BEGIN_CHARS, MAX_STORY_CHARS, MAX_STORY_TOKENS
from stega_core.model import Model
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import PASS_TOKENS, Job
from stega_core.story.context import Context, Predictor
from stega_core.story.format import Format
from stega_core.story.profiles import PROFILES, Profile
from stega_core.story.tables import Draft, Table
from stega_core.story.vocabulary import vocabulary_of

_BITS_PER_TOKEN = 3
"""To guess where a payload ends, since the ending needn't be read. It errs on the short side."""
_FEWEST = 6
"""A pass of fewer tokens saves little, since it waits on memory."""


def tokens_of(model: Model, line: str) -> list[int]:
    """Of the longest story that a folded text could start with."""
    return model.encode(line[:MAX_STORY_CHARS])[:MAX_STORY_TOKENS]


def opening_of(
    model: Model, form: Format, tokens: Sequence[int], most: int
) -> tuple[Context, list[int]]:
    """For a story with no row: its body's context, and where its first `most` sentences end."""
    draft, ends = Draft(vocabulary_of(model, form.alphabet), PROFILES["default"]), list[int]()
    for token in tokens:
        if len(ends) == most or not draft.extend([token]):
            break
        if draft.complete:
            ends.append(len(draft.tokens))
            if len(draft.text) >= MAX_BEGIN_CHARS:
                break
    first = draft.vocabulary.text(tokens[: min(ends, default=0)])
    return Context(model, form, form.continuation(first)), ends


class Reading:
    """A story's choices under one profile, as far as they settle `size` bytes or make sense."""

    def __init__(self, opening: Draft, size: int) -> None:
        self.draft, self.size, self.lead = opening, size, len(opening.tokens)
        self.extractor = Extractor(opening.profile.coder)
        self.tables: list[Table] = []
        """One for each choice, and then the one that the text strayed from, if it did."""
        self.wants_more = True

    @property
    def strayed(self) -> bool:
        return len(self.tables) > self.extractor.choices

    def follow(self, logits: Floats, tokens: Sequence[int]) -> None:
        for row, token in zip(logits, tokens, strict=True):
            if not self.wants_more:
                return
            self.take(self.draft.table(row), token)

    def take(self, table: Table, token: int) -> None:
        self.tables.append(table)
        index = table.tokens.index(token) if token in table.tokens else None
        if index is None or not self.extractor.follow(table.weights, index):
            self.wants_more = False
        else:
            self.draft.choose(table, index)
            self.wants_more = not self.extractor.holds(self.size)


@dataclass(frozen=True, repr=False)
class Transcript:
    """A line that may start with a story, as it is tokenised, and the ways in which it is read."""

    context: Context
    line: str
    tokens: list[int]
    readings: list[Reading]
    lead: int
    """The tokens of the longest opening."""

    @classmethod
    def of(
        cls,
        context: Context,
        line: str,
        tokens: list[int],
        ways: Sequence[tuple[Profile, int, int]],
    ) -> "Transcript":
        """Each way is a profile, the tokens of the opening, and the largest message's size."""
        drafts = ((context.draft(profile, tokens[:lead]), size) for profile, lead, size in ways)
        readings = [Reading(draft, size) for draft, size in drafts if draft]
        return cls(context, line, tokens, readings, max((way[1] for way in ways), default=0))

    def read(self, predictor: Predictor, chunk: int = PASS_TOKENS) -> Job[None]:
        """A small first `chunk` suits a line that will probably stray soon."""
        tokens = self.tokens
        while wanting := [
            (len(reading.draft.tokens), reading)
            for reading in self.readings
            if reading.wants_more and len(reading.draft.tokens) < len(tokens)
        ]:
            start = min(at for at, _ in wanting)
            lacking = max(8 * reading.size - reading.extractor.bits for _, reading in wanting)
            end = min(start + min(chunk, max(lacking // _BITS_PER_TOKEN, _FEWEST)), len(tokens))
            logits = yield from predictor.logits(self.context, tokens[: end - 1], end - start)
            for at, reading in wanting:
                reading.follow(logits[at - start :], tokens[at:end])
            del logits  # Megabytes, which would otherwise wait out the other jobs' passes.
            chunk = min(2 * chunk, PASS_TOKENS)
