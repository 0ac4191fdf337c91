"""The one way to write: `hide_for`, and the short forms of it for each kind of key."""

from dataclasses import dataclass, field, replace
from random import Random, SystemRandom
from typing import Any

from stega_core.coders.embedding import Embedder
from stega_core.errors import WritingFailed
from stega_core.formats.v3.context import VoiceContext, voices_for
from stega_core.formats.v3.topics import any_topic
from stega_core.formats.v3.writer import Writer
from stega_core.keys import Recipient, StoryStart
from stega_core.keys.address_book.cards import Card, Identity
from stega_core.keys.contact import ContactRecipient
from stega_core.keys.master import MasterKey, RowRecipient
from stega_core.keys.passphrase import Passphrase
from stega_core.limits import MAX_STORY_CHARS, file_name, secret_bytes
from stega_core.model import Model
from stega_core.model.engine import Job, aside
from stega_core.packing import Contents, pack, unpack
from stega_core.story import folding, layout
from stega_core.story.context import Predictor
from stega_core.story.languages import LANGUAGES
from stega_core.story.options import Options
from stega_core.story.parts import LONG_BYTES, Part, split
from stega_core.story.progress import Meter, Progress
from stega_core.story.reader import tokens_of
from stega_core.story.row import Row
from stega_core.story.tables import Stuck
from stega_core.story.voices import VOICES

ATTEMPTS = 40
_CHOOSY_ATTEMPTS = 12
"""After these a message may claim a fact, since a long one can hardly avoid it."""
_LONG_SECRET = 256
"""In bytes. The engine lets other calls go before the packing of a longer one."""
_SERIES_BYTES, _NOISE_BYTES = 16, 32
_FEWEST_WITH_ROW = 8
"""In bytes. Fewer would make a story of one sentence, which shows that its secret is short."""


@dataclass(frozen=True)
class Story:
    text: str = field(repr=False)
    row: Row


@dataclass(frozen=True)
class Instalment:
    """One story of a secret whose stories are written at different times."""

    series: bytes
    number: int
    size: int
    """The bytes in each. Zeros fill the last."""


