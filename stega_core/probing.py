"""Looks for one story in one passage, with one model and at a bounded cost.

Most stories are someone else's, so refusing one must be cheap. That needs no key: a text that
stays inside a model's tables for a whole message is that model's, and has little wrong with it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np

from stega_core import rowless
from stega_core.limits import MAX_BEGIN_CHARS
from stega_core.mending.passages import REACH, STOP, Passage, ends_soon, may_be_story
from stega_core.mending.search import Found, Search
from stega_core.mending.starts import Start, with_its_mark
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.rowless import TRIED, KeySource, Part
from stega_core.story.context import ABROAD, Predictor
from stega_core.story.format import Format
from stega_core.story.profiles import OTHER_LANGUAGES
from stega_core.story.reader import Reading, Transcript
from stega_core.versions import FORMATS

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
_LIKELY = TRIED["paper"].top_k
_FIRST_CHUNK = 12


@dataclass(frozen=True)
class Place:
    """One way to read a passage."""

    form: Format
    offset: int
    sentences: range
    """Of the opening."""
    doubt: float
    assured: bool
    """It is read whatever it costs, so an exact copy always opens."""


def places_in(cleaned: str, passage: Passage, forms: Sequence[Format]) -> list[Place]:
    """The likeliest first, as is the likeliest of `forms`. It needs no model."""
    doubts = {start.offset: _doubt(cleaned, passage, start) for start in passage.starts}
    likeliest = min(doubts, key=lambda offset: offset + REACH * doubts[offset])
    assured = {likeliest, passage.offset} if passage.leading else {likeliest}
    places = [
        place
        for age, form in enumerate(forms)
        for offset, doubt in doubts.items()
        for place in _places_at(cleaned, form, offset, doubt + age / 2, offset in assured)
    ]
    return sorted(places, key=lambda place: place.offset + REACH * place.doubt)


def _doubt(cleaned: str, passage: Passage, start: Start) -> float:
    """A header reads as the start of the story's first sentence, which has a clear start in it."""
    stop = STOP.search(cleaned, start.offset, start.offset + REACH)
    header = stop and any(
        start.offset < other.offset < stop.start() and not cleaned[other.offset].islower()
        for other in passage.starts
        if not other.doubt
    )
    return start.doubt + (0.8 if header else 0)


def _places_at(
    cleaned: str, form: Format, start: int, doubt: float, assured: bool
) -> Iterator[Place]:
    if not may_be_story(form.rules.alphabet, form.clean(cleaned[start : start + 2 * REACH])):
        return
    stop = STOP.search(cleaned, start, start + MAX_BEGIN_CHARS)
    for rank, offset in enumerate(with_its_mark(cleaned, start)[: 1 + form.manner.takes_begin]):
        yield Place(form, offset, range(1, 2), doubt + 0.3 * rank, assured)
        if form.opening_sentences > 1 and stop:
            later = range(2, form.opening_sentences + 1)
            yield Place(form, offset, later, doubt + 0.3 * rank + 0.7, assured)


def _is_whole(reading: Reading) -> bool:
    """Wider tables than the default's let in much that is damaged, or another model's."""
    narrow = reading.draft.profile.top_k <= TRIED["default"].top_k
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


class _Rationed:
    """A source that takes only so many salts, since each may cost an Argon2id."""

    def __init__(self, source: KeySource) -> None:
        self._source = source
        self.salts: set[bytes] = set()
        self.most: float = MAX_SALTS

    def keys(self, form: Format, salt: bytes, opening: bytes) -> Job[Mapping[int, bytes]]:
        if salt + opening not in self.salts and len(self.salts) >= self.most:
            return {}
        self.salts.add(salt + opening)
        return (yield from self._source.keys(form, salt, opening))


class Probe:
    def __init__(self, model: Model, predictor: Predictor, source: KeySource, cleaned: str) -> None:
        self._model, self._predictor, self._cleaned = model, predictor, cleaned
        self._source = _Rationed(source)
        self._search = Search(model, predictor, self._judge)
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

    def read(self, places: Sequence[Place]) -> Job[Found[Part] | None]:
        """The story as it stands."""
        search, began = self._search, self._predictor.spent
        reserved = sum(place.assured for place in places)
        self._beheaded = any(self._cleaned[place.offset].islower() for place in places[:1])
        for place in places:
            reserved -= place.assured
            self._source.most = inf if place.assured else MAX_SALTS - _SALTS_FOR_MENDING
            allowance: float = _ALLOWANCE + _ALLOWANCE_PER_TOKEN * search.furthest
            if self._promising.get(place.offset, place.form) is not place.form:
                allowance = inf  # The formats' tables are alike, so it may be this one's story.
            if not place.assured and (
                self._predictor.spent - began >= allowance
                or len(search.transcripts) + reserved >= MAX_STARTS
                or len(self._source.salts) >= self._source.most
                or (place.doubt >= 1 and self._is_inside(place))
                or (self._plain and place.doubt > 1 and 1 not in place.sentences)
            ):
                continue
            transcribe = partial(self._transcribe, place)
            found = yield from search.read(
                place.form, self._cleaned, place.offset, transcribe, 3 * place.doubt, _FIRST_CHUNK
            )
            if found:
                return found
            self._note(place, search.transcripts[-1])
        self._source.most = len(self._source.salts) + _SALTS_FOR_MENDING
        return (yield from search.reconsider())

    def mend(self) -> Job[Found[Part] | None]:
        if self._search.furthest < _STORY_LIKE:
            return None
        self._source.most = len(self._source.salts) + MAX_SALTS
        intact = self._plain and not self._beheaded and ends_soon(self._cleaned, self.end)
        return (yield from self._search.mend(lightly=intact))

    def _is_inside(self, place: Place) -> bool:
        """No story starts inside another."""
        return any(form is place.form and place.offset in body for form, body in self._bodies)

    def _note(self, place: Place, transcript: Transcript) -> None:
        for reading in transcript.readings:
            if reading.extractor.choices >= 2 * _STORY_LIKE:
                opening = reading.draft.vocabulary.text(reading.draft.tokens[: reading.lead])
                end = place.offset + len(reading.draft.text)
                self._bodies.append((place.form, range(place.offset + len(opening) + 4, end)))
                self._promising.setdefault(place.offset, place.form)
            if _is_whole(reading):
                self.whole = True
                if place.assured and 1 in place.sentences:
                    self._plain = True
                    self.certain |= _is_the_models_own(reading, transcript.context.prompt)

    def _transcribe(self, place: Place, line: str) -> Transcript:
        line = place.form.clean(line)  # The paste was cleaned by the newest format's rules.
        return rowless.transcribe(self._model, place.form, [*TRIED.values()], place.sentences, line)

    def _judge(self, transcript: Transcript, reading: Reading) -> Job[tuple[Part, int] | None]:
        form = next(f for f in FORMATS.values() if f.rules is transcript.context.rules)
        return rowless.unseal(form, self._source, reading)
