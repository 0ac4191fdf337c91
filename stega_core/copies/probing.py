"""Looks for one story in one passage, with one model and at a bounded cost.

Most stories are someone else's, so refusing one must be cheap. That needs no key: a text that
stays inside a model's tables for a whole message is that model's, and has little wrong with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np

from stega_core.copies.passages import REACH, STOP, Passage, ends_soon, may_be_story
from stega_core.copies.search import Found, Search
from stega_core.copies.starts import Start, with_its_mark
from stega_core.copies.unsealing import KeyCache, KeyTrials
from stega_core.formats.v2.context import ABROAD
from stega_core.limits import MAX_BEGIN_CHARS
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.context import Predictor
from stega_core.story.format import Format
from stega_core.story.parts import HEADER_BYTES
from stega_core.story.profiles import OTHER_LANGUAGES, PROFILES
from stega_core.story.reader import Reading, Transcript, opening_of, tokens_of

MAX_STARTS = 16
MAX_SALTS, _SALTS_FOR_MENDING = 7, 2
_ALLOWANCE, _ALLOWANCE_PER_TOKEN = 220, 2
"""The work, in tokens, that a passage's starts may take, and more as a text makes sense."""
_STORY_LIKE = 12
"""Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended."""
_SMALLEST_MESSAGE = 20
"""In bytes: a salt, a tag and the shortest packed secret."""
_FEWEST_BITS = 150
"""What the words of that message promise, less the steering's lag."""
_DEVIATIONS = 3
_LIKELY = PROFILES["paper"].top_k
_FIRST_CHUNK = 12


@dataclass(frozen=True)
class Lookup:
    """One way to read a passage."""

    form: Format
    offset: int
    sentences: range
    """Of the opening."""
    doubt: float
    assured: bool
    """It is read whatever it costs, so an exact copy always opens."""


def lookups_in(cleaned: str, passage: Passage, forms: Sequence[Format]) -> list[Lookup]:
    """The likeliest first, as is the likeliest of `forms`. It needs no model."""
    doubts = {start.offset: _doubt(cleaned, passage, start) for start in passage.starts}
    likeliest = min(doubts, key=lambda offset: offset + REACH * doubts[offset])
    assured = {likeliest, passage.offset} if passage.leading else {likeliest}
    lookups = [
        lookup
        for age, form in enumerate(forms)
        for offset, doubt in doubts.items()
        for lookup in _lookups_at(cleaned, form, offset, doubt + age / 2, offset in assured)
    ]
    return sorted(lookups, key=lambda lookup: lookup.offset + REACH * lookup.doubt)


def _doubt(cleaned: str, passage: Passage, start: Start) -> float:
    """A header reads as the start of the story's first sentence, which has a clear start in it."""
    stop = STOP.search(cleaned, start.offset, start.offset + REACH)
    header = stop and any(
        start.offset < other.offset < stop.start() and not cleaned[other.offset].islower()
        for other in passage.starts
        if not other.doubt
    )
    return start.doubt + (0.8 if header else 0)


def _lookups_at(
    cleaned: str, form: Format, start: int, doubt: float, assured: bool
) -> Iterator[Lookup]:
    if not may_be_story(form.alphabet, form.clean(cleaned[start : start + 2 * REACH])):
        return
    stop = STOP.search(cleaned, start, start + MAX_BEGIN_CHARS)
    for rank, offset in enumerate(with_its_mark(cleaned, start)[: 1 if form.version == 1 else 2]):
        yield Lookup(form, offset, range(1, 2), doubt + 0.3 * rank, assured)
        if form.opening_sentences > 1 and stop:
            later = range(2, form.opening_sentences + 1)
            yield Lookup(form, offset, later, doubt + 0.3 * rank + 0.7, assured)


def _is_whole(reading: Reading) -> bool:
    """Wider tables than the default's let in much that is damaged, or another model's."""
    narrow = reading.draft.profile.top_k <= PROFILES["default"].top_k
    return narrow and reading.extractor.holds(_SMALLEST_MESSAGE)


def _is_the_models_own(reading: Reading, prompt: str) -> bool:
    """Whether a whole reading rules out other models: it looks like draws from these tables.

    Another model's story is more surprising than those. If its tables were short, it seldom picks
    an unlikely candidate instead.
    """
    draft, rate = reading.draft, reading.draft.profile.bits_per_word
    if not rate or draft.words * rate < _FEWEST_BITS:
        return False
    if draft.profile is OTHER_LANGUAGES and prompt != ABROAD:
        return False  # In English, another model's story under `paper` looks the same.
    expected = variance = unlikely = expected_unlikely = 0.0
    for table, token in zip(reading.tables, draft.tokens[reading.lead :], strict=False):
        chances = np.array(table.weights) / sum(table.weights)
        bits = -np.log2(chances)
        expected += chances @ bits
        variance += chances @ bits**2 - (chances @ bits) ** 2
        unlikely += token in table.tokens[_LIKELY:]
        expected_unlikely += chances[_LIKELY:].sum()
    typical = (draft.bits - expected) ** 2 <= _DEVIATIONS**2 * variance
    return bool(typical and unlikely >= expected_unlikely / 3)


