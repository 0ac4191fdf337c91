"""Format 1, which is only read: English stories in AES-SIV. See docs/format-1.md."""

from stega_core.formats.v1 import alphabet, folding
from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.packing import CONTEXTS, Packing
from stega_core.story.envelope import Envelope, seal, unseal
from stega_core.story.format import Format
from stega_core.story.profiles import BASELINES, PROFILES


def _feed(model: Model, prompt: str) -> Feed:
    fixed = (*model.template.before, *model.encode("Write a gentle story in simple words."))
    return Feed([*model.encode(f" {prompt}"), *model.template.after], prefix=fixed)


FORMAT = Format(
    version=1,
    feed=_feed,
    alphabet=alphabet.ENGLISH,
    profiles=(*PROFILES.values(), *BASELINES.values()),
    clean=folding.clean,
    straighten=folding.straighten,
    packing=Packing([CONTEXTS["en"]], [0, 255, 256]),
    envelope=Envelope(16, seal, unseal),
    phrases=folding.WORDS,
    continuation=lambda _: "Stay with the people and the place of its first sentence.",
    opening_sentences=1,
)
