"""The story formats that this release writes and reads."""

from stega_core import compression, envelope, keys
from stega_core.story import (
    alphabet,
    context,
    endings,
    paste,
    phrases,
    profiles,
    prompts,
    remarks,
    scripts,
)
from stega_core.story.format import Format, Manner
from stega_core.story.styles import STYLES

FORMAT_1 = Format(
    version=1,
    rules=context.Rules(context.begin, alphabet.ENGLISH),
    clean=paste.clean,
    straighten=paste.straighten,
    packing=compression.ENGLISH_ONLY,
    envelope=envelope.SIV,
    phrases=phrases.WORDS,
    continuation=lambda _: "Stay with the people and the place of its first sentence.",
    opening_sentences=1,
    salt_bytes=10,
    passphrase_bytes=keys.passphrase_bytes,
    manner=Manner(
        styles=("story",),
        takes_begin=False,
        premise=lambda rng, topic, style, begin, language: prompts.premise(rng, topic),
        suits=lambda prompt, style, language: True,
        patience=10,
        gives_up=lambda prompt, line, given, language: False,
        ending=endings.listed_ending,
        fewest_paragraphs=2,
    ),
)

FORMAT_2 = Format(
    version=2,
    rules=context.Rules(
        context.begin_answer, scripts.SCRIPTS, first_token=profiles.FIRST_TOKEN, bars_prompt=True
    ),
    clean=paste.clean_listed,
    straighten=paste.straighten_listed,
    packing=compression.BY_LANGUAGE,
    envelope=envelope.CTR_HMAC,
    phrases=phrases.LETTERS,
    continuation=context.continuation,
    opening_sentences=4,
    salt_bytes=8,
    passphrase_bytes=keys.fold_passphrase,
    manner=Manner(
        styles=STYLES,
        takes_begin=True,
        premise=prompts.styled_premise,
        suits=context.suits,
        patience=4,
        gives_up=remarks.has_remark,
        ending=endings.own_ending,
        fewest_paragraphs=1,
    ),
)

FORMATS = {form.version: form for form in (FORMAT_1, FORMAT_2)}
