"""Where a story may start in a paste: after a name and time, a line of chatter, or markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stega_core.story import characters
from stega_core.story.folding import BREAK, GAP

CLOCK = r"\d[:.：]\d\d(?!\d)"
"""The middle of a time of day, in any script's digits."""

_LETTER = characters.pattern(f"{characters.LETTERS} {characters.UNSPACED_LETTERS}")
_WORD = re.compile(
    rf"(?P<stamp>\d+(?:[.:：/-]\d+)+(?: ?(?i:[ap]\.?m)\b\.?)?)|(?:[^\W_]|[{_LETTER}])+"
)
_STOPS = '.!?"。！？\u0589\u061f\u06d4\u0964\u1362'
_RUNNING_TEXT = _STOPS + " ,;'-:/()$%&—–，、；\u060c\u061b¿¡£€《》「」『』（）"


@dataclass(frozen=True)
class Start:
    offset: int
    doubt: int
    """0 where a text, line or header ends, 1 where a sentence does, and 2 at any other capital."""


def starts(cleaned: str, begin: int, end: int) -> Iterator[Start]:
    """Each at a letter or a digit, in order."""
    last, timed = begin, False
    for found in _WORD.finditer(cleaned, begin, end):
        between, first = cleaned[last : found.start()], found[0][0]
        opens, after_time = last == begin, timed
        last, timed = found.end(), bool(re.search(CLOCK, found["stamp"] or ""))
        wrapped = between in (BREAK, GAP) or between.strip(BREAK + GAP) in (",", "-")
        set_off = between.strip(_RUNNING_TEXT) or ": " in between
        if found["stamp"] and not opens and not set(between) & {BREAK, GAP}:
            continue  # A header's date or time.
        small = first.islower()
        if opens or (set_off and not (wrapped and small)) or (after_time and not small):
            yield Start(found.start(), 0)
        elif after_time:
            yield Start(found.start(), 1)
        elif not between or (small and not wrapped):
            continue
        elif set(between) & set(_STOPS) or cleaned[found.start() - len(between) - 1].isdigit():
            yield Start(found.start(), 1)
        else:
            yield Start(found.start(), 2)


def with_its_mark(cleaned: str, offset: int) -> list[int]:
    """A user's own first words may open a quotation or a bracket."""
    return [offset, offset - 1] if offset and cleaned[offset - 1] in '"(' else [offset]
