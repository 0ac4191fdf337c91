"""The story formats that this release writes and reads."""

from stega_core import compression, envelope
from stega_core.format import Format
from stega_core.story import alphabet, context, paste, profiles

FORMAT_1 = Format(
    version=1,
    context=context.begin,
    continuation="Stay with the people and the place of its first sentence.",
    alphabet=alphabet.ENGLISH,
    fold=paste.fold,
    profile_named=profiles.profile_named,
    padded_size=compression.padded_size,
    envelope=envelope.SIV,
)

FORMATS = {form.version: form for form in (FORMAT_1,)}
