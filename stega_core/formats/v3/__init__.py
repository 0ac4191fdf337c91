"""Format 3: a model goes on in a voice, over its whole vocabulary. See docs/format.md."""

from stega_core.formats.v3.context import VoiceContext
from stega_core.formats.v3.envelope import SHORT_SIV
from stega_core.packing import unpack
from stega_core.story.format import Format

FORMAT = Format(3, VoiceContext.of_row, SHORT_SIV, unpack)
