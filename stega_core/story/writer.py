"""Writes a story whose words a chooser picks, and brings it to an end."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from stega_core.coders.information import Weights
from stega_core.model.engine import Job
from stega_core.story import layout
from stega_core.story.alphabet import Place
from stega_core.story.candidates import Draft, Table
from stega_core.story.context import Context, Predictor
from stega_core.story.format import Format
from stega_core.story.languages import ENGLISH, Language
from stega_core.story.pen import CALM, Pen, Stuck
from stega_core.story.profiles import Profile
from stega_core.story.styles import Style

_SPARE_FROM = 150
"""A story of this many chosen tokens can afford a last sentence that carries nothing."""
_RUT_TOKENS, _RUT_BITS = 48, 16
"""A stretch that carries less is a rut that steering hasn't broken, and may last to the limit."""


class Chooser(Protocol):
    @property
    def done(self) -> bool:
        """Whether the story may end."""

    def choose(self, weights: Weights) -> int: ...


@dataclass(frozen=True, repr=False)
class Written:
    line: str
    lead: int
    """The tokens of the opening."""
    tables: list[Table]
    """One for each token that the chooser picked."""
    tokens: list[int]
    """As far as the last of those. The rest is the ending."""


class Writer:
    """One attempt at one story."""

    def __init__(
        self,
        form: Format,
        context: Context,
        profile: Profile,
        opening: Sequence[int],
        rng: Random,
        predictor: Predictor,
        language: Language = ENGLISH,
    ) -> None:
        draft = self._opened(context, profile, opening)
        self._form, self._pen = form, Pen(context, draft, rng, predictor, language)
        self._given = len(draft.text)

    @staticmethod
    def _opened(context: Context, profile: Profile, opening: Sequence[int]) -> Draft:
        if (draft := context.draft(profile, opening)) is None:
            raise Stuck
        return draft

    @property
    def tokens(self) -> list[int]:
        return self._pen.draft.tokens

    @property
    def line(self) -> str:
        return self._pen.draft.text

    def leave_word(self) -> Job[None]:
        """One token that carries nothing, so that the user's last word isn't made longer."""
        pen, pieces = self._pen, self._pen.context.vocabulary.pieces
        if pen.draft.place in (Place.WORD, Place.NUMBER, Place.APOSTROPHE):
            yield from pen.token(pen.favouring(lambda t: not pieces[t][0].isalnum(), 1 << 60))
            if pieces[self.tokens[-1]][0].isalnum():
                raise Stuck
            pen.draft = self._opened(pen.context, pen.draft.profile, self.tokens)  # As it is read.

    def first_sentence(self) -> Job[None]:
        """Completes the opening with words that carry nothing."""
        self._pen.draft.profile = CALM
        yield from self._pen.end_sentence(self._form.manner.patience)
        self._refuse_remarks()

    def story(self, chooser: Chooser, style: Style, spare: bool = False) -> Job[Written]:
        pen, lead, tables = self._pen, len(self.tokens), list[Table]()

        def pick(table: Table) -> int:
            tables.append(table)
            return chooser.choose(table.weights)

        draft, carried = pen.draft, 0.0
        while not chooser.done:
            yield from pen.token(pick)
            if not len(self.tokens) % 4:
                self._refuse_remarks()
            if draft.profile.bits_per_word and not len(tables) % _RUT_TOKENS:
                if draft.bits - carried < _RUT_BITS:
                    raise Stuck
                carried = draft.bits
        tokens = list(self.tokens)
        yield from self._form.manner.ending(pen, style, spare or len(tables) >= _SPARE_FROM)
        self._refuse_remarks()
        sentences = layout.sentences(self.line)
        if len(set(sentences)) < len(sentences):
            raise Stuck
        return Written(self.line, lead, tables, tokens)

    def _refuse_remarks(self) -> None:
        pen = self._pen
        if self._form.manner.gives_up(pen.context.prompt, self.line, self._given, pen.language):
            raise Stuck
