"""Writes the stories of a secret whose reader has the master key and the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random, SystemRandom

from stega_core.coders.embedding import Embedder
from stega_core.keys import SIV_KEY_BYTES, MasterKey
from stega_core.limits import FORMAT_VERSION, check_request, clean_prompt, secret_bytes
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import (
    LONG_SECRET,
    Meter,
    Progress,
    attempt,
    check_unpacking,
    packed_parts,
    persist,
)
from stega_core.revealing import open_part
from stega_core.rows import DIGEST_WORDS, Row, phrase_digests
from stega_core.story.prompts import premise
from stega_core.story.writer import Stuck, Writer
from stega_core.versions import FORMATS

_SALT_BYTES = 32


@dataclass(frozen=True)
class Story:
    text: str = field(repr=False)
    row: Row


def hide(
    model: Model,
    key: MasterKey,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
) -> list[Story]:
    """One story, or several if the secret is long. Each has been read back.

    Store the rows before sending the texts: without its row a story holds nothing.
    """
    return hide_with(SystemRandom(), model, key, secret, prompt, profile, progress)


def hide_with(
    rng: Random,
    model: Model,
    key: MasterKey,
    secret: bytes | str,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
) -> list[Story]:
    """For experiments that must repeat. A seeded `rng` makes the salts guessable."""
    check_request(secret, prompt=prompt, profile=profile)
    secret = secret_bytes(secret)
    form, prompt = FORMATS[FORMAT_VERSION], prompt and clean_prompt(prompt)
    settings, meter = form.profile_named(profile), Meter(progress)
    pieces = packed_parts(model, form, secret, settings, meter)
    series = rng.randbytes(16)
    checks = [check_unpacking(model, pieces, secret, meter)]

    def write(part: int) -> Job[Story]:
        piece, start = pieces[part], premise(rng, prompt)
        row = Row(
            version=form.version,
            prompt=start.prompt,
            lead=len(model.encode(start.opening)),
            bit_length=8 * (len(piece) + form.envelope.tag_bytes),
            salt=rng.randbytes(_SALT_BYTES),
            profile=profile,
            fingerprint=model.fingerprint,
            key_id=key.id,
            digest=b"",
            spare_digest=b"",
            series=series,
            part=part + 1,
            parts=len(pieces),
        )
        story_key = key.derive("story", salt=row.salt, size=SIV_KEY_BYTES)
        embedder = Embedder(
            settings.coder, form.envelope.seal(story_key, piece, row.context()), rng
        )
        writer = Writer(model, form, settings, start, rng, meter.watching(part, embedder))
        written = yield from writer.story(embedder)
        line, length = form.fold(written.text), written.lead + written.chosen
        phrases = [digest for _, digest in phrase_digests(key, line)]
        if (
            len(phrases) <= DIGEST_WORDS
            or (yield from open_part(model, key, row, line, 0, length)) != piece
        ):
            raise Stuck
        return Story(
            written.text, replace(row, digest=phrases[0], spare_digest=phrases[DIGEST_WORDS])
        )

    def write_all(parts: list[int]) -> Iterable[Story | None]:
        jobs: list[Job[Story | None]] = [*checks, *(attempt(write(part)) for part in parts)]
        checks.clear()
        return model.engine.run(jobs, long=len(secret) > LONG_SECRET)[-len(parts) :]

    stories = persist(len(pieces), write_all)
    meter.finish()
    return stories
