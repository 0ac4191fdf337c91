"""Reads the places where one story may be, and then tries the cheapest repairs, within a budget."""

import heapq
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice

from stega_core.copies.repairs import END, PUT_OFF, Repair, repairs, repairs_by_surprise
from stega_core.copies.spelling import first_letters, respellings, unbroken
from stega_core.formats import CURRENT
from stega_core.limits import MAX_STORY_CHARS
from stega_core.model import Model
from stega_core.model.engine import PASS_TOKENS, Job
from stega_core.story.context import Predictor
from stega_core.story.folding import composed
from stega_core.story.format import Format
from stega_core.story.parts import Part
from stega_core.story.reader import Reading, Transcript

Judge = Callable[[Transcript, Reading], Job["Opened | None"]]
"""What a reading's message holds, if its tag is right."""
Transcribe = Callable[[str], Transcript]

MAX_GUESSES = 64
BUDGET, LIGHT_BUDGET = 4, 1
"""Mending may cost this many readings of as much of the story as has made sense so far."""
_CONTEXT_TOKENS = 50
"""What a reading costs before it makes any progress."""

_FIRST_CHUNK = 6
_ODD_START = 9
_BEFORE_REPAIRS = 24
"""A repair by surprise may cost less than nothing, and other line breaks should come first."""
_CHECKED_CHUNK = 20
"""Format 3's tables let in any text, so a reading is judged after each so many tokens."""
_DEAREST_LIGHTLY, _OTHER_WARMTH = 8, 18
_HEAD_TOKENS = 15
"""About as many as hold a check byte."""
_CONFIRMED = 3
"""A repair that takes a reading this many tokens on was probably right."""
_DEAREST = 30
_OTHER_PROFILE = 3
_RESPELLING, _CHEAPEST_RESPELLING = 24, 13
_LOST_FIRST, _FIRST_LETTERS = 1, 6
"""The cost of putting back a first letter that seems lost, and how many are tried."""


@dataclass(frozen=True, repr=False)
class Opened:
    part: Part
    form: Format
    size: int
    """Of its message."""
    key: Hashable
    """The label of the key that opened it."""
    story_id: bytes | None = None
    """If it has no row: its message's first bytes, which only its copies share."""


@dataclass(frozen=True, repr=False)
class Found:
    opened: Opened
    mended: bool
    start: int
    length: int
    """The characters up to the payload's end."""


@dataclass(frozen=True, repr=False)
class _Origin:
    """Where a story may start in the cleaned text, and the line there as it was given."""

    start: int
    line: str
    transcribe: Transcribe


@dataclass(order=True, repr=False)
class _Guess:
    cost: float
    order: int
    make: Callable[[], Transcript | None] = field(compare=False)
    origin: _Origin = field(compare=False)
    carried: float = field(compare=False)
    """The cost that later repairs inherit, if this one proves right."""
    put_off: bool = field(compare=False)


def _outdoes(one: Reading, other: Reading) -> bool:
    """Whether one profile follows a text as far as another, and is less surprised by it."""
    choices, other_choices = one.extractor.choices, other.extractor.choices
    calmer = one.draft.bits * other_choices < other.draft.bits * choices
    return one.lead == other.lead and choices >= other_choices and calmer


