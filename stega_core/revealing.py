"""Reads the stories in a text, given the master key and their rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from stega_core import errors
from stega_core.compression import unpack
from stega_core.keys import SIV_KEY_BYTES, MasterKey
from stega_core.limits import check_text
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import Meter, Progress
from stega_core.rows import Match, Row, matches
from stega_core.story.paste import fold
from stega_core.story.reader import Reading, read, tokens_at
from stega_core.versions import FORMATS

_COPIES = 3
"""A text may quote one story many times. Only this many copies are tried."""

Outcome = bytes | errors.RevealError


@dataclass(frozen=True)
class Revealed:
    secret: bytes = field(repr=False)
    series: bytes
    """Of the rows that held it."""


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
    line, rows, keyring = fold(text), list(rows), {key.id: key for key in keys}
    found = [match for match in matches(keys, line, rows) if match.row.key_id in keyring]
    if not found:
        foreign = rows and not any(row.key_id in keyring for row in rows)
        raise errors.WrongKey if foreign else errors.NoStory
    found.sort(key=lambda match: not match.starts)  # A sure match explains a failure best.
    meter = Meter(progress)
    jobs = (meter.watched(_open_match(model, keyring[m.row.key_id], m, line)) for m in found)
    series, packed = _join([match.row for match in found], model.engine.run(jobs))
    return Revealed(model.engine.run([unpack(model, packed, meter.tick)])[0], series)


def open_part(
    model: Model, key: MasterKey, row: Row, line: str, start: int, length: int | None = None
) -> Job[Outcome]:
    """The piece of a packed secret in the story at `start`, or why there is none.

    A writer knows the `length` in tokens up to its payload's end, and so is spared the ending.
    """
    form = FORMATS[row.version]
    tokens, size = tokens_at(model, line, start)[:length], row.bit_length // 8
    reading = Reading(model, form, form.profile_named(row.profile), tokens[: row.lead], size)
    yield from read(model, form, row.prompt, tokens, row.lead, [reading])
    story_key = key.derive("story", salt=row.salt, size=SIV_KEY_BYTES)
    piece = form.envelope.unseal(story_key, reading.extractor.messages(size), row.context())
    if piece is not None:
        return piece
    # A cut may fall inside a word, which then tokenises differently.
    unread = line[start + len(reading.draft.text) :]
    return errors.StoryChanged() if " " in unread.strip() else errors.StoryCutShort()


def _open_match(model: Model, key: MasterKey, match: Match, line: str) -> Job[Outcome]:
    if match.row.version not in FORMATS:
        return errors.NewerFormat()
    if match.row.fingerprint != model.fingerprint:
        return errors.WrongModel()
    outcome: Outcome = errors.StoryChanged(cause="beginning")
    for start in match.starts[:_COPIES]:
        outcome = yield from open_part(model, key, match.row, line, start)
        if isinstance(outcome, bytes):
            break
    return outcome


def _join(rows: list[Row], outcomes: list[Outcome]) -> tuple[bytes, bytes]:
    """The series and the packed secret that the opened parts make up."""
    results = list(zip(rows, outcomes, strict=True))
    opened = {row: piece for row, piece in results if isinstance(piece, bytes)}
    if len({row.series for row in opened}) > 1:
        raise errors.SeveralSecrets
    first = next(iter(opened), rows[0])
    for row, outcome in results:
        if row.series == first.series and isinstance(outcome, errors.RevealError):
            raise type(outcome)(**outcome.parameters, part=row.part, parts=row.parts)
    pieces = {row.part: piece for row, piece in opened.items()}
    if missing := set(range(1, first.parts + 1)) - set(pieces):
        raise errors.MissingParts(missing, first.parts)
    return first.series, b"".join(pieces[part] for part in sorted(pieces))
