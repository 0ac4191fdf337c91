"""Stories that carry nothing, and carriers that are just like them. Each is a real hide."""

from collections.abc import Sequence
from random import SystemRandom

from stega_core.hiding import Instalment, Story, hide, write_stories
from stega_core.keys import MasterKey
from stega_core.limits import FORMAT_VERSION
from stega_core.model import Model
from stega_core.parts import Meter, Progress
from stega_core.request import request_for
from stega_core.rows import Row
from stega_core.versions import FORMATS

_LOG_SIZE, _SPREAD = 2.25, 0.3
"""Everyday secrets' packed sizes are about log-normal, around 9 or 10 bytes."""
_SIZES = range(3, 49)
_PART_BYTES = 24
"""Every carrier and every decoy holds just this much, so that length says nothing of a secret."""


def cover_story(
    model: Model,
    *,
    prompt: str | None = None,
    style: str = "story",
    profile: str = "default",
    version: int = FORMAT_VERSION,
    language: str = "en",
    progress: Progress | None = None,
) -> str:
    """A text like one from `hide`: random bytes, hidden under a key that is then forgotten."""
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
        language=language,
        progress=progress,
    )
    return story.text


def carriers_for(rows: Sequence[Row]) -> int:
    """How many carriers it takes for the secret that `hide` gave these rows."""
    size = sum(row.bit_length // 8 - FORMATS[row.version].envelope.tag_bytes for row in rows)
    return -(-size // _PART_BYTES)


def carrier(
    model: Model,
    key: MasterKey,
    secret: bytes,
    series: bytes,
    part: int,
    *,
    prompt: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
    progress: Progress | None = None,
) -> Story:
    """One part of a secret, counted from 1, in a story that is sized and styled as a `decoy` is.

    Give each part the same 16 random bytes as `series`. Its row says how many there are.
    """
    request = request_for(secret, prompt, "default", "story", None, version, language)
    only = Instalment(series, part - 1, _PART_BYTES)
    return write_stories(SystemRandom(), model, key, request, Meter(progress), only)[0]


def decoy(
    model: Model,
    *,
    prompt: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
    progress: Progress | None = None,
) -> str:
    """The text of a `carrier` whose key is forgotten."""
    key, series = MasterKey.generate(), SystemRandom().randbytes(16)
    return carrier(
        model,
        key,
        b"\xff",
        series,
        1,
        prompt=prompt,
        version=version,
        language=language,
        progress=progress,
    ).text
