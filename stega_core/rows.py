"""What is stored about a story, and how a text finds it without the store knowing any text."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import islice, product
from math import inf
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from stega_core.errors import InvalidRow
from stega_core.keys import MasterKey
from stega_core.limits import MAX_STORY_CHARS, check_text
from stega_core.story.format import Format
from stega_core.story.paste import composed
from stega_core.story.phrases import Phrase
from stega_core.story.prompts import topic_of
from stega_core.versions import FORMATS

_DIGEST_BYTES = 16
_COPIES, _TRIED_COPIES = 32, 3
"""A text may quote one story many times. Only so many copies are noted, and so many read."""


@dataclass(frozen=True)
class Row:
    """With the story and the master key it gives the secret. Alone it gives nothing."""

    version: int
    prompt: str = field(repr=False)
    lead: int
    """The tokens of the opening words, which carry nothing."""
    bit_length: int
    salt: bytes = field(repr=False)
    """Erasing it leaves the story unreadable, even with the master key."""
    profile: str
    fingerprint: str
    key_id: str
    digest: bytes
    """Of the story's first phrase."""
    spare_digest: bytes
    """Of a later one, which finds a story whose beginning is changed."""
    series: bytes
    """Shared by the stories of one secret."""
    part: int
    """From 1."""
    parts: int

    @property
    def topic(self) -> str:
        """What the story is about, in words fit to show its author."""
        return topic_of(self.prompt)

    def context(self) -> bytes:
        """The associated data of the story's envelope."""
        bound = [self.version, self.prompt, self.lead, self.bit_length, self.profile]
        bound += [self.fingerprint, self.series.hex(), self.part, self.parts]
        return json.dumps(bound, separators=(",", ":")).encode()

    def to_json(self) -> str:
        """One object, with the fields' names as its keys and their bytes in hexadecimal."""
        return json.dumps(asdict(self), default=bytes.hex)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Row":
        """Reads what `to_json` wrote."""
        kinds = {field.name: field.type for field in fields(cls)}
        try:
            values: dict[str, Any] = {
                name: bytes.fromhex(value) if kinds[name] is bytes else value
                for name, value in json.loads(text).items()
            }
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise InvalidRow from None
        if {name: type(value) for name, value in values.items()} != kinds:
            raise InvalidRow
        return cls(**values)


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


def phrase_digest(key: MasterKey, form: Format) -> Callable[[bytes], bytes]:
    keyed = HMAC(key.derive(form.phrases.purpose), SHA256())

    def digest(phrase: bytes) -> bytes:
        mac = keyed.copy()
        mac.update(phrase)
        return mac.finalize()[:_DIGEST_BYTES]

    return digest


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
        keyed = [phrase_digest(key, form) for key in keys]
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
    for form, copy in product(FORMATS.values(), dict.fromkeys([text, composed(text)])):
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
    keyed = [phrase_digest(key, form) for key in keys]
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
            starts = sorted(gaps, key=lambda at: gaps[at] > MAX_STORY_CHARS // 8)[:_TRIED_COPIES]
            yield Match(row, form, cleaned, starts, (near, end), bool(firsts and spares))


def locate(keys: Sequence[MasterKey], text: str, rows: Iterable[Row]) -> list[Row]:
    """The rows whose stories seem to be in the text. It needs no model."""
    check_text(text)
    return [match.row for match in matches(keys, text, rows)]
