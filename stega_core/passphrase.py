"""Stories that need no row and no master key: the reader has the text, a passphrase and the model.

The first sentence follows the writer's prompt and carries nothing. The rest follows a fixed prompt
and that sentence, and carries a salt and an envelope.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from random import Random, SystemRandom

from stega_core import errors
from stega_core.coders.embedding import Embedder
from stega_core.compression import unpack
from stega_core.format import Format
from stega_core.hashing import sha256
from stega_core.keys import passphrase_bytes, stretch
from stega_core.limits import MAX_STORY_CHARS, check_request, check_text, clean_prompt, secret_bytes
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.parts import Meter, Progress, attempt, check_unpacking, packed_parts, persist
from stega_core.story.candidates import Draft
from stega_core.story.profiles import BASELINES, PROFILES, Profile
from stega_core.story.prompts import Premise, premise
from stega_core.story.reader import Reading, read, tokens_at
from stega_core.story.vocabulary import vocabulary_of
from stega_core.story.writer import Writer, Written
from stega_core.versions import FORMAT_1

_TRIED = PROFILES | BASELINES
"""Nothing names the profile, so the reader tries each of these."""

_SALT_BYTES = 10
_CHECK_BYTES = 4
_HEADER_BYTES = _CHECK_BYTES + 2
_WHOLE, _PART = b"stega-bot 1 whole", b"stega-bot 1 part"


@dataclass(frozen=True, repr=False)
class _Part:
    check: bytes
    """The start of the whole packed secret's hash, which keeps two secrets' parts apart."""
    number: int
    count: int
    piece: bytes


def hide_with_passphrase(
    model: Model,
    passphrase: str,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
) -> list[str]:
    """One story, or several if the secret is long. Each has been read back."""
    return hide_with(SystemRandom(), model, passphrase, secret, prompt, profile, progress)


def check_profile(profile: str) -> None:
    if profile not in _TRIED:
        raise errors.UnknownProfile(f"With a passphrase, use one of {', '.join(_TRIED)}.")


def hide_with(
    rng: Random,
    model: Model,
    passphrase: str,
    secret: bytes | str,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
) -> list[str]:
    """For experiments that must repeat. A seeded `rng` makes the salts guessable."""
    check_request(secret, prompt=prompt, profile=profile)
    secret = secret_bytes(secret)
    check_profile(profile)
    form = FORMAT_1
    opener, prompt = _Opener(model, form, passphrase), prompt and clean_prompt(prompt)
    settings, meter = _TRIED[profile], Meter(progress)
    pieces = packed_parts(model, form, secret, settings, meter)
    check = _check(pieces)
    checks = [check_unpacking(model, pieces, secret, meter)]

    def body(part: int, sentence: str) -> Job[Written | None]:
        salt = rng.randbytes(_SALT_BYTES)
        plain, context = pieces[part], _WHOLE
        if len(pieces) > 1:
            plain, context = check + bytes([part + 1, len(pieces)]) + plain, _PART
        sealed = form.envelope.seal(opener.key(salt + sentence.encode()), plain, context)
        embedder = Embedder(settings.coder, salt + sealed, rng)
        start = Premise(form.continuation, sentence)
        writer = Writer(model, form, settings, start, rng, meter.watching(part, embedder))
        return attempt(writer.story(embedder))

    def write_all(parts: list[int]) -> Iterable[str | None]:
        openings = (
            Writer(model, form, settings, premise(rng, prompt), rng, meter.tick) for _ in parts
        )
        sentences = model.engine.run(attempt(writer.first_sentence()) for writer in openings)
        # Argon2id runs here, where it holds up no other call's passes.
        bodies = {p: body(p, s) for p, s in zip(parts, sentences, strict=True) if s}
        results = model.engine.run([*checks, *bodies.values()])[len(checks) :]
        checks.clear()
        written = dict(zip(bodies, results, strict=True))
        for part in parts:
            meter.tick()
            story = written.get(part)
            found = opener.open(form.fold(story.text), 0, [settings]) if story else None
            yield story.text if story and found and found[0].piece == pieces[part] else None

    stories = persist(len(pieces), write_all)
    meter.finish()
    return stories


def reveal_with_passphrase(
    model: Model, passphrase: str, text: str, *, progress: Progress | None = None
) -> bytes:
    """The exact secret in `text`, which has all its stories and starts with one of them."""
    check_text(text)
    parts = set(_Opener(model, FORMAT_1, passphrase, progress).open_all(FORMAT_1.fold(text)))
    if not parts:
        raise errors.WrongPassphrase
    first = min(parts, key=lambda part: part.number)
    pieces = {part.number: part.piece for part in parts}
    if len(pieces) < len(parts) or len({(part.check, part.count) for part in parts}) > 1:
        raise errors.SeveralSecrets
    if missing := set(range(1, first.count + 1)) - set(pieces):
        raise errors.MissingParts(missing, first.count)
    ordered = [pieces[number] for number in sorted(pieces)]
    if _check(ordered) != first.check:
        raise errors.SeveralSecrets
    return model.engine.run([unpack(model, b"".join(ordered), Meter(progress).tick)])[0]


def _check(pieces: list[bytes]) -> bytes:
    return sha256(*pieces)[:_CHECK_BYTES]


class _Opener:
    def __init__(
        self, model: Model, form: Format, passphrase: str, progress: Progress | None = None
    ) -> None:
        self._meter = Meter(progress)
        self._model, self._form = model, form
        self._profiles = list(_TRIED.values())
        self.key = cache(partial(stretch, passphrase_bytes(passphrase)))

    def open_all(self, line: str) -> Iterator[_Part]:
        """The stories that follow one another from the start of `line`."""
        starts = [0]
        while starts:
            found = self.open(line, starts.pop(0), self._profiles)
            if found:
                part, end = found
                yield part
                starts = self._starts_after(line, end)

    def open(self, line: str, start: int, profiles: list[Profile]) -> tuple[_Part, int] | None:
        """The part in the story at `start`, and the offset where its payload ends."""
        model, form, tokens = self._model, self._form, tokens_at(self._model, line, start)
        draft = Draft(vocabulary_of(model, form.alphabet), profiles[0])
        for token in tokens:
            if draft.complete or not draft.extend([token]):
                break
        if not draft.complete:
            return None
        lead, overhead = len(draft.tokens), _SALT_BYTES + form.envelope.tag_bytes
        largest = [overhead + _HEADER_BYTES + profile.part_bytes for profile in profiles]
        pairs = zip(profiles, largest, strict=True)
        readings = [Reading(model, form, profile, draft.tokens, size) for profile, size in pairs]
        model.engine.run(
            [self._meter.watched(read(model, form, form.continuation, tokens, lead, readings))]
        )
        for reading, limit in zip(readings, largest, strict=True):
            for size in range(overhead + 8, limit + 1):
                for message in reading.extractor.messages(size):
                    if part := self._unseal(message, draft.text):
                        self._profiles = [reading.draft.profile]  # One secret has one profile.
                        used = tokens[: lead + reading.extractor.choices_for(size)]
                        return part, start + len(draft.vocabulary.text(used))
        return None

    def _unseal(self, message: bytes, sentence: str) -> _Part | None:
        key, sealed = self.key(message[:_SALT_BYTES] + sentence.encode()), message[_SALT_BYTES:]
        if plain := self._form.envelope.unseal(key, [sealed], _WHOLE):
            return _Part(_check([plain]), 1, 1, plain)
        if plain := self._form.envelope.unseal(key, [sealed], _PART):
            number, count = plain[_CHECK_BYTES:_HEADER_BYTES]
            return _Part(plain[:_CHECK_BYTES], number, count, plain[_HEADER_BYTES:])
        return None

    @staticmethod
    def _starts_after(line: str, end: int) -> list[int]:
        """Where the next story may start: a few sentences on, most likely two."""
        words = line[end : end + MAX_STORY_CHARS].split(" ")
        offsets = list(accumulate((len(word) + 1 for word in words), initial=end))[1:-1]
        starts = [
            offset + (line[offset] == '"')  # A story may be in quotation marks of its own.
            for offset in offsets
            if line[offset - 4 : offset].rstrip('" ').endswith((".", "!", "?"))
            and line[offset : offset + 2].lstrip('"')[:1].isupper()
        ]
        return starts[1:2] + starts[:1] + starts[2:12]
