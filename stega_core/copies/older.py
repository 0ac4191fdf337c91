"""Looks for a story of format 1 or 2 in one passage, with one model and at a bounded cost.

Ordinary text soon leaves their short tables, so only a text that stays in them is given much time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

from stega_core.copies.passages import REACH, STOP, Passage, ends_soon, may_be_story, weigh_starts
from stega_core.copies.search import Found, Search
from stega_core.copies.starts import with_its_mark
from stega_core.copies.unsealing import LARGEST_MESSAGE, KeyCache, KeyTrials
from stega_core.formats import FORMATS, v1
from stega_core.formats.v2.context import AnswerContext, continuation
from stega_core.limits import MAX_BEGIN_CHARS
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.alphabet import Position
from stega_core.story.context import Predictor
from stega_core.story.format import Format
from stega_core.story.options import MAX_BEGIN_SENTENCES
from stega_core.story.profiles import NAMED
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.vocabulary import vocabulary_of

_ALPHABETS = {1: v1.PremiseContext.alphabet, 2: AnswerContext.alphabet}
MAX_STARTS = 16
MAX_SALTS, _SALTS_FOR_MENDING = 7, 2
_ALLOWANCE, _ALLOWANCE_PER_TOKEN = 220, 2
"""The work, in tokens, that a passage's starts may take, and more as a text makes sense."""
_STORY_LIKE = 12
"""Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended."""
_SMALLEST_MESSAGE = 20
"""In bytes: a salt, a tag and the shortest packed secret."""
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


def _lookups_in(cleaned: str, passage: Passage, forms: Sequence[Format]) -> list[Lookup]:
    """The likeliest first, as is the likeliest of `forms`. It needs no model."""
    doubts, assured = weigh_starts(cleaned, passage)
    lookups = [
        lookup
        for age, form in enumerate(forms)
        for offset, doubt in doubts.items()
        for lookup in _lookups_at(cleaned, form, offset, doubt + age / 2, offset in assured)
    ]
    return sorted(lookups, key=lambda lookup: lookup.offset + REACH * lookup.doubt)


def _lookups_at(
    cleaned: str, form: Format, start: int, doubt: float, assured: bool
) -> Iterator[Lookup]:
    if not may_be_story(_ALPHABETS[form.version], form.clean(cleaned[start : start + 2 * REACH])):
        return
    stop = STOP.search(cleaned, start, start + MAX_BEGIN_CHARS)
    for rank, offset in enumerate(with_its_mark(cleaned, start)[: 1 if form.version == 1 else 2]):
        yield Lookup(form, offset, range(1, 2), doubt + 0.3 * rank, assured)
        if form.version > 1 and stop:
            later = range(2, MAX_BEGIN_SENTENCES + 1)
            yield Lookup(form, offset, later, doubt + 0.3 * rank + 0.7, assured)


def _is_whole(reading: Reading) -> bool:
    """Wider tables than the default's let in much that is damaged, or another model's."""
    return reading.draft.profile.name != "compact" and reading.extractor.holds(_SMALLEST_MESSAGE)


class OlderProbe:
    def __init__(
        self, model: Model, predictor: Predictor, keys: KeyCache, cleaned: str, passage: Passage
    ) -> None:
        forms = [FORMATS[n] for n in (2, 1) if any(n in h.salt_sizes for h in keys.holders)]
        # Only chat models wrote these formats.
        self._lookups = _lookups_in(cleaned, passage, forms) if model.template.after else []
        self._model, self._predictor, self._cleaned = model, predictor, cleaned
        self._keys = KeyTrials(keys, MAX_SALTS)
        self._search = Search(model, predictor, self._keys.judge)
        self._bodies: list[tuple[Format, range]] = []
        self._promising: dict[int, Format] = {}
        self._beheaded = any(cleaned[lookup.offset].islower() for lookup in self._lookups[:1])
        self.whole = False
        """Whether the text stayed in this model's tables for as long as a message is."""
        self._plain = False
        """Whether it did so after its first sentence, as nearly every undamaged story does."""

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

    def read(self, briefly: bool) -> Job[Found | None]:
        """The story as it stands."""
        lookups = [x for x in self._lookups if not briefly or (x.assured and 1 in x.sentences)]
        self._lookups = [lookup for lookup in self._lookups if lookup not in lookups]
        search, began = self._search, self._predictor.spent
        reserved = sum(lookup.assured for lookup in lookups)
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
                self._plain |= lookup.assured and 1 in lookup.sentences

    def _transcribe(self, lookup: Lookup, line: str) -> Transcript:
        """Readings under each profile, after each number of opening sentences."""
        form = lookup.form
        line = form.clean(line)  # The paste was cleaned by the newest format's rules.
        tokens = tokens_of(self._model, line)
        vocabulary = vocabulary_of(self._model, _ALPHABETS[form.version])
        ends = vocabulary.sentence_ends(tokens, lookup.sentences[-1], Position.SPACE)
        first = vocabulary.text(tokens[: min(ends, default=0)])
        prompt = continuation(first) if form.version == 2 else v1.CONTINUATION
        profiles = [p for p in NAMED.values() if form.version == 2 or p.name != "calm"]
        ways = [
            (p, lead, LARGEST_MESSAGE) for lead in ends[lookup.sentences[0] - 1 :] for p in profiles
        ]
        return Transcript.of(form.context(self._model, prompt), line, tokens, ways)
