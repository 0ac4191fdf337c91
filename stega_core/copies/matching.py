"""Finds the stories that have rows, by keyed digests, so that the store never knows a text."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import inf

from stega_core import errors
from stega_core.copies.repairs import END
from stega_core.copies.search import Found, Opened, Search
from stega_core.copies.starts import starts, with_its_mark
from stega_core.formats import FORMATS
from stega_core.keys.master import MasterKey, RowHolder
from stega_core.limits import MAX_BEGIN_CHARS, MAX_STORY_CHARS, check_text
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.model.pins import OLDER_MODEL, PINS
from stega_core.story.context import Predictor
from stega_core.story.folding import composed
from stega_core.story.format import Format
from stega_core.story.parts import Part
from stega_core.story.phrases import Phrase
from stega_core.story.profiles import profile_named
from stega_core.story.progress import Meter
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.row import Row

_DOUBTFUL_SECRETS = 4
"""The most that are read when no story matches both of its digests."""
_MENDED_SECRETS = 2
_COPIES, _TRIED_COPIES = 32, 3
"""A text may quote one story many times. Only so many copies are noted, and so many read."""


@dataclass(frozen=True, repr=False)
class Match:
    row: Row
    form: Format
    cleaned: str
    """The whole text, as that format cleans it."""
    starts: list[int]
    """Where the story starts in it, those first that its spare phrase follows."""
    spare_hint: tuple[int, int]
    """About where the story starts if it has no long opening, and where its spare phrase is."""
    sure: bool
    """Whether both digests matched."""


def _phrases(
    form: Format, cleaned: str, tick: Callable[[], object] = lambda: None
) -> Iterator[Phrase]:
    phrases = form.phrases.of(cleaned)
    while some := list(islice(phrases, 128)):
        yield from some
        tick()
        time.sleep(0)  # Or else the engine's thread waits 5 ms each time it wants the GIL back.


def digests(keys: Sequence[MasterKey], text: str) -> set[bytes]:
    """The rows to fetch for a text are those whose digest or spare digest is one of these."""
    check_text(text)
    found: set[bytes] = set()
    for form, copy in product(FORMATS.values(), {text, composed(text)}):
        keyed = [key.phrase_digest(form) for key in keys]
        phrases = _phrases(form, form.clean(copy))
        found.update(digest(content) for _, _, content in phrases for digest in keyed)
    return found


def matches(
    keys: Sequence[MasterKey],
    text: str,
    rows: Iterable[Row],
    tick: Callable[[], object] = lambda: None,
) -> list[Match]:
    """A row of an unknown format is looked for in every way, so that it can be named as one."""
    unique, found = list(dict.fromkeys(rows)), dict[Row, Match]()
    for form, copy in product(reversed(FORMATS.values()), dict.fromkeys([text, composed(text)])):
        some = [row for row in unique if FORMATS.get(row.version, form) is form]
        for match in _matches(keys, form, copy, some, tick) if some else ():
            known = found.setdefault(match.row, match)
            if (match.sure, bool(match.starts)) > (known.sure, bool(known.starts)):
                found[match.row] = match
    return [found[row] for row in unique if row in found]


def _matches(
    keys: Sequence[MasterKey], form: Format, text: str, rows: list[Row], tick: Callable[[], object]
) -> Iterator[Match]:
    cleaned, span = form.clean(text), form.phrases.span
    places: dict[bytes, dict[int, int]] = {d: {} for r in rows for d in (r.digest, r.spare_digest)}
    recent: deque[Phrase] = deque(maxlen=span + 1)
    keyed = [key.phrase_digest(form) for key in keys]
    for phrase in _phrases(form, cleaned, tick):
        recent.append(phrase)
        offset, position, content = phrase
        for digest in keyed:
            if (noted := places.get(digest(content))) is not None and len(noted) < _COPIES:
                earlier = [at for at, other, _ in recent if 0 <= position - other <= span + 4]
                noted.setdefault(offset, min(earlier))
    for row in rows:
        firsts, spares = places[row.digest], places[row.spare_digest]
        if firsts or spares:
            end, near = next(iter(spares.items()), (0, 0))
            gaps = {at: min((s - at for s in spares if s > at), default=inf) for at in firsts}
            ranked = sorted(gaps, key=lambda at: gaps[at] > MAX_STORY_CHARS // 8)[:_TRIED_COPIES]
            yield Match(row, form, cleaned, ranked, (near, end), bool(firsts and spares))


def locate(keys: Sequence[MasterKey], text: str, rows: Iterable[Row]) -> list[Row]:
    """The rows whose stories seem to be in the text. It needs no model."""
    check_text(text)
    return [match.row for match in matches(keys, text, rows)]


class RowFinder:
    def __init__(self, holder: RowHolder, text: str, meter: Meter) -> None:
        self._holder, self._meter = holder, meter
        found = matches(list(holder.keys.values()), text, holder.rows, meter.tick)
        found = [match for match in found if match.row.key_id in holder.keys]
        found.sort(key=lambda m: (not m.starts, not m.sure))  # The first explains a failure best.
        # Stories that start alike share a digest, but hardly both.
        secrets = list(dict.fromkeys(match.row.series for match in found if match.sure))
        secrets = secrets or list(dict.fromkeys(m.row.series for m in found))[:_DOUBTFUL_SECRETS]
        self._mended = secrets[:_MENDED_SECRETS]
        self.unread = [match for match in found if match.row.series in secrets]
        self._failures: dict[Row, errors.RevealError | None] = {
            match.row: errors.WrongModel() if match.row.version in FORMATS else errors.NewerFormat()
            for match in self.unread
        }
        meter.parts = len(self.unread) or 1

    def read(self, model: Model) -> list[Found]:
        """The stories that open with this model."""
        own = [m for m in self.unread if m.row.fingerprint == model.fingerprint]
        self.unread = [match for match in self.unread if match not in own]
        jobs = [self._open(model, match) for match in own if match.row.version in FORMATS]
        return [story for story in model.engine.run(jobs, long=len(jobs) > 2) if story]

    @property
    def may_be_older(self) -> bool:
        return any(match.row.fingerprint == PINS[OLDER_MODEL].fingerprint for match in self.unread)

    def failure(self, series: bytes) -> errors.RevealError | None:
        """Why a story of this secret didn't open, though it is in the text."""
        for row, error in self._failures.items():
            if error and row.series == series:
                return type(error)(**error.parameters, part=row.part, parts=row.parts)
        return None

    def refusal(self) -> errors.RevealError:
        rows, first = self._holder.rows, next(iter(self._failures), None)
        if first and (failure := self.failure(first.series)):
            return failure
        is_foreign = rows and not any(row.key_id in self._holder.keys for row in rows)
        return errors.WrongKey() if is_foreign else errors.NoStory()

    def _open(self, model: Model, match: Match) -> Job[Found | None]:
        row, form, key = match.row, match.form, self._holder.keys[match.row.key_id]
        digest, context = key.phrase_digest(form), form.context(model, row.prompt)

        def transcribe(line: str) -> Transcript:
            line = context.space + line.lstrip(" ")
            way = profile_named(row.profile), row.lead, row.bit_length // 8
            return Transcript.of(context, line, tokens_of(model, line), [way])

        def judge(_: Transcript, reading: Reading) -> Job[Opened | None]:
            yield from ()
            reading.fits = True  # Its digest has shown whose it is.
            piece = key.unseal(row, form, reading.extractor.messages(reading.size))
            if piece is None:
                return None
            return Opened(Part(row.series, row.part, row.parts, piece), form, reading.size, key.id)

        def may_open(line: str) -> bool:
            phrase = next(form.phrases.of(line[: 2 * MAX_BEGIN_CHARS]), None)
            return bool(phrase and digest(phrase[2]) == row.digest)

        search, found = Search(model, Predictor(self._meter.tick), judge, may_open), None
        places = match.starts or _guessed_starts(model, match)
        if row.lead and form.version > 1:
            places = [at for place in places for at in with_its_mark(match.cleaned, place)]
        for rank, place in enumerate(places):
            found = found or (
                yield from search.read(form, match.cleaned, place, transcribe, 2 * rank)
            )
        if not found and row.series in self._mended:
            found = yield from search.mend()
        self._meter.reach(row.part)
        self._failures[row] = None if found else _damage(match, search.transcripts[0])
        return found


