"""Writes a story whose words a chooser picks, and brings it to an end."""

from collections.abc import Sequence
from random import Random

from stega_core.coders.embedding import Chooser
from stega_core.formats.v2 import FORMAT
from stega_core.formats.v2.context import suits
from stega_core.formats.v2.endings import own_ending
from stega_core.formats.v2.pen import CALM, Pen
from stega_core.formats.v2.prompts import prompt_for
from stega_core.formats.v2.remarks import has_remark
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story import layout
from stega_core.story.alphabet import Position
from stega_core.story.context import Context, Predictor
from stega_core.story.options import Options
from stega_core.story.reader import opening_of
from stega_core.story.tables import Draft, Stuck, Table

_PATIENCE = 4
"""The tokens of a free first sentence before its end is hastened."""
_SPARE_FROM = 150
"""A story of this many chosen tokens can afford a last sentence that carries nothing."""
_RUT_TOKENS, _RUT_BITS = 48, 16
"""A stretch that carries less is a rut that steering hasn't broken, and may last to the limit."""


class Writer:
    """One attempt at one story."""

    def __init__(
        self,
        model: Model,
        options: Options,
        rng: Random,
        predictor: Predictor,
        context: Context | None = None,
    ) -> None:
        """The study gives a `context` of its own."""
        self._options, self._rng, self._predictor = options, rng, predictor
        self._style = options.spoken.styles[options.style]
        if context is None:
            prompt = prompt_for(rng, options.topic, self._style, options.opening, options.spoken)
            context = Context(model, FORMAT, prompt)
        self._start(context, context.encode(options.opening))

    def _start(self, context: Context, opening: Sequence[int]) -> None:
        if (draft := context.draft(self._options.settings, opening)) is None:
            raise Stuck
        self.context, self._given = context, len(draft.text)
        self._pen = Pen(context, draft, self._rng, self._predictor, self._options.spoken)

    @property
    def draft(self) -> Draft:
        return self._pen.draft

    def open(self, has_row: bool, choosy: bool) -> Job[None]:
        """Writes the words that carry nothing.

        With no row to hold the prompt, that is a sentence, and the body follows a fixed prompt.
        A `choosy` writer wants one that keeps to the style.
        """
        if self._options.opening:
            yield from self._leave_word()
        if has_row:
            return
        self.draft.profile = CALM
        yield from self._pen.end_sentence(_PATIENCE)
        self._refuse_remarks()
        model = self.context.model
        opening = model.encode(self.draft.text)
        context, ends = opening_of(model, FORMAT, opening, FORMAT.opening_sentences)
        fits = self._options.opening or suits(context.prompt, self._style, self._options.spoken)
        if len(opening) not in ends or (choosy and not fits):
            raise Stuck
        self._start(context, opening)

    def _leave_word(self) -> Job[None]:
        """One token that carries nothing, so that the user's last word isn't made longer."""
        pen, pieces, given = self._pen, self.context.vocabulary.pieces, self._given
        if self.draft.position in (Position.WORD, Position.NUMBER, Position.APOSTROPHE):
            yield from pen.token(pen.favouring(lambda t: not pieces[t][0].isalnum(), 1 << 60))
            if pieces[self.draft.tokens[-1]][0].isalnum():
                raise Stuck
            self._start(self.context, self.draft.tokens)  # As it is read.
            self._given = given

    def body(self, chooser: Chooser) -> Job[None]:
        def pick(table: Table) -> int:
            return chooser.choose(table.weights)

        draft, carried = self.draft, 0.0
        self._lead = len(draft.tokens)
        while not chooser.done:
            yield from self._pen.token(pick)
            if not len(draft.tokens) % 4:
                self._refuse_remarks()
            if draft.profile.bits_per_word and not (len(draft.tokens) - self._lead) % _RUT_TOKENS:
                if draft.bits - carried < _RUT_BITS:
                    raise Stuck
                carried = draft.bits

    def end(self, spare: bool) -> Job[None]:
        """A `spare` last sentence is one that a copy can lose."""
        is_long = len(self.draft.tokens) - self._lead >= _SPARE_FROM
        yield from own_ending(self._pen, self._style, spare or is_long)
        self._refuse_remarks()
        sentences = layout.sentences(self.draft.text)
        if len(set(sentences)) < len(sentences):
            raise Stuck

    def _refuse_remarks(self) -> None:
        if has_remark(self.context.prompt, self.draft.text, self._given, self._options.spoken):
            raise Stuck
