"""Follows a story's choices. The text is all there, so the model sees many tokens in one pass."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from stega_core.coders.embedding import Extractor
from stega_core.limits import MAX_STORY_CHARS, MAX_STORY_TOKENS
from stega_core.model import Model
from stega_core.model.engine import PASS_TOKENS, Job
from stega_core.story.context import Context, Predictor
from stega_core.story.profiles import Profile
from stega_core.story.tables import Draft, Table

_BITS_PER_TOKEN = 3
"""To guess where a payload ends, since the ending needn't be read. It errs on the short side."""
_FEWEST = 6
"""A pass of fewer tokens saves little, since it waits on memory."""


def tokens_of(model: Model, line: str) -> list[int]:
    """Of the longest story that a folded text could start with."""
    return model.encode(line[:MAX_STORY_CHARS])[:MAX_STORY_TOKENS]


class Reading:
    """A story's choices under one profile, as far as they settle `size` bytes or make sense."""

    def __init__(self, opening: Draft, size: int) -> None:
        self.draft, self.size, self.lead = opening, size, len(opening.tokens)
        self.extractor = Extractor(opening.profile.coder)
        self.tables: list[Table] = []
        """One for each choice, and then the one that the text strayed from, if it did."""
        self.wants_more = True
        self.fits: bool | None = None
        """Whether its check byte fits a key, once that is known."""
        self.tried = 0
        """The largest size at which it has been unsealed."""

    @property
    def strayed(self) -> bool:
        return len(self.tables) > self.extractor.choices

    def take(self, table: Table, token: int) -> None:
        self.tables.append(table)
        index = table.index(token)
        if index is None or not self.extractor.follow(table.weights, index):
            self.wants_more = False
        else:
            self.draft.choose(table, index)
            self.wants_more = self.draft.is_plausible and not self.extractor.holds(self.size)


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

    def read(self, predictor: Predictor, chunk: int = PASS_TOKENS) -> Job[bool]:
        """Follows at most `chunk` more tokens, and says whether any were wanted."""
        tokens = self.tokens
        going = [r for r in self.readings if r.wants_more and len(r.draft.tokens) < len(tokens)]
        if all(reading.fits is False for reading in going):
            return False
        start = min(len(reading.draft.tokens) for reading in going)
        lacking = max(8 * reading.size - reading.extractor.bits for reading in going)
        end = min(start + min(chunk, max(lacking // _BITS_PER_TOKEN, _FEWEST)), len(tokens))
        logits = yield from predictor.logits(self.context, tokens[: end - 1], end - start)
        for at, row in enumerate(logits, start):
            tables: dict[Hashable, Table] = {}
            for reading in going:
                if reading.wants_more and len(reading.draft.tokens) == at:
                    if (name := reading.draft.table_name) not in tables:
                        tables[name] = reading.draft.table(row, tokens[at])
                    reading.take(tables[name], tokens[at])
        return True
