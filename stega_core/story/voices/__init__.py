"""Voices: what the model sees before a text of format 3, and how its choices are weighed.

Each is one file, LANGUAGE-STYLE.json. A released one never changes, since it decides bits.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files

from stega_core.story.styles import STYLES


@dataclass(frozen=True, eq=False)
class Voice:
    """Its integers are added to logits, in eighths."""

    language: str
    style: str
    examples: str = field(repr=False)
    topic: str = field(repr=False)
    """The line that follows them if there is a topic, which goes in the place of `{topic}`."""
    cue: str
    """What comes just before the text."""
    usual: str = field(repr=False)
    """Ranges of bytes. A token with any other is made unlikely."""
    first_temperature: float
    stages: Sequence[tuple[int, float, float | None]]
    """From so many words on: a temperature, and the bits a word that it is steered to."""
    knee: float | None = None
    """A logit's distance from the best counts twice beyond this."""
    capitals: int = 0
    """For a capital inside a sentence. Names are most of what a text would invent."""
    avoid: Sequence[str] = field(default=(), repr=False)
    avoid_after: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    first: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The logits of the likely first tokens, in the place of the model's."""
    bias: Mapping[str, int] = field(default_factory=dict, repr=False)


def _loaded(name: str) -> Voice:
    language, style = name.removesuffix(".json").split("-")
    return Voice(language, style, **json.loads((files(__name__) / name).read_bytes()))


_ALL = [_loaded(file.name) for file in files(__name__).iterdir() if file.name.endswith(".json")]
VOICES = {(voice.language, voice.style): voice for voice in _ALL}


def voices_of(language: str) -> list[Voice]:
    """The likeliest for a story with no row comes first."""
    styles = sorted(STYLES, key=lambda style: style != "message")
    return [VOICES[language, style] for style in styles]


def voice_from(lines: Sequence[str], language: str) -> Voice:
    """A language's message voice, with other examples. They take the place of its word counts."""
    voice, examples = VOICES[language, "message"], "".join(f"- {line}\n" for line in lines)
    usual = " ".join([voice.usual, *(f"{byte:02X}" for byte in sorted(set(examples.encode())))])
    return replace(voice, examples=examples, usual=usual, first={}, bias={})
