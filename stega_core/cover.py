"""Stories that carry nothing. Each is a real hide, so no second way of writing can drift."""

from random import SystemRandom

from stega_core.hiding import hide
from stega_core.keys import MasterKey
from stega_core.limits import FORMAT_VERSION
from stega_core.model import Model
from stega_core.parts import Progress

_LOG_SIZE, _SPREAD = 2.55, 0.3
"""Everyday secrets' packed sizes are about log-normal, around 13 bytes."""
_SIZES = range(3, 49)


def cover_story(
    model: Model,
    *,
    prompt: str | None = None,
    style: str = "story",
    profile: str = "default",
    version: int = FORMAT_VERSION,
    progress: Progress | None = None,
) -> str:
    """The text of a decoy: random bytes, hidden under a key that is then forgotten."""
    rng = SystemRandom()
    size = min(max(round(rng.lognormvariate(_LOG_SIZE, _SPREAD)), _SIZES[0]), _SIZES[-1])
    noise = b"\xff" + rng.randbytes(size - 3)  # No text has this byte, so packing adds two.
    [story] = hide(
        model,
        MasterKey.generate(),
        noise,
        prompt=prompt,
        style=style,
        profile=profile,
        version=version,
        progress=progress,
    )
    return story.text