def hide_for(
    model: Model,
    recipient: Recipient,
    secret: bytes | str,
    options: Options | None = None,
    *,
    name: str | None = None,
    progress: Progress | None = None,
    only: Instalment | None = None,
    rng: Random | None = None,
) -> list[str]:
    """One story, or several if the secret is long. A file's `name` is packed with it.

    A seeded `rng` is for experiments that must repeat. It makes the salts guessable.
    """
    secret, options, rng = secret_bytes(secret), options or Options(), rng or SystemRandom()
    recipient.check(options)
    style = options.style or ("story" if recipient.has_rows else "message")
    voice = recipient.voice or VOICES[options.spoken.code, style]
    LANGUAGES[voice.language].check(model)
    contents = Contents(secret, recipient.sender or None, file_name(name) if name else None)
    meter = Meter(progress)
    meter.tick()
    [packed] = model.engine.run(
        [pack(model, contents, meter.tick)], long=len(secret) > _LONG_SECRET
    )
    if only:
        packed += bytes(-len(packed) % only.size)
        parts = [split(packed, only.size, only.series)[only.number - 1]]
    else:
        series = None
        if recipient.has_rows:
            series, packed = rng.randbytes(_SERIES_BYTES), packed.ljust(_FEWEST_WITH_ROW, b"\0")
        parts = split(packed, options.settings.part_bytes, series)
    meter.parts = len(parts)

    def check_unpacking() -> Job[str]:
        """It runs beside the writing, in the same passes."""
        if (yield from unpack(model, packed, meter.tick)) != contents:
            raise WritingFailed(cause="packing")
        return ""

    def write(part: Part, rng: Random) -> Job[str]:
        # Several stories with the same first words would stand out.
        own = options if part.number == 1 else replace(options, begin=None)
        for attempt in range(ATTEMPTS):
            try:
                writer = yield from start(own, rng, choosy=attempt < _CHOOSY_ATTEMPTS)
                return (yield from finish(writer, own, part, rng))
            except Stuck:
                continue
        raise WritingFailed

    def start(own: Options, rng: Random, choosy: bool) -> Job[Writer]:
        """Writes the words that carry nothing. With no row to hold a topic, a sentence sets it."""
        topic = own.topic if any(map(str.isalnum, own.topic or "")) else None
        if recipient.has_rows and not (topic or own.opening):
            topic = any_topic(voice, rng)
        context, predictor = VoiceContext(model, voice, topic), Predictor(meter.tick)
        writer = Writer(context, own.settings, own.opening, rng, predictor, choosy)
        yield from writer.leave_word()
        if not recipient.has_rows and (topic or own.opening):
            yield from writer.first_sentence(topic or "")
            writer.switch_to(VoiceContext(model, voice))
        return writer

    def finish(writer: Writer, own: Options, part: Part, rng: Random) -> Job[str]:
        context, draft = writer.context, writer.draft
        settled = StoryStart(context, own.settings, draft.text, len(draft.tokens), part)
        noise = rng.randbytes(_NOISE_BYTES)
        message = yield from aside(lambda: recipient.seal(settled, noise))
        embedder = Embedder(own.settings.coder, message, rng)
        meter.watch(part.number, embedder)
        yield from writer.body(embedder)
        carrying = list(writer.draft.tokens)
        yield from writer.end()
        line = writer.draft.text
        # The same tokens give the same tables, so it is enough that a reader finds those.
        tokens = tokens_of(model, context.space + line)
        is_found = recipient.has_rows or (
            settled.lead in context.leads(tokens)
            and (recipient.voice or voice in voices_for(model, line))
        )
        if not (
            is_found and tokens[: len(carrying)] == carrying and recipient.accepts(settled, line)
        ):
            raise Stuck
        return _laid_out(own, line)

    # Parts take their turns in any order, so each needs a seeded generator of its own.
    is_shared = isinstance(rng, SystemRandom) or len(parts) == 1
    jobs = [write(part, rng if is_shared else Random(rng.getrandbits(128))) for part in parts]
    long = sum(len(part.piece) for part in parts) > LONG_BYTES
    _, *texts = model.engine.run([check_unpacking(), *jobs], long=long)
    meter.finish()
    return texts


def _laid_out(options: Options, line: str) -> str:
    """A story as it is shown, which must fold back to `line`."""
    shown = options.typed + line[len(options.opening) :]
    text = layout.paragraphs(shown, len(options.typed.split()))
    if len(text) > MAX_STORY_CHARS or not folding.fold(text).endswith(line):
        raise Stuck
    return text


def check_request(secret: bytes | str, **options: Any) -> None:
    """Raises what `hide` would for these arguments, with no model to check the language against."""
    secret_bytes(secret)
    Options(**options)


def hide(
    model: Model,
    key: MasterKey,
    secret: bytes | str,
    *,
    progress: Progress | None = None,
    rng: Random | None = None,
    **options: Any,
) -> list[Story]:
    """Store the rows before sending the texts: without its row a story holds nothing."""
    recipient = RowRecipient(key)
    texts = hide_for(model, recipient, secret, Options(**options), progress=progress, rng=rng)
    return [Story(text, recipient.rows[number]) for number, text in enumerate(texts, 1)]


def hide_with_passphrase(
    model: Model,
    passphrase: str,
    secret: bytes | str,
    *,
    name: str | None = None,
    progress: Progress | None = None,
    rng: Random | None = None,
    **options: Any,
) -> list[str]:
    recipient = Passphrase(passphrase)
    return hide_for(
        model, recipient, secret, Options(**options), name=name, progress=progress, rng=rng
    )


def hide_for_contact(
    model: Model,
    identity: Identity,
    card: Card,
    secret: bytes | str,
    *,
    name: str | None = None,
    progress: Progress | None = None,
    rng: Random | None = None,
    **options: Any,
) -> list[str]:
    """Its reader needs `model`: see `card.model`."""
    recipient = ContactRecipient(identity, card)
    return hide_for(
        model, recipient, secret, Options(**options), name=name, progress=progress, rng=rng
    )
