"""Looks for a story of format 3 in one passage, with one model and at a bounded cost.

Most stories are someone else's, so refusing one must be cheap. Each voice is read only as far as
the check byte, unless that fits a key.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from math import inf

from stega_core.copies.passages import REACH, Passage, may_be_story, weigh_starts
from stega_core.copies.search import Found, Opened, Search
from stega_core.copies.starts import with_its_mark
from stega_core.copies.unsealing import LARGEST_MESSAGE, KeyCache, KeyTrials
from stega_core.formats import CURRENT
from stega_core.formats.v3.context import SHORTEST_BYTES, VoiceContext, size_of, voices_for
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.context import Predictor
from stega_core.story.profiles import NAMED, Profile
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.voices import Voice

_ALLOWANCE, _SPARE_SALTS = 160, 6
"""The tokens and the salts that doubtful starts may take. Mending may take as many salts again."""
_OTHER_VOICE = 0.5
_SLIP_BITS = 22
"""A writer hardly ever picks so surprising a token."""
_SMALLEST_MESSAGE = 15
_OUTDONE_BITS = 24
"""Draws from one voice are so much likelier in another at most once in 2**24 (Ville, 1939)."""
_DOUBTFUL_STARTS = 2
_FEWEST_TOKENS = 8
"""No whole message has fewer, since four in a row hold under 64 bits."""


@dataclass(frozen=True)
class _Way:
    offset: int
    voice: Voice
    doubt: float
    assured: bool
    """It is read whatever it costs, so an exact copy always opens."""
    has_opening: bool
    """Whether its story may have one."""


class Probe:
    def __init__(
        self, model: Model, predictor: Predictor, keys: KeyCache, cleaned: str, passage: Passage
    ) -> None:
        self._model, self._predictor, self._cleaned = model, predictor, cleaned
        self._keys = KeyTrials(keys, inf)
        self._search = Search(model, predictor, self._judge)
        own = list(dict.fromkeys(voice for holder in keys.holders for voice in holder.voices))
        doubts, assured = weigh_starts(cleaned, passage)
        self._ways: list[_Way] = []
        doubtful = 0
        for start, doubt in doubts.items():
            text = cleaned[start : start + 2 * REACH]
            if not may_be_story(VoiceContext.alphabet, text) or (
                doubt >= 2 and start not in assured
            ):
                continue
            is_clear = start in assured or doubt < 1
            doubtful += not is_clear
            if not is_clear and doubtful > _DOUBTFUL_STARTS:
                continue
            voices = [*own, *voices_for(model, CURRENT.straighten(text))]
            for rank, voice in enumerate(voices if is_clear else voices[: len(own) + 1]):
                other = _OTHER_VOICE if rank > len(own) else 0
                for offset in with_its_mark(cleaned, start):
                    marked = 0.3 * (start - offset)
                    self._ways.append(
                        _Way(offset, voice, doubt + other + marked, start in assured, is_clear)
                    )
        self._ways.sort(key=lambda way: way.offset + REACH * way.doubt)

    @property
    def _readings(self) -> list[Reading]:
        return [reading for one in self._search.transcripts for reading in one.readings]

    @property
    def cause(self) -> str:
        """Why nothing opened, as far as that shows. Empty if it seems to be the key."""
        for reading in self._readings:
            is_cut = not reading.extractor.holds(_SMALLEST_MESSAGE)
            if (
                reading.fits
                and reading.draft.profile.name == "default"
                and (is_cut or max(reading.draft.surprisals) > _SLIP_BITS)
            ):
                return "changed"
        return "" if any(reading.fits is not None for reading in self._readings) else "no story"

    def read(self) -> Job[Found | None]:
        """The story as it stands."""
        if found := (yield from self._read_as_usual()):
            return found
        spent, salts = 0, 0
        for way in self._ways:
            if not way.assured and (spent >= _ALLOWANCE or salts >= _SPARE_SALTS):
                continue
            before = self._predictor.spent, len(self._keys.salts)
            context = VoiceContext(self._model, way.voice)
            transcribe = partial(self._transcribe, context, NAMED.values(), way.has_opening)
            if found := (
                yield from self._search.read(
                    CURRENT, self._cleaned, way.offset, transcribe, 4 * way.doubt
                )
            ):
                return found
            if not way.assured:
                spent += self._predictor.spent - before[0]
                salts += len(self._keys.salts) - before[1]
        return None

    def _read_as_usual(self) -> Job[Found | None]:
        """Most texts have the default profile and no opening, which takes one table a token."""
        search = Search(self._model, self._predictor, self._keys.judge)
        for way in self._ways:
            if (way.offset, way.doubt) != (self._ways[0].offset, self._ways[0].doubt):
                break
            context = VoiceContext(self._model, way.voice)
            transcribe = partial(self._transcribe, context, [NAMED["default"]], False)
            if found := (yield from search.read(CURRENT, self._cleaned, way.offset, transcribe)):
                return found
        return None

    def mend(self) -> Job[Found | None]:
        self._keys.most = len(self._keys.salts) + _SPARE_SALTS
        return (yield from self._search.mend(lightly=not any(r.fits for r in self._readings)))

    def _judge(self, transcript: Transcript, reading: Reading) -> Job[Opened | None]:
        """A voice that the first one outdoes is not worth an Argon2id, or more tokens."""
        if reading.extractor.choices < _FEWEST_TOKENS:
            return None
        first = next((t for t in self._search.transcripts if t.line == transcript.line), None)
        if first and first is not transcript and first.readings and not reading.fits:
            pairs = zip(
                reading.draft.surprisals,
                first.readings[0].draft.surprisals[reading.lead :],
                strict=False,
            )
            if sum(own - rival for own, rival in pairs) >= _OUTDONE_BITS:
                reading.fits = False
                return None
        return (yield from self._keys.judge(transcript, reading))

    def _transcribe(
        self, context: VoiceContext, profiles: Collection[Profile], has_opening: bool, line: str
    ) -> Transcript:
        line = context.space + line.lstrip(" ")
        tokens, text = tokens_of(self._model, line), context.vocabulary.text
        leads = context.leads(tokens) if has_opening else [0]
        # A typo may have taken a letter.
        leads = [
            n for n in leads if size_of(text(tokens[n : n + SHORTEST_BYTES])) >= SHORTEST_BYTES - 1
        ]
        ways = [(profile, lead, LARGEST_MESSAGE) for lead in leads for profile in profiles]
        return Transcript.of(context, line, tokens, ways)
