"""Finds stories with no row in a paste. Nothing marks them, so each likely start is read."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf
from operator import eq

from stega_core import errors, rowless
from stega_core.limits import MAX_BEGIN_CHARS, MAX_STORY_CHARS
from stega_core.mending.search import Found, Search
from stega_core.mending.starts import starts, with_its_mark
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.model.shelf import Shelf
from stega_core.parts import Meter, unpacked
from stega_core.rowless import TRIED, KeySource, Part
from stega_core.story.context import Predictor
from stega_core.story.format import Format
from stega_core.story.profiles import Profile
from stega_core.story.reader import Reading, Transcript
from stega_core.versions import FORMATS

Models = Model | Shelf | Iterable[Model]
"""Of a shelf: its default, and then each that is installed."""

REACH = 2 * MAX_STORY_CHARS
"""How far into a text, or past the last story, the next may start."""
MAX_STARTS = 16
MAX_SALTS, _SALTS_FOR_MENDING = 7, 2
"""These three are for each story that is sought."""
_ALLOWANCE, _ALLOWANCE_PER_TOKEN = 220, 2
"""The work, in tokens, that looking for one story may take, and more as a text makes sense."""
_ALLOWANCE_FOR_A_PART = 660
"""In the place of the first, once an opened part has shown that there is another."""
_STORY_LIKE = 12
"""Ordinary text seldom stays in the tables for this many tokens. Only one that does is mended."""
_SHORTEST_BYTES, _SAMPLED_BYTES = 100, 160
"""Not counting spaces. No profile fits the smallest message into fewer than the first."""
_FIRST_CHUNK = 12
_DOUBT_CHARS = 300
"""A start is tried as if it were this much further on for each degree of doubt."""
_MOST_REPEATS = 2
_STOP = re.compile(r"\.(?![0-9])|[!?。！？\u0589\u061f\u06d4\u0964\u1362]")


@dataclass(frozen=True)
class _Place:
    form: Format
    offset: int
    sentences: range
    doubt: float
    assured: bool
    """At the text's first word. It is read whatever it costs, so an exact copy always opens."""

    @property
    def rank(self) -> float:
        leading = not self.offset and self.sentences[0] == 1
        return self.doubt - REACH if leading else self.offset + _DOUBT_CHARS * self.doubt


@dataclass(frozen=True, repr=False)
class _Opened:
    part: Part
    form: Format
    profile: Profile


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


@dataclass(frozen=True, repr=False)
class Contents:
    secret: bytes
    key: int
    """Which of the source's keys opened it."""
    mended: bool


def _each(models: Models) -> Iterator[AbstractContextManager[Model]]:
    if isinstance(models, Shelf):
        return map(models.use, dict.fromkeys([models.default, *models.installed()]))
    return map(nullcontext, [models] if isinstance(models, Model) else models)


def open_text(
    models: Models,
    source: KeySource,
    text: str,
    forms: Sequence[Format],
    meter: Meter,
) -> Contents | None:
    """Nothing names a story's model, so each is tried. The likeliest of `forms` comes first."""
    unusable, tried = None, False
    for held in _each(models):
        with ExitStack() as stack:
            try:
                model = stack.enter_context(held)
            except errors.ModelError as error:
                unusable = unusable or error
                logging.getLogger(__name__).warning("A model is left out: %s", error)
                continue
            tried = True
            scan = Scan(model, source, text, forms, meter)
            if parts := model.engine.run([scan.parts()])[0]:
                secret = unpacked(model, scan.form, b"".join(part.piece for part in parts), meter)
                return Contents(secret, parts[0].key, scan.mended)
    if unusable and not tried:
        raise unusable
    return None


