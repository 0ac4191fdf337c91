"""Guesses that need only the tokenizer: where lines were broken, and how an opening was spelled."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase, ascii_uppercase

from stega_core.model import Model
from stega_core.story.folding import BREAK, GAP

_LONGEST_WORD = 24
_MOST_WORDS = 6
_SAMPLE = 600
"""The characters of a line whose letters stand for its alphabet."""
_SMALL_SLIP = 8
"""Bits in favour of a guess that changes only a space or a capital."""


def rarity(model: Model, text: str) -> float:
    """Roughly the text's bits with no context: BPE numbers its tokens from the commonest."""
    return sum(3 + math.log2(max(token, 256)) for token in model.encode(text))


def unbroken(model: Model, straighten: Callable[[str], str], cleaned: str) -> list[str]:
    """The lines that a cleaned text may have been, likeliest first.

    Its line breaks may all be spaces, all cut words, all be hyphenation, or be some of each.
    """
    if BREAK not in cleaned and GAP not in cleaned:
        return [straighten(cleaned)]
    wholes = (cleaned, cleaned.replace(BREAK, ""), cleaned.replace(f"-{BREAK}", ""))
    best, *others = sorted(dict.fromkeys(map(straighten, wholes)), key=partial(rarity, model))
    return list(dict.fromkeys([best, straighten(_each_break(model, cleaned)), *others]))


def _each_break(model: Model, cleaned: str) -> str:
    text, *lines = re.split(f"[{BREAK}{GAP}]", cleaned)
    for line in lines:
        left, right = text[-_LONGEST_WORD:].split(" ")[-1], line[:_LONGEST_WORD].split(" ")[0]
        joints = [f"{left} ", left, left.removesuffix("-")]
        joint = min(joints, key=lambda joint: rarity(model, f" {joint}{right}"))
        text = text[: len(text) - len(left)] + joint + line
    return text


def respellings(model: Model, line: str, opening: int) -> Iterator[tuple[float, str]]:
    """The line with one slip undone in its first `opening` characters, and the bits that saves."""
    words = list(re.finditer(r" ?[^ ]+", line[: opening + _LONGEST_WORD]))
    words = [word for word in words if word.start() < opening]
    pieces = {word: len(model.encode(word[0].rstrip(",.!?"))) for word in words}
    odd = sorted(words, key=lambda word: -pieces[word])[:_MOST_WORDS]
    for word in words:
        following = re.match(r" [^ ]{1,24}|", line[word.end() : word.end() + 32])
        after = following[0] if following else ""
        guesses = {word[0] + after[1:], (_other_case(word[0]) if word.start() else word[0]) + after}
        if word in odd and pieces[word] > 1 and len(word[0]) <= _LONGEST_WORD:
            guesses |= {guess + after for guess in _slips(word[0])}
            guesses |= {word[0][:-1] + " " + word[0][-1] + after[1:]}
        guesses |= {word[0] + after[1:2] + " " + after[2:]} if after[2:] else set()
        before = rarity(model, word[0] + after)
        for guess in sorted(guesses):
            if (gain := before - rarity(model, guess)) > 0:
                same = guess.replace(" ", "").lower() == (word[0] + after).replace(" ", "").lower()
                yield (
                    gain + _SMALL_SLIP * same,
                    line[: word.start()] + guess + line[word.end() + len(after) :],
                )


def first_letters(model: Model, line: str) -> Iterator[str]:
    """The line after each first character that a selection may have missed, likeliest first."""
    word = line[:_LONGEST_WORD].split(" ")[0]
    if word[:1].isascii() and not word[:1].islower():
        return
    letters = {char.upper() for char in line[:_SAMPLE] if char.isalpha()}
    heads = sorted({*ascii_uppercase, "A ", "I ", *letters})
    words = [_other_case(word), *(head + word for head in heads)]
    for guess in sorted(words, key=lambda guess: rarity(model, guess) + rarity(model, f" {guess}")):
        if guess != word:
            yield guess + line[len(word) :]


def _other_case(word: str) -> str:
    space = word.startswith(" ")
    return word[:space] + word[space : space + 1].swapcase() + word[space + 1 :]


def _slips(word: str) -> Iterator[str]:
    for at in range(word.startswith(" "), len(word) + 1):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[:1].swapcase() + tail[1:])
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in f" {ascii_lowercase}" if at else ascii_uppercase:
            yield from (head + letter + tail, head + letter + tail[1:])