class Search:
    def __init__(
        self,
        model: Model,
        predictor: Predictor,
        judge: Judge,
        may_open: Callable[[str], bool] = bool,
    ) -> None:
        """`may_open` says with no model whether a line could be the story's."""
        self._may_open = may_open
        self._model, self._predictor, self._judge = model, predictor, judge
        self._queue: list[_Guess] = []
        self._order = count()
        self._failed: list[Callable[[], None]] = []
        self._unlikely: list[tuple[Transcript, Reading, _Origin]] = []
        self.furthest = 0
        """The most choices that any reading has followed."""
        self.transcripts: list[Transcript] = []
        """What `read` was given, as far as it made sense."""

    def read(
        self,
        form: Format,
        cleaned: str,
        start: int,
        transcribe: Transcribe,
        doubt: float = 0,
        chunk: int = PASS_TOKENS,
    ) -> Job[Found | None]:
        """Reads the story at `start`. `doubt` is in bits, and defers its repairs."""
        given = cleaned[start : start + MAX_STORY_CHARS * 9 // 8]  # With room for line breaks.
        for copy in dict.fromkeys([composed(given), given]):
            if found := (yield from self._read(form, copy, start, transcribe, doubt, chunk)):
                return found
        return None

    def _read(
        self,
        form: Format,
        cleaned: str,
        start: int,
        transcribe: Transcribe,
        doubt: float,
        chunk: int,
    ) -> Job[Found | None]:
        origin = _Origin(start, form.straighten(cleaned), transcribe)
        best, *others = (line + END for line in unbroken(self._model, form.straighten, cleaned))
        transcript = transcribe(best)
        self.transcripts.append(transcript)

        def offer() -> None:
            is_checked = self._is_checked(transcript)
            read = max((len(reading.draft.text) for reading in transcript.readings), default=0)
            for rank, line in enumerate(others, 1):
                if not (is_checked and line[: read + 1] == best[: read + 1]):
                    cost = doubt + 4 * rank - (_BEFORE_REPAIRS if is_checked else 0)
                    self._offer(cost, partial(transcribe, line), origin, doubt)
            # With a row, no table vouches for the user's own words.
            is_blind = is_checked and all(reading.lead for reading in transcript.readings)
            odd = doubt - (_CHEAPEST_RESPELLING if is_blind else 0)
            self._offer(
                odd + _CHEAPEST_RESPELLING,
                partial(self._respell, transcript, origin, odd),
                origin,
                doubt,
            )
            self._offer_repairs(transcript, origin, doubt)
            if not start or best[0].islower():
                lines = filter(self._may_open, first_letters(self._model, best))
                first = self._lost_first(transcript) if best[0].islower() else _CHEAPEST_RESPELLING
                for rank, line in enumerate(islice(lines, _FIRST_LETTERS)):
                    self._offer(
                        doubt + first + rank, partial(transcribe, line), origin, 2 * _DEAREST
                    )

        self._failed.append(offer)
        return (yield from self._try(transcript, origin, chunk))

    def _lost_first(self, transcript: Transcript) -> float:
        """The cost of a capital before a small first letter. Many a message starts with one."""
        if not self._is_checked(transcript):
            return _LOST_FIRST
        surprisals = [
            bits for r in transcript.readings if not r.lead for bits in r.draft.surprisals[:1]
        ]
        is_likely = transcript is self.transcripts[0] or transcript.context.prompt == "en message: "
        is_odd = transcript.lead and min(surprisals, default=_ODD_START) >= _ODD_START
        return -2 * _BEFORE_REPAIRS if is_odd and is_likely else _CHEAPEST_RESPELLING

    def mend(self, lightly: bool = False) -> Job[Found | None]:
        """`lightly` suits a text that is probably undamaged."""
        is_checked = any(map(self._is_checked, self.transcripts))
        budget = LIGHT_BUDGET * (2 if is_checked else 1) if lightly else BUDGET
        for offer in self._failed:
            offer()
        began, guesses = self._predictor.spent, 0
        while self._queue and guesses < MAX_GUESSES:
            if self._predictor.spent - began >= budget * (_CONTEXT_TOKENS + self.furthest):
                break
            guess = heapq.heappop(self._queue)
            if lightly and is_checked and guess.cost > _DEAREST_LIGHTLY:
                break
            if (transcript := guess.make()) is None:
                continue
            guesses += 1
            since = max((reading.extractor.choices for reading in transcript.readings), default=0)
            self._predictor.spent += since // 12  # For following the same choices again.
            if found := (yield from self._try(transcript, guess.origin, _FIRST_CHUNK)):
                return found
            choices = max((reading.extractor.choices for reading in transcript.readings), default=0)
            unconfirmed = max(guess.cost - PUT_OFF * guess.put_off, guess.carried)
            inherited = guess.carried if choices - since >= _CONFIRMED else unconfirmed
            self._offer_repairs(transcript, guess.origin, inherited, since)
        return None

    def reconsider(self) -> Job[Found | None]:
        """Judges the readings that were put off as unlikely."""
        while self._unlikely:
            if found := (yield from self._judged(*self._unlikely.pop(0))):
                return found
        return None

    def _try(self, transcript: Transcript, origin: _Origin, chunk: int) -> Job[Found | None]:
        if self._is_checked(transcript):
            return (yield from self._try_checked(transcript, origin))
        while (yield from transcript.read(self._predictor, chunk)):
            chunk = min(2 * chunk, PASS_TOKENS)
        for reading in transcript.readings:
            self.furthest = max(self.furthest, reading.extractor.choices)
            if origin.start and any(_outdoes(other, reading) for other in transcript.readings):
                self._unlikely.append((transcript, reading, origin))
            elif found := (yield from self._judged(transcript, reading, origin)):
                return found
        return None

    @staticmethod
    def _is_checked(transcript: Transcript) -> bool:
        return transcript.context.version == CURRENT.version

    def _try_checked(self, transcript: Transcript, origin: _Origin) -> Job[Found | None]:
        going = True
        while going:
            chunk = _CHECKED_CHUNK
            if not any(reading.fits for reading in transcript.readings):
                at = max((len(r.draft.tokens) for r in transcript.readings[:1]), default=0)
                undecided = [r.lead for r in transcript.readings if r.wants_more and r.fits is None]
                head = min(undecided, default=transcript.lead) + _HEAD_TOKENS
                chunk = min(max(head - at, _FIRST_CHUNK), PASS_TOKENS)
            going = yield from transcript.read(self._predictor, chunk)
            for reading in [one for one in transcript.readings if one.fits is not False]:
                self.furthest = max(self.furthest, reading.extractor.choices)
                # Each opening may cost an Argon2id, so the others wait while one fits a key.
                if (
                    going
                    and any(r.fits and r.lead != reading.lead for r in transcript.readings)
                    and not reading.fits
                ):
                    continue
                if found := (yield from self._judged(transcript, reading, origin)):
                    return found
                if reading.fits is False and reading is not transcript.readings[0]:
                    reading.wants_more = False  # The first goes on, to find a slip in an opening.
        return None

    def _judged(
        self, transcript: Transcript, reading: Reading, origin: _Origin
    ) -> Job[Found | None]:
        if not (verdict := (yield from self._judge(transcript, reading))):
            return None
        used = transcript.tokens[: reading.lead + reading.extractor.choices_for(verdict.size)]
        text = transcript.context.vocabulary.data(used).decode(errors="ignore").lstrip(" ")
        return Found(verdict, not origin.line.startswith(text), origin.start, len(text))

    def _offer(
        self,
        cost: float,
        make: Callable[[], Transcript | None],
        origin: _Origin,
        carried: float,
        put_off: bool = False,
    ) -> None:
        if cost <= _DEAREST:
            guess = _Guess(cost, next(self._order), make, origin, carried, put_off)
            heapq.heappush(self._queue, guess)

    def _offer_repairs(
        self, transcript: Transcript, origin: _Origin, inherited: float, since: int = 0
    ) -> None:
        """A reading that strayed well before another one is probably under the wrong profile."""
        if self._is_checked(transcript):
            self._offer_checked(transcript, origin, inherited, since)
            return
        ends = [len(reading.draft.tokens) for reading in transcript.readings]
        for rank, (reading, end) in enumerate(zip(transcript.readings, ends, strict=True)):
            rivals = zip(transcript.readings, ends, strict=True)
            behind = (
                max(other_end for other, other_end in rivals if other.lead == reading.lead) - end
            )
            base = inherited + _OTHER_PROFILE * bool(rank) + min(behind / 4, _OTHER_PROFILE + 1)
            for repair in repairs(transcript, reading, since):
                make = partial(repair.applied, transcript, reading)
                self._offer(
                    base + repair.cost, make, origin, base + repair.slip / 2, not repair.slip
                )

    def _offer_checked(
        self, transcript: Transcript, origin: _Origin, inherited: float, since: int
    ) -> None:
        """With no key that fits, the slip may be in an opening, so such a repair is read anew."""

        def anew(repair: Repair) -> Transcript:
            return origin.transcribe(repair.line(transcript))

        first = self.transcripts[0].readings[:1]
        fitting = [reading for reading in transcript.readings if reading.fits]
        for reading in fitting or transcript.readings[:1]:
            is_usual = reading.draft.profile is transcript.readings[0].draft.profile
            base = inherited + (0 if is_usual else _OTHER_WARMTH)
            if (
                not fitting
            ):  # It counts for as much less as it follows the text worse than the first.
                rivals = zip(
                    reading.draft.surprisals,
                    first[0].draft.surprisals if first else (),
                    strict=False,
                )
                base += max(sum(own - rival for own, rival in rivals), 0)
                base += _DEAREST if self._any_fits else 0
            for repair in repairs_by_surprise(transcript, reading, since):
                if repair.slip and not self._may_open(repair.line(transcript)):
                    continue
                may_be_opening = not fitting and repair.slip and transcript.lead > reading.lead
                make = (
                    partial(anew, repair)
                    if may_be_opening
                    else partial(repair.applied, transcript, reading)
                )
                self._offer(
                    base + repair.cost, make, origin, inherited + 2 * repair.slip, not repair.slip
                )

    @property
    def _any_fits(self) -> bool:
        return any(reading.fits for one in self.transcripts for reading in one.readings)

    def _respell(self, transcript: Transcript, origin: _Origin, doubt: float) -> None:
        """An opening came from no table, so only the tokenizer can say what is odd in it."""
        opening = len(self._model.decode(transcript.tokens[: transcript.lead]))
        for gain, line in respellings(self._model, transcript.line, opening):
            cost = doubt + max(_RESPELLING - gain, _CHEAPEST_RESPELLING - gain / 64)
            if self._may_open(line):
                self._offer(cost, partial(origin.transcribe, line), origin, cost)
