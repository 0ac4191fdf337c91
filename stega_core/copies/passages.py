"""The places in a paste that are worth a model's time: a story is longer than most chat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from stega_core.copies.starts import CLOCK, Start, starts
from stega_core.story.alphabet import Alphabet
from stega_core.story.folding import BREAK, GAP, composed

STOP = re.compile(r"\.(?![0-9])|[!?。！？\u0589\u061f\u06d4\u0964\u1362]")
REACH = 300
"""How far into a passage its story may start."""
SHORTEST_BYTES, _SAMPLED_BYTES = 100, 160
"""Not counting spaces. No profile fits the smallest message into fewer than the first."""
_HEADER_CHARS = 60
_TAIL = 200
"""A story seldom goes on for more characters than these after its payload."""
_NARROWEST, _RAGGED = 16, 0.6
"""A wrapped line has this many characters, and this share of the longest line's."""
_LINE = re.compile(f"[^{BREAK}{GAP}]+")
_HEADER = re.compile(rf".{{0,40}}{CLOCK}|\S{{1,24}}( \S+)?(: |：)")
_TIME_ALONE = re.compile(f"{CLOCK}.{{0,6}}$")
_ENDED = re.compile(rf'({STOP.pattern})[")」』）]* ?$')


@dataclass(frozen=True)
class Passage:
    starts: list[Start]
    """Where one story may start, in order."""
    preamble: bool = False
    """Whether it is short, and before another: more likely chatter than a first paragraph."""
    leading: bool = False
    """Whether it has the text's first word."""

    @property
    def offset(self) -> int:
        return self.starts[0].offset


def passages(cleaned: str) -> list[Passage]:
    """One for each long or wrapped line, and one for whatever comes before the first of those."""
    lines, found = list(_LINE.finditer(cleaned)), list[Passage]()
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        begin, end = line.start(), min(line.end(), line.start() + REACH)
        if _is_enough(line[0]):
            found.append(Passage(list(starts(cleaned, begin, end))))
        elif _is_wrapped(cleaned[begin : begin + REACH]):
            # From the last line's end, which tells a new message from a wrapped sentence.
            first = [s for s in starts(cleaned, max(begin - 8, 0), end) if s.offset >= begin]
            if any(not start.doubt for start in first) and not _TIME_ALONE.search(line[0]):
                found.append(Passage(first))
        elif following and _is_paragraph(line[0], following[0]):
            found.append(Passage(list(starts(cleaned, begin, end)), preamble=True))
    found = [passage for passage in found if passage.starts]
    found = [*_head(cleaned, found[0].offset if found else len(cleaned)), *found]
    opening = next(starts(cleaned, 0, len(cleaned)), None)
    return [replace(p, leading=True) if p.starts[0] == opening else p for p in found]


def _head(cleaned: str, end: int) -> Iterator[Passage]:
    """A text that is one story is read however its lines are laid out."""
    found, line = list(starts(cleaned, 0, min(end, 3 * REACH))), _LINE.match(cleaned, end)
    if roomy := [s for s in found if _is_enough(cleaned[s.offset : min(end, s.offset + REACH)])]:
        yield Passage(roomy)
    elif found and (_ENDED.search(cleaned[:end].rstrip()) or not (line and _is_enough(line[0]))):
        yield Passage(found, preamble=True)


def weigh_starts(cleaned: str, passage: Passage) -> tuple[dict[int, float], set[int]]:
    """The doubt of each start, and those that are read whatever it costs."""
    doubts = {start.offset: _doubt(cleaned, passage, start) for start in passage.starts}
    likeliest = min(doubts, key=lambda offset: offset + REACH * doubts[offset])
    clear = [
        s.offset
        for s in passage.starts
        if not s.doubt and s.offset < passage.offset + _HEADER_CHARS
    ]
    assured = {likeliest, *clear[-1:]}
    return doubts, assured | {passage.offset} if passage.leading else assured


def _doubt(cleaned: str, passage: Passage, start: Start) -> float:
    """A header reads as the start of the story's first sentence, which has a clear start in it."""
    stop = STOP.search(cleaned, start.offset, start.offset + REACH)
    end = stop.start() if stop else start.offset + SHORTEST_BYTES
    clear = (other.offset for other in passage.starts if not other.doubt)
    return start.doubt + (0.8 if any(start.offset < offset < end for offset in clear) else 0)


def run_on(cleaned: str, begin: int, end: int) -> Iterator[Passage]:
    """Where the next story may start, if it is on the line in which one ended at about `end`."""
    if (line := _LINE.match(cleaned, end)) and len(line[0].encode()) > _TAIL:
        later = list(starts(cleaned, begin, min(line.end(), end + 2 * REACH)))[1:]
        yield from (Passage([start]) for start in later if start.doubt < 2)


def ends_soon(cleaned: str, end: int) -> bool:
    """Whether no more than a story's last words lie between `end` and the next message."""
    rest = cleaned[end : end + _TAIL]
    return len(rest) < _TAIL or any(map(_HEADER.match, _LINE.findall(rest)[1:]))


def may_be_story(alphabet: Alphabet, cleaned: str) -> bool:
    """Whether there is enough of it, with at most a typo outside the alphabet."""
    data = "".join(composed(cleaned).split()).encode()[:SHORTEST_BYTES]
    foreign = sum(alphabet.outline(char) is None for char in data.decode(errors="ignore"))
    return len(data) >= SHORTEST_BYTES and foreign <= 1


def _is_enough(text: str) -> bool:
    return len(text.encode()) >= SHORTEST_BYTES


def _is_paragraph(line: str, following: str) -> bool:
    return bool(_ENDED.search(line[-8:])) and _is_enough(following) and not _HEADER.match(following)


def _is_wrapped(text: str) -> bool:
    """Whether most of its first lines end inside a sentence, at about the same width."""
    lines = _LINE.findall(text[:_SAMPLED_BYTES])
    cut = [len(line) for line in lines[:-1] if not _ENDED.search(line)]
    return (
        2 * len(cut) >= max(len(lines) - 1, 1)
        and min(cut) >= max(_NARROWEST, _RAGGED * max(map(len, lines[1:])))
        and not any(map(_HEADER.match, lines[1:]))
        and bool(STOP.search(text))
    )
