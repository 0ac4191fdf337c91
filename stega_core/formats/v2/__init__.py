"""Format 2, which is only read: a chat model's answer to a request. See docs/format-2.md."""

from functools import partial

from stega_core.formats.v2.context import AnswerContext
from stega_core.formats.v2.envelope import CTR_HMAC
from stega_core.formats.v2.packing import unpack
from stega_core.story.format import Format

FORMAT = Format(2, AnswerContext, CTR_HMAC, partial(unpack, [0, *range(237, 256, 2), 256]))