def _damage(match: Match, first: Transcript) -> errors.RevealError:
    if not match.starts:
        return errors.StoryChanged(cause="beginning")
    # A cut may fall inside a word, which then tokenises differently.
    given = first.line.removesuffix(END).strip(" ")
    unread = given[len(first.readings[0].draft.text) if first.readings else 0 :]
    # The space in END is a rare token, so it may settle the bits that a cut has left open.
    is_whole = given.rstrip().endswith((".", "!", "?")) and any(
        reading.extractor.holds(reading.size) and len(reading.draft.text) <= len(given)
        for reading in first.readings
    )
    changed = is_whole or " " in unread.strip()
    return errors.StoryChanged() if changed else errors.StoryCutShort()


def _guessed_starts(model: Model, match: Match) -> list[int]:
    """The likeliest two, for a story that only its spare digest found."""
    near, end = match.spare_hint
    earliest = max(0, min(near, end - 2 * MAX_BEGIN_CHARS))
    opening = model.encode(match.cleaned[earliest:end].rstrip())[-match.row.lead :]
    if match.row.lead:  # A long opening puts the spare phrase further on.
        near = min(near, end - len(model.decode(opening)))
    nearby = starts(match.cleaned, max(0, near - 40), min(end, near + 40))
    ranked = sorted(nearby, key=lambda start: abs(start.offset - near) + 12 * start.doubt)
    return [start.offset for start in ranked[:2]] or [max(near, 0)]
