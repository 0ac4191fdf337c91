"""Paragraphs. They are added after the coding, and carry no data."""

from itertools import pairwise

from stega_core.story.alphabet import Position, State, ends_sentence

_PARAGRAPH_WORDS = 55


def sentence_starts(words: list[str]) -> list[int]:
    """The index of each word that opens a sentence outside quotation marks, but the first."""
    starts, quoted = [], False
    for index, (word, following) in enumerate(pairwise(words), 1):
        quoted ^= word.count('"') % 2 == 1
        position = Position.STOP if word.rstrip('"').endswith((".", "!", "?")) else Position.WORD
        if ends_sentence(State(position, quoted), word) and following.lstrip('"')[:1].isupper():
            starts.append(index)
    return starts


def sentences(line: str) -> list[str]:
    words = line.split()
    return [" ".join(words[a:b]) for a, b in pairwise([0, *sentence_starts(words), len(words)])]


def paragraphs(line: str, unbroken: int = 0) -> str:
    """As even as the sentences allow. The first `unbroken` words stay together."""
    words = line.split(" ")
    starts = [start for start in sentence_starts(words) if start >= unbroken]
    count = round(len(words) / _PARAGRAPH_WORDS) if starts else 1
    ideal = [len(words) * n // count for n in range(1, count)]
    breaks = sorted({min(starts, key=lambda start: abs(start - place)) for place in ideal})
    return "\n\n".join(" ".join(words[a:b]) for a, b in pairwise([0, *breaks, len(words)]))
