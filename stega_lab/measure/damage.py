"""What people and their apps do to a copy."""

import re
import string
from collections.abc import Callable
from random import Random

Damage = Callable[[Random, str], str]


def typo(rng: Random, text: str) -> str:
    """One character, anywhere, is changed, lost, added or swapped with the next."""
    while True:
        at, letter = rng.randrange(len(text)), rng.choice(string.ascii_lowercase)
        head, char, rest = text[:at], text[at], text[at + 1 :]
        copy = head + rng.choice(
            [letter + rest, rest, letter + char + rest, rest[:1] + char + rest[1:]]
        )
        if copy.split() != text.split():
            return copy


def broken(text: str, width: int) -> str:
    """Lines cut at `width` characters, wherever that falls."""
    lines = text.split("\n")
    return "\n".join(
        line[at : at + width] for line in lines for at in range(0, len(line) or 1, width)
    )


def trimmed(text: str, width: int) -> str:
    """The same, by a program that also drops the spaces at the ends of lines."""
    return "\n".join(line.strip() for line in broken(text, width).split("\n"))


def _at_random(pattern: str, change: Callable[[str], str]) -> Damage:
    def damage(rng: Random, text: str) -> str:
        found = rng.choice(list(re.finditer(pattern, text)))
        return text[: found.start()] + change(found[0]) + text[found.end() :]

    return damage


SLIPS: dict[str, Damage] = {
    "typo": typo,
    "lost space": _at_random(" ", lambda _: ""),
    "added space": _at_random("[a-z](?=[a-z])", lambda letter: f"{letter} "),
    "changed capital": _at_random(r"\b[A-Za-z]", str.swapcase),
    "hyphenated word": _at_random("[a-z]{2}(?=[a-z]{2})", lambda letters: f"{letters}-\n"),
}
BREAKS: dict[str, Damage] = {
    "lines cut at 40": lambda _, text: broken(text, 40),
    "lines cut at 80": lambda _, text: broken(text, 80),
    "lines cut at 40 and trimmed": lambda _, text: trimmed(text, 40),
}


def anything(rng: Random, text: str) -> str:
    """A slip, several, broken lines, or harm past mending."""
    at = rng.randrange(len(text))
    noise = rng.choice(["", " ", " the ", ".", '"', "\0", "\ud800", "é", "字", "🙂", "\n"])
    match rng.randrange(6):
        case 0:
            return text[:at] + noise + text[at + rng.choice([0, 1, 5, 40, 4000]) :]
        case 1:
            return typo(rng, typo(rng, typo(rng, text)))
        case 2:
            return typo(rng, trimmed(text, rng.randint(20, 90)))
        case _:
            return rng.choice(list(SLIPS.values()))(rng, text)
