"""The named ways to trade a story's length against how well it reads."""

import re
from dataclasses import dataclass, replace

from stega_core.coders import Arithmetic, Coder, Filtered
from stega_core.coders.trees import FixedLength, VariableLength
from stega_core.errors import UnknownProfile

_GAIN = 1 / 96
_SWING = 0.375


@dataclass(frozen=True)
class Profile:
    name: str
    summary: str
    top_k: int
    temperature: float
    part_bytes: int
    """The most of a packed secret that one story takes, so that it fits one message."""
    floor: int | None = None
    """A candidate this many times less likely than the first is dropped."""
    bits_per_word: float | None = None
    """The rate that the temperature is steered to."""
    coder: Coder = Arithmetic()  # noqa: RUF009

    def temperature_after(self, words: float, bits: float) -> float:
        """Warmer while the story lags behind its rate, and cooler while it is ahead.

        This breaks ruts, and calms a story that starts to wander. It also ties length to
        information in every story, so that stopping after so many bits doesn't mark a carrier.
        """
        if self.bits_per_word is None:
            return self.temperature
        lag = (self.bits_per_word * words - bits) * _GAIN
        return self.temperature + min(max(lag, -_SWING), _SWING)


_PAPER = Profile("paper", "the smoothest, and twice as long", 8, 0.8, part_bytes=48)

PROFILES = {
    profile.name: profile
    for profile in (
        Profile("default", "reads well", 64, 1.05, 160, floor=32, bits_per_word=3.125),
        _PAPER,
        Profile("compact", "shorter, and odder", 256, 1.2, 224, floor=64, bits_per_word=4.125),
    )
}

OTHER_LANGUAGES = Profile("calm", "slower", 32, 0.8, 96, floor=16, bits_per_word=2.25)
"""What `default` becomes outside English, where a small model errs more."""

FIRST_TOKEN = Profile("first token", "", 64, 1.625, 0, floor=32)
"""Format 2's table for a story's first token, under every profile. At its usual temperature a
model opens most stories with one of a few phrases."""

BASELINES = {
    name: replace(_PAPER, name=name, summary=summary, coder=coder)
    for name, summary, coder in (
        ("flc", "fixed-length coding: detectable", FixedLength()),
        ("vlc", "variable-length coding: detectable", VariableLength()),
    )
}
"""The other two coders of Yang and Ling."""

NAMED = PROFILES | {OTHER_LANGUAGES.name: OTHER_LANGUAGES} | BASELINES


def profile_named(name: str) -> Profile:
    """Besides the listed names, `flc:T` and `vlc:T` filter at a divergence of T bits."""
    if profile := NAMED.get(name):
        return profile
    match = re.fullmatch(r"([fv]lc):([0-9](?:\.[0-9]{1,4})?)", name)
    if not match or not float(match[2]):
        raise UnknownProfile(
            f"There is no such profile. Use {', '.join(NAMED)}, "
            "or flc or vlc with a threshold above 0, as in vlc:1.5."
        )
    plain = BASELINES[match[1]]
    return replace(plain, name=name, coder=Filtered(plain.coder, float(match[2])))
