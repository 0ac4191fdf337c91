"""Writes the stories of a secret whose reader has the master key and the rows."""

from dataclasses import dataclass, field, replace
from random import Random, SystemRandom

from stega_core.coders.embedding import Embedder
from stega_core.keys import SIV_KEY_BYTES, MasterKey
from stega_core.limits import FORMAT_VERSION
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import Meter, Progress, laid_out, packed_parts, write_parts
from stega_core.request import Request, request_for
from stega_core.revealing import read_back
from stega_core.rows import Row, phrase_digest
from stega_core.story.context import Context, Predictor
from stega_core.story.pen import Stuck
from stega_core.story.writer import Writer

_SALT_BYTES = 32


@dataclass(frozen=True)
class Story:
    text: str = field(repr=False)
    row: Row


@dataclass(frozen=True)
class Instalment:
    """One story of a secret whose stories are written at different times."""

    series: bytes
    index: int
    size: int
    """The bytes in each. Zeros fill the last."""


def hide(
    model: Model,
    key: MasterKey,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    style: str = "story",
    begin: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
    progress: Progress | None = None,
) -> list[Story]:
    """One story, or several if the secret is long. Each has been read back.

    Store the rows before sending the texts: without its row a story holds nothing.
    """
    request = request_for(secret, prompt, profile, style, begin, version, language)
    return write_stories(SystemRandom(), model, key, request, Meter(progress))


def hide_with(
    rng: Random,
    model: Model,
    key: MasterKey,
    secret: bytes | str,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
    *,
    style: str = "story",
    begin: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
) -> list[Story]:
    """For experiments that must repeat. A seeded `rng` makes the salts guessable."""
    request = request_for(secret, prompt, profile, style, begin, version, language)
    return write_stories(rng, model, key, request, Meter(progress))


def write_stories(
    rng: Random,
    model: Model,
    key: MasterKey,
    request: Request,
    meter: Meter,
    only: Instalment | None = None,
) -> list[Story]:
    form, profile, language = request.form, request.profile, request.language
    pieces = packed_parts(model, request, meter, only.size if only else None)
    series = only.series if only else rng.randbytes(16)

    def write(part: int) -> Job[Story]:
        own = request.begin_of(part)
        piece = pieces[part]
        start = form.manner.premise(rng, request.topic, request.style, own.coded, language)
        context, predictor = Context(model, form.rules, start.prompt), Predictor(meter.tick)
        writer = Writer(
            form, context, profile, context.encode(start.opening), rng, predictor, language
        )
        if own.coded:
            yield from writer.leave_word()
        opening = len(writer.line)
        row = Row(
            version=form.version,
            prompt=start.prompt,
            lead=len(writer.tokens),
            bit_length=8 * (len(piece) + form.envelope.tag_bytes),
            salt=rng.randbytes(_SALT_BYTES),
            profile=profile.name,
            fingerprint=model.fingerprint,
            key_id=key.id,
            digest=b"",
            spare_digest=b"",
            series=series,
            part=part + 1,
            parts=len(pieces),
        )
        story_key = key.derive("story", salt=row.salt, size=SIV_KEY_BYTES)
        embedder = Embedder(profile.coder, form.envelope.seal(story_key, piece, row.context()), rng)
        meter.watch(part, embedder)
        written = yield from writer.story(
            embedder, request.style, spare=len(pieces) > 1 and not only
        )
        text = laid_out(form, own, written.line)
        phrases = form.phrases.pair(written.line, opening)
        if not phrases or read_back(key, row, context, written) != piece:
            raise Stuck
        first, spare = (phrase_digest(key, form)(phrase) for phrase in phrases)
        return Story(text, replace(row, digest=first, spare_digest=spare))

    return write_parts(model, request, pieces, meter, write, only.index if only else None)
