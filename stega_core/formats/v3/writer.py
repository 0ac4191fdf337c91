"""Writes a text whose words a chooser picks, and brings it to an end.

Only `body` decides bits. The table bars almost nothing, so a draft that a chat would rewrite, that
a reader would split otherwise or that is unfit to send is given up, and its caller tries again.
"""

import re
from random import Random

import numpy as np

from stega_core.coders.embedding import Chooser, sample
from stega_core.formats.v3 import screen
from stega_core.formats.v3.context import SHORTEST_BYTES, VoiceContext, size_of
from stega_core.limits import MAX_STORY_TOKENS
from stega_core.model.arithmetic import Floats, odds
from stega_core.model.engine import Job
from stega_core.story.alphabet import Position, State
from stega_core.story.context import Predictor
from stega_core.story.profiles import Profile
from stega_core.story.tables import Stuck

_SENTENCE_TOKENS = 80
_OPENING_TEMPERATURE, _ENDING_TEMPERATURE = 0.75, 0.6
_PATIENCE = 8
"""The tokens of a free first sentence before its end is hastened."""
_TOPIC_WORD, _TOPIC_GAIN = re.compile(r"(?<!\w)(?!about|with|that)[A-Za-zÀ-ɏ]{4,}"), 2.5
_STOPS = ".", "!", "?", "!!", '."', '!"', '?"', "。", "！", "？", "؟"
_HASTE, _HASTE_PER_TOKEN, _MOST_HASTE = 1, 0.25, 4
_RUT_TOKENS, _RUT_BITS = 48, 16
"""A stretch that carries less is a rut, and may last to the limit."""


class Writer:
    """One attempt at one text. A `choosy` one also gives up a text that strays from its topic,
    and a message that claims a fact.
    """

    def __init__(
        self,
        context: VoiceContext,
        profile: Profile,
        begin: str,
        rng: Random,
        predictor: Predictor,
        choosy: bool = True,
    ) -> None:
        self.context, self.draft = context, context.draft(profile, [])
        self._rng, self._predictor, self._given = rng, predictor, len(begin)
        self._choosy = choosy
        self._is_message = context.voice.style == "message"
        self._shuns_claims = choosy and self._is_message and context.voice.language == "en"
        self._state, self._word, self._opening_size = State(Position.PAUSE), 0, 0
        for token in context.encode(begin):
            self.draft.extend([token])
            self._follow()

    def leave_word(self) -> Job[None]:
        """One token that carries nothing, so that the user's last word isn't made longer."""
        if self._state.position in (Position.WORD, Position.NUMBER, Position.APOSTROPHE):
            scores = self._spellable((yield from self._logits()))
            scores[[piece[:1].isalnum() for piece in self.context.vocabulary.pieces]] = -np.inf
            self._add(self._draw(scores, _OPENING_TEMPERATURE))

    def first_sentence(self, topic: str) -> Job[None]:
        """Completes the opening with words that carry nothing, and leans to the topic's own."""
        words = _TOPIC_WORD.findall(topic)
        wanted = [self.context.model.encode(f" {word}")[0] for word in words]
        for count in range(_SENTENCE_TOKENS):
            is_named = not words or any(
                word[:5].lower() in self.draft.text.lower() for word in words
            )
            if self._ends_sentence():
                if self._choosy and not (is_named or self._given):
                    break
                return
            scores = self._hastened(
                (yield from self._logits()), count - _PATIENCE if is_named else -1
            )
            if not is_named:
                scores[wanted] += _TOPIC_GAIN
            self._add(self._draw(scores, _OPENING_TEMPERATURE))
        raise Stuck

    def switch_to(self, context: VoiceContext) -> None:
        """Goes on from the opening as a reader sees it, who has no row to learn the topic from."""
        self.context, self.draft = context, context.draft(self.draft.profile, self.draft.tokens)

    def body(self, chooser: Chooser) -> Job[None]:
        draft, self._opening_size = self.draft, size_of(self.draft.text)
        while not chooser.done:
            table = draft.table((yield from self._logits()))
            draft.choose(table, chooser.choose(table.weights))
            self._follow()
            recent = draft.surprisals[-_RUT_TOKENS:]
            if not draft.is_plausible or (len(recent) == _RUT_TOKENS and sum(recent) < _RUT_BITS):
                raise Stuck

    def end(self) -> Job[None]:
        """Finishes the sentence. A message may also just stop, as people's do."""
        [line_break] = self.context.model.encode("\n")
        for count in range(_SENTENCE_TOKENS):
            is_enough = size_of(self.draft.text) - self._opening_size >= SHORTEST_BYTES
            if is_enough and self._ends_sentence():
                break
            logits = yield from self._logits()
            scores = self._hastened(logits, count if is_enough else -1)
            if is_enough and self._is_message and self._state == State(Position.WORD):
                scores[line_break] = logits[line_break]
            if (token := self._draw(scores, _ENDING_TEMPERATURE)) == line_break:
                break
            self._add(token)
        else:
            raise Stuck
        self._review(len(self.draft.tokens))

    def _logits(self) -> Job[Floats]:
        rows: Floats = (yield from self._predictor.logits(self.context, self.draft.tokens))[-1]
        return rows

    def _spellable(self, logits: Floats) -> Floats:
        allowed, scores = (
            self.context.vocabulary.allowed(self._state),
            np.full_like(logits, -np.inf),
        )
        scores[allowed] = self.draft.scores(logits)[allowed]
        return scores

    def _hastened(self, logits: Floats, count: int) -> Floats:
        scores = self._spellable(logits)
        if count >= 0:
            stops = [
                tokens[0] for tokens in map(self.context.model.encode, _STOPS) if len(tokens) == 1
            ]
            scores[stops] += min(_HASTE + _HASTE_PER_TOKEN * (count + 1), _MOST_HASTE)
        return scores

    def _draw(self, scores: Floats, temperature: float) -> int:
        if not np.isfinite(scores).any():
            raise Stuck
        return sample(odds(scores, temperature) * np.isfinite(scores), self._rng)

    def _ends_sentence(self) -> bool:
        vocabulary = self.context.vocabulary
        return vocabulary.alphabet.ends_sentence(
            self._state, vocabulary.text(self.draft.tokens[self._word :])
        )

    def _add(self, token: int) -> None:
        self.draft.extend([token])
        self._follow()

    def _follow(self) -> None:
        """Holds the draft to the alphabet, and reviews it whenever a word is complete."""
        vocabulary, tokens = self.context.vocabulary, self.draft.tokens
        state = vocabulary.after(self._state, tokens[-1])
        if state is None or len(tokens) >= MAX_STORY_TOKENS:
            raise Stuck
        self._state = state
        if vocabulary.word_starts[tokens[-1]]:
            self._word = len(tokens) - 1
            self._review(self._word)

    def _review(self, count: int) -> None:
        tokens = self.draft.tokens[:count]
        line = self.context.vocabulary.text(tokens)
        written = line[1 + self._given :]
        if written and (
            self.context.model.encode(line) != tokens
            or not (self._given or written[0].isalpha())
            or screen.LINK.search(written)
            or screen.is_unfit(written, self.context.voice.language)
            or (self._shuns_claims and screen.CLAIM.search(written))
        ):
            raise Stuck