class Probe:
    def __init__(self, model: Model, predictor: Predictor, keys: KeyCache, cleaned: str) -> None:
        self._model, self._predictor, self._cleaned = model, predictor, cleaned
        self._keys = KeyTrials(keys, MAX_SALTS)
        self._search = Search(model, predictor, self._keys.judge)
        self._bodies: list[tuple[Format, range]] = []
        self._promising: dict[int, Format] = {}
        self._beheaded = False
        self.whole = False
        """Whether the text stayed in this model's tables for as long as a message is."""
        self._plain = False
        """Whether it did so after its first sentence, as nearly every undamaged story does."""
        self.certain = False
        """Whether no other model need read it."""

    @property
    def end(self) -> int:
        """How far the text read like a story's body, or 0."""
        return max((body.stop for _, body in self._bodies), default=0)

    @property
    def cause(self) -> str:
        """Why nothing opened, as far as that shows with no key. Empty if it is the key."""
        if not self._bodies:
            return "no story"
        return "beginning" if self._beheaded else "" if self.whole else "changed"

    def read(self, lookups: Sequence[Lookup]) -> Job[Found | None]:
        """The story as it stands."""
        search, began = self._search, self._predictor.spent
        reserved = sum(lookup.assured for lookup in lookups)
        self._beheaded = any(self._cleaned[lookup.offset].islower() for lookup in lookups[:1])
        for lookup in lookups:
            reserved -= lookup.assured
            self._keys.most = inf if lookup.assured else MAX_SALTS - _SALTS_FOR_MENDING
            allowance: float = _ALLOWANCE + _ALLOWANCE_PER_TOKEN * search.furthest
            if self._promising.get(lookup.offset, lookup.form) is not lookup.form:
                allowance = inf  # The formats' tables are alike, so it may be this one's story.
            if not lookup.assured and (
                self._predictor.spent - began >= allowance
                or len(search.transcripts) + reserved >= MAX_STARTS
                or len(self._keys.salts) >= self._keys.most
                or (lookup.doubt >= 1 and self._is_inside(lookup))
                or (self._plain and lookup.doubt > 1 and 1 not in lookup.sentences)
            ):
                continue
            transcribe = partial(self._transcribe, lookup)
            found = yield from search.read(
                lookup.form,
                self._cleaned,
                lookup.offset,
                transcribe,
                3 * lookup.doubt,
                _FIRST_CHUNK,
            )
            if found:
                return found
            self._note(lookup, search.transcripts[-1])
        self._keys.most = len(self._keys.salts) + _SALTS_FOR_MENDING
        return (yield from search.reconsider())

    def mend(self) -> Job[Found | None]:
        if self._search.furthest < _STORY_LIKE:
            return None
        self._keys.most = len(self._keys.salts) + MAX_SALTS
        intact = self._plain and not self._beheaded and ends_soon(self._cleaned, self.end)
        return (yield from self._search.mend(lightly=intact))

    def _is_inside(self, lookup: Lookup) -> bool:
        """No story starts inside another."""
        return any(form is lookup.form and lookup.offset in body for form, body in self._bodies)

    def _note(self, lookup: Lookup, transcript: Transcript) -> None:
        for reading in transcript.readings:
            if reading.extractor.choices >= 2 * _STORY_LIKE:
                opening = reading.draft.vocabulary.text(reading.draft.tokens[: reading.lead])
                end = lookup.offset + len(reading.draft.text)
                self._bodies.append((lookup.form, range(lookup.offset + len(opening) + 4, end)))
                self._promising.setdefault(lookup.offset, lookup.form)
            if _is_whole(reading):
                self.whole = True
                if lookup.assured and 1 in lookup.sentences:
                    self._plain = True
                    self.certain |= _is_the_models_own(reading, transcript.context.prompt)

    def _transcribe(self, lookup: Lookup, line: str) -> Transcript:
        """Readings under each profile, after each number of opening sentences."""
        form = lookup.form
        line = form.clean(line)  # The paste was cleaned by the newest format's rules.
        tokens = tokens_of(self._model, line)
        context, ends = opening_of(self._model, form, tokens, lookup.sentences[-1])
        overhead = self._keys.largest_salt(form) + form.envelope.tag_bytes + HEADER_BYTES
        leads = ends[lookup.sentences[0] - 1 :]
        ways = [(p, lead, overhead + p.part_bytes) for lead in leads for p in form.profiles]
        return Transcript.of(context, line, tokens, ways)
