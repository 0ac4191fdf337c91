"""Longer sentences with a wide vocabulary, from WordNet's examples of usage.

Requests and learners' sentences have few rare words, so alone they teach that any is a name.
"""

import random
import re
from pathlib import Path

from stega_lab.names import names, synthesis
from stega_lab.names.clips import Clip

_FIRST = 100_000  # A clip's number seeds its noise, and the other synthetic clips start at 0.
_NAMED = 0.5
_PRONOUN = re.compile(r"\b(he|she|him|his)\b")


def examples(wordnet: Path) -> list[str]:
    """Those of 8 to 20 words with no name. WordNet may give the first word a capital."""
    text = "".join(path.read_text() for path in sorted(wordnet.glob("data.*")))
    opened = r"[a-z]+|The|He|She|His|Her|They|We|I|It|This"
    found = re.findall(rf'; "((?:{opened})(?:,? (?:[a-z]+|I)){{7,19}})\.?"', text)
    return sorted({line[0].lower() + line[1:] for line in found})


def prose_clips(wordnet: Path, count: int) -> list[Clip]:
    """Each has two sentences, in which a name may take a pronoun's place. All are trained on."""
    lines = examples(wordnet)
    random.Random(0).shuffle(lines)
    clips = []
    for index in range(count):
        rng, split = random.Random(_FIRST + index), ("train", "dev")[index % 2]
        voices = synthesis.VOICES[split]
        voice = rng.choices(list(voices), list(voices.values()))[0]
        said = " ".join(_named(line, split, rng) for line in lines[2 * index : 2 * index + 2])
        clips.append(Clip(str(_FIRST + index), "prose", voice, said))
    return clips


def _named(line: str, split: str, rng: random.Random) -> str:
    def name(pronoun: re.Match[str]) -> str:
        ending = "'s" if pronoun[0] == "his" else ""
        return f"[{names.draw('person', split, rng)}{ending}]"

    line = _PRONOUN.sub(name, line, count=1) if rng.random() < _NAMED else line
    return f"{line[0].upper()}{line[1:]}."
