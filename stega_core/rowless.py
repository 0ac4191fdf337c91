"""Stories that need no row: the reader has the text, the model and a source of keys.

The opening follows the writer's prompt and carries nothing. The rest follows a fixed prompt and
that opening, and carries a salt and an envelope. A passphrase is a source of keys, and so is an
address book.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from stega_core import errors
from stega_core.coders.embedding import Embedder
from stega_core.hashing import sha256
from stega_core.limits import MAX_BEGIN_CHARS
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import Meter, laid_out, packed_parts, write_parts
from stega_core.request import Request
from stega_core.story.candidates import Draft
from stega_core.story.context import Context, Predictor
from stega_core.story.format import Format
from stega_core.story.pen import Stuck
from stega_core.story.profiles import NAMED, Profile
from stega_core.story.reader import Reading, Transcript, tokens_of
from stega_core.story.vocabulary import vocabulary_of
from stega_core.story.writer import Writer

TRIED = NAMED
"""Nothing names the profile, so the reader tries each of these."""

_CHOOSY_ATTEMPTS = 6
"""After these, any opening will do, even one that leads to another style."""

_CHECK_BYTES = 4
_HEADER_BYTES = _CHECK_BYTES + 2


class KeySource(Protocol):
    def keys(self, form: Format, salt: bytes, opening: bytes) -> Job[Mapping[int, bytes]]:
        """The keys that a story may have, each under a number that says whose it is."""


class KeyMaker(KeySource, Protocol):
    def fresh(self, form: Format, noise: bytes, opening: bytes) -> Job[tuple[bytes, bytes]]:
        """A new story's salt and key, from as many random bytes as a salt has."""


@dataclass(frozen=True, repr=False)
class Part:
    check: bytes
    """The start of the whole packed secret's hash, which keeps two secrets' parts apart."""
    number: int
    count: int
    piece: bytes
    key: int
    """Which of the source's keys opened it."""
    version: int
    salt: bytes


def check_of(pieces: Sequence[bytes]) -> bytes:
    return sha256(*pieces)[:_CHECK_BYTES]


def check_profile(profile: str) -> None:
    if profile not in TRIED:
        raise errors.UnknownProfile(
            f"With a passphrase or a contact, use one of {', '.join(TRIED)}."
        )


def _label(form: Format, whole: bool) -> bytes:
    return f"stega-bot {form.version} {'whole' if whole else 'part'}".encode()


def _opened(
    model: Model, form: Format, tokens: Sequence[int], most: int
) -> tuple[Context, list[int]]:
    """The body's context, and the tokens of the first sentence, the first two, and so on."""
    draft, ends = Draft(vocabulary_of(model, form.rules.alphabet), TRIED["default"]), list[int]()
    for token in tokens:
        if len(ends) == most or not draft.extend([token]):
            break
        if draft.complete:
            ends.append(len(draft.tokens))
            if len(draft.text) >= MAX_BEGIN_CHARS:
                break
    first = draft.vocabulary.text(tokens[: min(ends, default=0)])
    return Context(model, form.rules, form.continuation(first)), ends


def transcribe(
    model: Model,
    form: Format,
    profiles: Sequence[Profile],
    sentences: range,
    line: str,
) -> Transcript:
    """Readings under each profile, after each number of opening `sentences`."""
    tokens = tokens_of(model, line)
    context, ends = _opened(model, form, tokens, sentences[-1])
    overhead = form.salt_bytes + form.envelope.tag_bytes + _HEADER_BYTES
    ways = [
        (p, lead, overhead + p.part_bytes)
        for lead in ends[sentences[0] - 1 :]
        for p in profiles
        if p.since <= form.version
    ]
    return Transcript.of(context, line, tokens, ways)


def unseal(form: Format, source: KeySource, reading: Reading) -> Job[tuple[Part, int] | None]:
    """The part that a reading holds, and its message's size: with no header, each is tried."""
    opening = reading.draft.vocabulary.data(reading.draft.tokens[: reading.lead])
    cut = form.salt_bytes
    smallest = cut + form.envelope.tag_bytes + form.packing.size(1)
    for size in range(smallest, reading.size + 1):
        if not (messages := list(reading.extractor.messages(size))):
            break
        for salt in dict.fromkeys(message[:cut] for message in messages):
            sealed = [message[cut:] for message in messages if message.startswith(salt)]
            for index, key in (yield from source.keys(form, salt, opening)).items():
                if plain := form.envelope.unseal(key, sealed, _label(form, whole=True)):
                    return Part(check_of([plain]), 1, 1, plain, index, form.version, salt), size
                if plain := form.envelope.unseal(key, sealed, _label(form, whole=False)):
                    check, piece = plain[:_CHECK_BYTES], plain[_HEADER_BYTES:]
                    if piece:
                        number, count = plain[_CHECK_BYTES:_HEADER_BYTES]
                        return Part(check, number, count, piece, index, form.version, salt), size
    return None


def hide(rng: Random, model: Model, source: KeyMaker, request: Request, meter: Meter) -> list[str]:
    form, profile, language = request.form, request.profile, request.language
    pieces = packed_parts(model, request, meter)
    check, whole = check_of(pieces), len(pieces) == 1
    attempts = Counter[int]()

    def write(part: int) -> Job[str]:
        attempts[part] += 1
        own, predictor = request.begin_of(part), Predictor(meter.tick)
        start = form.manner.premise(rng, request.topic, request.style, own.coded, language)
        context = Context(model, form.rules, start.prompt)
        opener = Writer(
            form, context, profile, context.encode(start.opening), rng, predictor, language
        )
        if own.coded:
            yield from opener.leave_word()
        yield from opener.first_sentence()
        opening = model.encode(opener.line)
        context, ends = _opened(model, form, opening, form.opening_sentences)
        fits = (
            own.coded
            or attempts[part] > _CHOOSY_ATTEMPTS
            or form.manner.suits(context.prompt, request.style, language)
        )
        if len(opening) not in ends or not fits:
            raise Stuck

        noise = rng.randbytes(form.salt_bytes)
        plain = pieces[part] if whole else check + bytes([part + 1, len(pieces)]) + pieces[part]
        salt, key = yield from source.fresh(form, noise, opener.line.encode())
        embedder = Embedder(
            profile.coder, salt + form.envelope.seal(key, plain, _label(form, whole)), rng
        )
        meter.watch(part, embedder)
        writer = Writer(form, context, profile, opening, rng, predictor, language)
        written = yield from writer.story(embedder, request.style, spare=not whole)
        text = laid_out(form, own, written.line)

        sentences = range(len(ends), len(ends) + 1)
        transcript = transcribe(model, form, [profile], sentences, written.line)
        reading = transcript.retrace(context, written)
        opened = (yield from unseal(form, source, reading)) if reading else None
        if not opened or opened[0].piece != pieces[part]:
            raise Stuck
        return text

    return write_parts(model, request, pieces, meter, write)
