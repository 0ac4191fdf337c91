"""Adds tokens to a draft, one at a time."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from stega_core.coders.embedding import sample
from stega_core.limits import MAX_STORY_TOKENS
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import Job
from stega_core.story.context import Context, Predictor
from stega_core.story.languages import Language
from stega_core.story.profiles import PROFILES
from stega_core.story.tables import Draft, Stuck, Table

CALM = replace(PROFILES["paper"], temperature=0.7)
"""For words that carry nothing."""

SENTENCE_TOKENS = 80


class Pen:
    def __init__(
        self, context: Context, draft: Draft, rng: Random, predictor: Predictor, language: Language
    ) -> None:
        self.context, self.draft, self.rng, self.language = context, draft, rng, language
        self._predictor = predictor
        self._whispered: tuple[int, list[int]] = 0, []
        self._last: tuple[list[int], Floats] | None = None

    def logits(self) -> Job[Floats]:
        """For the draft's next token."""
        if self._last is None or self._last[0] != self.draft.tokens:
            (at, unseen), tokens = self._whispered, self.draft.tokens
            seen = [*tokens[:at], *unseen, *tokens[at:]]
            rows = yield from self._predictor.logits(self.context, seen)
            self._last = list(self.draft.tokens), rows[-1].copy()
        return self._last[1]

    def whisper(self, text: str) -> None:
        """The model sees these words next, and the draft doesn't get them."""
        self._whispered, self._last = (
            (len(self.draft.tokens), self.context.model.encode(text)),
            None,
        )

    def token(self, pick: Callable[[Table], int] | None = None) -> Job[None]:
        """Adds the candidate that `pick` names, or else an ordinary draw."""
        table = self.draft.table((yield from self.logits()))
        if not table.tokens or len(self.draft.tokens) >= MAX_STORY_TOKENS:
            raise Stuck
        self.draft.choose(table, pick(table) if pick else sample(table.weights, self.rng))

    def favouring(self, wanted: Callable[[int], bool], times: int) -> Callable[[Table], int]:
        def pick(table: Table) -> int:
            pairs = zip(table.tokens, table.weights, strict=True)
            return sample([w * (times if wanted(t) else 1) for t, w in pairs], self.rng)

        return pick

    def end_sentence(self, patience: int) -> Job[None]:
        """Samples on. After `patience` tokens, a full stop is favoured wherever one fits."""
        eager = self.favouring(self.draft.would_end, 16)
        for count in range(SENTENCE_TOKENS):
            if self.draft.complete:
                return
            yield from self.token(eager if count >= patience else None)
        raise Stuck
