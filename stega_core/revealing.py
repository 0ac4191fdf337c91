"""Reads the stories in a text, given the master key and their rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from stega_core import errors
from stega_core.keys import SIV_KEY_BYTES, MasterKey
from stega_core.limits import MAX_BEGIN_CHARS, check_text
from stega_core.mending.search import END, Found, Search
from stega_core.mending.starts import starts, with_its_mark
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import Meter, Progress, unpacked
from stega_core.rows import Match, Row, matches, phrase_digest
from stega_core.story.context import Context, Predictor
from stega_core.story.profiles import profile_named
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.writer import Written
from stega_core.versions import FORMATS

_DOUBTFUL_SECRETS = 4
"""The most that are read when no story matches both of its digests."""
_MENDED_SECRETS = 2

Outcome = Found[bytes] | errors.RevealError


@dataclass(frozen=True)
class Revealed:
    secret: bytes = field(repr=False)
    series: bytes
    """Of the rows that held it. Empty if there were none."""
    mended: bool = False
    """Whether the copy was damaged. The secret is exact all the same."""


def reveal(
    model: Model,
    keys: Sequence[MasterKey],
    text: str,
    rows: Iterable[Row],
    *,
    progress: Progress | None = None,
) -> Revealed:
    """The exact secret in `text`, or a RevealError. Rows of other stories are passed over."""
    check_text(text)
    rows, keyring, meter = list(rows), {key.id: key for key in keys}, Meter(progress)
    found = [m for m in matches(keys, text, rows, meter.tick) if m.row.key_id in keyring]
    if not found:
        foreign = rows and not any(row.key_id in keyring for row in rows)
        raise errors.WrongKey if foreign else errors.NoStory
    found.sort(
        key=lambda match: (not match.starts, not match.sure)
    )  # These explain a failure best.
    # Stories that start alike share a digest, but hardly both.
    secrets = list(dict.fromkeys(match.row.series for match in found if match.sure))
    secrets = secrets or list(dict.fromkeys(m.row.series for m in found))[:_DOUBTFUL_SECRETS]
    found = [match for match in found if match.row.series in secrets]
    meter.parts = len(found)
    jobs = (
        _open(model, keyring[m.row.key_id], m, m.row.series in secrets[:_MENDED_SECRETS], meter)
        for m in found
    )
    outcomes = model.engine.run(jobs, long=len(found) > 2)
    series, pieces = _join([match.row for match in found], outcomes)
    form = next(match.form for match in found if match.row.series == series)
    secret = unpacked(model, form, b"".join(piece.value for piece in pieces), meter)
    meter.finish()
    return Revealed(secret, series, any(piece.mended for piece in pieces))


def transcribe(model: Model, row: Row, line: str) -> Transcript:
    context = Context(model, FORMATS[row.version].rules, row.prompt)
    way = profile_named(row.profile), row.lead, row.bit_length // 8
    line = context.space + line.lstrip(" ")
    return Transcript.of(context, line, tokens_of(model, line), [way])


def read_back(key: MasterKey, row: Row, context: Context, written: Written) -> bytes | None:
    reading = transcribe(context.model, row, written.line).retrace(context, written)
    return _unseal(key, row, reading) if reading else None


def _unseal(key: MasterKey, row: Row, reading: Reading) -> bytes | None:
    story_key = key.derive("story", salt=row.salt, size=SIV_KEY_BYTES)
    messages = reading.extractor.messages(reading.size)
    return FORMATS[row.version].envelope.unseal(story_key, messages, row.context())


def _open(model: Model, key: MasterKey, match: Match, mend: bool, meter: Meter) -> Job[Outcome]:
    """The piece of a packed secret in one story, or why there is none."""
    row = match.row
    if row.version not in FORMATS:
        return errors.NewerFormat()
    if row.fingerprint != model.fingerprint:
        return errors.WrongModel()

    def judge(_: Transcript, reading: Reading) -> Job[tuple[bytes, int] | None]:
        yield from ()
        piece = _unseal(key, row, reading)
        return None if piece is None else (piece, reading.size)

    def may_open(line: str) -> bool:
        phrase = next(match.form.phrases.of(line[: 2 * MAX_BEGIN_CHARS]), None)
        return bool(phrase and digest(phrase[2]) == row.digest)

    digest = phrase_digest(key, match.form)
    search, found = Search(model, Predictor(meter.tick), judge, may_open), None
    places = match.starts or _guessed_starts(model, match)
    if row.lead and match.form.manner.takes_begin:
        places = [at for place in places for at in with_its_mark(match.cleaned, place)]
    for rank, place in enumerate(places):
        found = found or (
            yield from search.read(
                match.form, match.cleaned, place, partial(transcribe, model, row), 2 * rank
            )
        )
    if mend and not found:
        found = yield from search.mend()
    meter.reach(row.part)
    if found:
        return found
    if not match.starts:
        return errors.StoryChanged(cause="beginning")
    # A cut may fall inside a word, which then tokenises differently.
    first = search.transcripts[0]
    unread = first.line.lstrip(" ")[len(first.readings[0].draft.text) if first.readings else 0 :]
    changed = " " in unread.removesuffix(END).strip()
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


def _join(rows: list[Row], outcomes: list[Outcome]) -> tuple[bytes, list[Found[bytes]]]:
    """The series, and the opened parts of its packed secret in order."""
    results = list(zip(rows, outcomes, strict=True))
    opened = {row: piece for row, piece in results if isinstance(piece, Found)}
    if len({row.series for row in opened}) > 1:
        raise errors.SeveralSecrets
    first = next(iter(opened), rows[0])
    pieces = {row.part: piece for row, piece in opened.items()}
    for row, outcome in results:
        if row.series == first.series and isinstance(outcome, errors.RevealError):
            raise type(outcome)(**outcome.parameters, part=row.part, parts=row.parts)
    if missing := set(range(1, first.parts + 1)) - set(pieces):
        raise errors.MissingParts(missing, first.parts)
    return first.series, [pieces[part] for part in sorted(pieces)]
