"""The named ways to trade a story's length against how well it reads."""

import re
from dataclasses import dataclass, replace

from stega_core.coders import Arithmetic, Coder, Filtered
from stega_core.coders.trees import FixedLength, VariableLength
from stega_core.errors import UnknownProfile


@dataclass(frozen=True)
class Profile:
    name: str
    summary: str
    part_bytes: int
    """The most of a packed secret that one story takes, so that it fits one message."""
    warmth: float | None
    """Added to a voice's temperature. None is Yang and Ling's table of eight."""
    coder: Coder = Arithmetic()  # noqa: RUF009
    temperature: float = 0.8
    """Of that table."""


_PAPER = Profile("paper", "only the likeliest words", 48, None)

PROFILES = {
    profile.name: profile
    for profile in (
        Profile("default", "reads well", 96, 0),
        _PAPER,
        Profile("compact", "shorter, and odder", 160, 0.125),
    )
}

BASELINES = {
    name: replace(_PAPER, name=name, summary=summary, coder=coder)
    for name, summary, coder in (
        ("flc", "fixed-length coding: detectable", FixedLength()),
        ("vlc", "variable-length coding: detectable", VariableLength()),
    )
}
"""The other two coders of Yang and Ling."""

NAMED = PROFILES | {"calm": Profile("calm", "longer, and plainer", 96, -0.125)} | BASELINES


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
