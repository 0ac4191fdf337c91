"""Format 2: a chat model answers a request, from its likeliest tokens. See docs/format.md."""

from stega_core.formats.v2 import context
from stega_core.formats.v2.envelope import CTR_HMAC
from stega_core.packing import BY_LANGUAGE
from stega_core.story import alphabet, folding, phrases, profiles
from stega_core.story.format import Format

FORMAT = Format(
    version=2,
    feed=context.begin_answer,
    alphabet=alphabet.SCRIPTS,
    profiles=tuple(profiles.NAMED.values()),
    clean=folding.clean,
    straighten=folding.straighten,
    packing=BY_LANGUAGE,
    envelope=CTR_HMAC,
    phrases=phrases.LETTERS,
    continuation=context.continuation,
    opening_sentences=4,
    first_token=profiles.FIRST_TOKEN,
    bars_prompt=True,
)
