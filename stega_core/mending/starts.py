"""Where a story may start in a paste: after a name and time, a line of chatter, or markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stega_core.story.paste import BREAK, GAP

_WORD = re.compile(r"(?P<stamp>[0-9]+(?:[.:/-][0-9]+)+)|[^\W_]+")
_RUNNING_TEXT = " .!?,;'\"-:/()$%&—–。！？，、"
_STOPS = '.!?"。！？'


@dataclass(frozen=True)
class Start:
    offset: int
    doubt: int
    """0 where a text, line or header ends, 1 where a sentence does, and 2 at any other capital."""


def starts(cleaned: str, begin: int, end: int) -> Iterator[Start]:
    """Each at a letter or a digit, in order."""
    last = begin
    for found in _WORD.finditer(cleaned, begin, end):
        between, first = cleaned[last : found.start()], found[0][0]
        before, last = cleaned[max(last - 2, 0) : last], found.end()
        wrapped = between in (BREAK, GAP) or between.strip(BREAK + GAP) in (",", "-")
        set_off = between.strip(_RUNNING_TEXT) or between.startswith((": ", "："))
        if found["stamp"] and before and not set(between) & {BREAK, GAP}:
            continue  # A header's date or time.
        if not before or (set_off and not (wrapped and first.islower())):
            yield Start(found.start(), 0)
        elif not between or (first.islower() and not wrapped):
            continue
        elif set(between) & set(_STOPS) or before[-1].isdigit() or before in ("AM", "PM"):
            yield Start(found.start(), 1)
        else:
            yield Start(found.start(), 2)


def with_its_mark(cleaned: str, offset: int) -> list[int]:
    """A user's own first words may open a quotation or a bracket."""
    return [offset, offset - 1] if offset and cleaned[offset - 1] in '"(' else [offset]