class Scan:
    def __init__(
        self, model: Model, source: KeySource, text: str, forms: Sequence[Format], meter: Meter
    ) -> None:
        self._model, self._source, self._meter = model, _Rationed(source), meter
        self._predictor = Predictor(meter.tick)
        self._cleaned = {form.version: form.clean(text) for form in forms}
        self._profiles = list(TRIED.values())
        self._parts: set[Part] = set()
        self.mended, self.form = False, forms[0]

    def parts(self) -> Job[list[Part]]:
        """One secret's parts in order, or none if no story opens."""
        stretches, repeats = [(0, max(map(len, self._cleaned.values())))], 0
        while stretches and repeats <= _MOST_REPEATS and not self._several():
            begin, end = stretches.pop()
            if found := (yield from self._find(begin, end)):
                part, form, start = found.value.part, found.value.form, found.start
                repeats += part in self._parts
                self.mended |= found.mended and part not in self._parts
                self._parts.add(part)
                self._meter.parts = max(part.count, 1)
                self._meter.reach(part.number)
                # One secret has one format and one profile.
                self.form, self._profiles = form, [found.value.profile]
                cleaned, after = self._cleaned[form.version], start + found.length - 8
                self._cleaned = {form.version: _without_copies(cleaned, start, after)}
                stretches += [(begin, start), (after, end)]
        return self._ordered()

    def _several(self) -> bool:
        secrets = {(part.check, part.count, part.key) for part in self._parts}
        return len(secrets) > 1 or len({part.number for part in self._parts}) < len(self._parts)

    def _missing(self) -> set[int]:
        count = max((part.count for part in self._parts), default=1)
        return set(range(1, count + 1)) - {part.number for part in self._parts}

    def _ordered(self) -> list[Part]:
        parts = sorted(self._parts, key=lambda part: part.number)
        if self._several():
            raise errors.SeveralSecrets
        if parts and (missing := self._missing()):
            raise errors.MissingParts(missing, parts[0].count)
        if parts and rowless.check_of([part.piece for part in parts]) != parts[0].check:
            raise errors.SeveralSecrets
        return parts

    def _find(self, begin: int, end: int) -> Job[Found[_Opened] | None]:
        """One story that starts in a stretch of the text."""
        search, began = Search(self._model, self._predictor, self._judge), self._predictor.spent
        followed: list[tuple[Format, int, int]] = []
        promising: dict[int, Format] = {}
        self._source.salts.clear()
        places = self._places(begin, end)
        reserved = sum(place.assured for place in places)
        least = _ALLOWANCE_FOR_A_PART if self._parts and self._missing() else _ALLOWANCE
        for place in places:
            reserved -= place.assured
            allowance: float = least + _ALLOWANCE_PER_TOKEN * search.furthest
            if promising.get(place.offset, place.form) is not place.form:
                allowance = inf  # The formats' tables are alike, so it may be this one's story.
            self._source.most = inf if place.assured else MAX_SALTS - _SALTS_FOR_MENDING
            if not place.assured and (
                self._predictor.spent - began >= allowance
                or len(search.transcripts) + reserved >= MAX_STARTS
                or len(self._source.salts) >= self._source.most
            ):
                continue
            form, cleaned = place.form, self._cleaned[place.form.version]
            inside = any(form is other and a < place.offset < b for other, a, b in followed)
            if inside and place.doubt >= 1 and not self._parts:
                continue
            transcribe = partial(
                rowless.transcribe, self._model, form, self._profiles, place.sentences
            )
            doubt = 3 * place.doubt
            found = yield from search.read(
                form, cleaned, place.offset, transcribe, doubt, _FIRST_CHUNK
            )
            if found:
                return found
            for reading in search.transcripts[-1].readings:
                if reading.extractor.choices >= 2 * _STORY_LIKE:  # No story starts inside another.
                    opening = reading.draft.vocabulary.text(reading.draft.tokens[: reading.lead])
                    body = place.offset + len(opening) + 4
                    followed.append((form, body, place.offset + len(reading.draft.text)))
                    promising.setdefault(place.offset, form)
        self._source.most = MAX_SALTS - _SALTS_FOR_MENDING
        found = yield from search.reconsider()
        if found or search.furthest < _STORY_LIKE or not self._missing():
            return found
        self._source.most = MAX_SALTS
        return (yield from search.mend())

    def _places(self, begin: int, end: int) -> list[_Place]:
        places = [
            place
            for age, version in enumerate(self._cleaned)
            for place in self._places_in(FORMATS[version], begin, end, age / 2)
        ]
        return sorted(places, key=lambda place: place.rank)

    def _places_in(self, form: Format, begin: int, end: int, doubt: float) -> Iterator[_Place]:
        cleaned, first = self._cleaned[form.version], range(1, 2)
        found = list(starts(cleaned, begin, min(end, begin + REACH)))
        clear = [start.offset for start in found if not start.doubt]
        for start in found:
            if not _may_be_story(form, cleaned[start.offset : min(end, start.offset + 300)]):
                continue
            if start.doubt and not self._missing():
                continue
            # A header reads as the start of the story's first sentence.
            stop = _STOP.search(cleaned, start.offset, start.offset + 300)
            header = any(
                start.offset < at < (stop.start() if stop else 0) and not cleaned[at].islower()
                for at in clear
            )
            own = doubt + start.doubt + 0.6 * header
            marked = with_its_mark(cleaned, start.offset)[: 1 + form.manner.takes_begin]
            assured = not begin and start is found[0]
            for rank, offset in enumerate(marked):
                yield _Place(form, offset, first, own + 0.3 * rank, assured)
                if form.opening_sentences > 1 and stop and stop.end() - offset < MAX_BEGIN_CHARS:
                    later = range(2, form.opening_sentences + 1)
                    yield _Place(form, offset, later, own + 0.3 * rank + 0.7, assured)

    def _judge(self, transcript: Transcript, reading: Reading) -> Job[tuple[_Opened, int] | None]:
        form = next(f for f in FORMATS.values() if f.rules is transcript.context.rules)
        opened = yield from rowless.unseal(form, self._source, reading)
        return opened and (_Opened(opened[0], form, reading.draft.profile), opened[1])


def _may_be_story(form: Format, cleaned: str) -> bool:
    """With no model: whether there is enough of it, with at most a typo outside the alphabet."""
    data = "".join(cleaned.split()).encode()[:_SAMPLED_BYTES]
    chars = data.decode(errors="ignore")
    foreign = sum(form.rules.alphabet.outline(char) is None for char in chars)
    return len(data) >= _SHORTEST_BYTES and foreign <= 1


def _without_copies(cleaned: str, start: int, end: int) -> str:
    """Blanks the later copies of an opened story, as far as their last whole sentence."""
    copy = cleaned.find(cleaned[start:end], end)
    if copy < 0:
        return cleaned
    alike = map(
        eq, cleaned[start : min(copy, end + 400)], cleaned[copy : copy + MAX_STORY_CHARS * 2]
    )
    same = start + sum(takewhile(bool, alike))
    stops = [stop.end() for stop in _STOP.finditer(cleaned, end, same)]
    story = cleaned[start : stops[:2][-1] if stops else end]
    return cleaned[:end] + cleaned[end:].replace(story, "\0" * len(story))
