"""People's messages, and equal sets of theirs and ours that differ in neither length nor layout."""

from collections.abc import Sequence
from pathlib import Path

from stega_core.errors import InvalidInput

OPENING_WORDS = 20

Sets = tuple[list[str], list[str]]


def read_messages(path: Path, count: int) -> list[str]:
    """A file has a message on each line. Repeats and short ones are left out."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    messages = {
        " ".join(words): None for line in lines if (words := line.split())[OPENING_WORDS - 1 :]
    }
    if len(messages) < count:
        raise InvalidInput(
            f"{path} has {len(messages)} messages of {OPENING_WORDS} words or more, "
            f"and the study needs {count}. Put one on each line."
        )
    return list(messages)


def openings(ours: Sequence[str], people: Sequence[str]) -> Sets:
    """The first words of each of ours that has enough, and of as many of the first messages."""
    long = [_cut(text, OPENING_WORDS) for text in ours if len(text.split()) >= OPENING_WORDS]
    return long, [_cut(message, OPENING_WORDS) for message in people[: len(long)]]


def matched(ours: Sequence[str], people: Sequence[str]) -> Sets:
    """Each of ours with the unused message of the nearest length. The longer one is cut to fit."""
    lengths, sets = (
        {message: len(message.split()) for message in people},
        (list[str](), list[str]()),
    )
    for text in ours:
        words = len(text.split())
        _, _, message = min(
            (abs(size - words), n, m) for n, (m, size) in enumerate(lengths.items())
        )
        words = min(words, lengths.pop(message))
        sets[0].append(_cut(text, words))
        sets[1].append(_cut(message, words))
    return sets


def _cut(text: str, words: int) -> str:
    return " ".join(text.split()[:words])
