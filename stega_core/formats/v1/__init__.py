"""Format 1, which is only read: English stories in AES-SIV. See docs/format-1.md."""

from collections.abc import Sequence
from functools import partial

from stega_core.formats.v1 import folding
from stega_core.formats.v1.alphabet import ENGLISH
from stega_core.formats.v2.packing import unpack
from stega_core.formats.v2.tables import RankedDraft
from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.story.alphabet import Position
from stega_core.story.context import Context
from stega_core.story.envelope import Envelope, seal, unseal
from stega_core.story.format import Format
from stega_core.story.profiles import Profile

CONTINUATION = "Stay with the people and the place of its first sentence."
"""The prompt of a story with no row."""


class PremiseContext(Context):
    version = 1
    alphabet = ENGLISH

    def __init__(self, model: Model, prompt: str) -> None:
        super().__init__(model, prompt)
        fixed = (*model.template.before, *model.encode("Write a gentle story in simple words."))
        self.feed = Feed([*model.encode(f" {prompt}"), *model.template.after], prefix=fixed)

    def draft(self, profile: Profile, opening: Sequence[int]) -> RankedDraft | None:
        draft = RankedDraft(self.vocabulary, profile, Position.SPACE)
        return draft if draft.extend(opening) else None


FORMAT = Format(
    version=1,
    context=PremiseContext,
    envelope=Envelope(16, seal, unseal),
    unpack=partial(unpack, [0, 255, 256]),
    clean=folding.clean,
    straighten=folding.straighten,
    phrases=folding.WORDS,
)
