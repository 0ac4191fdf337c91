"""The one way to read: `reveal_with`, and the short forms of it for each kind of key."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import TypeVar, cast

from stega_core import errors
from stega_core.copies.matching import RowFinder
from stega_core.copies.scanning import Scan
from stega_core.copies.search import Found
from stega_core.errors import RevealError
from stega_core.keys import KeyHolder
from stega_core.keys.address_book import AddressBook
from stega_core.keys.contact import ContactHolder, Correspondent
from stega_core.keys.master import MasterKey, RowHolder
from stega_core.keys.passphrase import Passphrase
from stega_core.limits import check_text, file_name
from stega_core.model import Model
from stega_core.model.pins import DEFAULT_MODEL, OLDER_MODEL, PINS
from stega_core.model.shelf import Shelf
from stega_core.story.parts import LONG_BYTES, check_of
from stega_core.story.progress import Meter, Progress
from stega_core.story.row import Row

T = TypeVar("T")

Models = Model | Shelf | Iterable[Model]
"""Of a shelf: its default, and then each that is installed."""


@dataclass(frozen=True)
class Revealed:
    secret: bytes = field(repr=False)
    series: bytes
    """Of the rows that held it. Empty if there were none."""
    mended: bool = False
    """Whether the copy was damaged. The secret is exact all the same."""
    key: Hashable = field(default=None, repr=False)
    """The label that its holder gave the key that opened it."""
    story_id: bytes = field(default=b"", repr=False, compare=False)
    """Eight bytes that only copies of its first story share. Empty if it has a row."""
    sender: str | None = field(default=None, repr=False)
    """As its writer gave it. Nothing vouches for it but the key."""
    name: str | None = field(default=None, repr=False)
    """Of a file, with no folder in it."""


@dataclass(frozen=True)
class Letter:
    secret: bytes = field(repr=False)
    contact: str = field(repr=False)
    """The name of its writer, or of its reader if it is one's `own`."""
    own: bool
    mended: bool
    name: str | None = field(default=None, repr=False)


def reveal_with(
    models: Models,
    holders: Sequence[KeyHolder | RowHolder],
    text: str,
    *,
    progress: Progress | None = None,
) -> list[Revealed | RevealError]:
    """Every secret in `text` that the holders' keys open, in order.

    An error in the list stands for a secret that isn't whole. If no story opens, the first
    holder's refusal is raised. Each model reads only what the earlier ones left.
    """
    check_text(text)
    meter = Meter(progress)
    finders: list[RowFinder | Scan] = [
        RowFinder(h, text, meter) for h in holders if isinstance(h, RowHolder)
    ]
    if others := [holder for holder in holders if isinstance(holder, KeyHolder)]:
        finders.append(Scan(others, text, meter))
    secrets: list[tuple[int, Revealed | RevealError]] = []
    unusable, tried = None, False
    for held in _each(models, lambda: not secrets and any(f.may_be_older for f in finders)):
        if tried and not any(finder.unread for finder in finders):
            break
        with ExitStack() as stack:
            try:
                model = stack.enter_context(held)
            except errors.ModelError as error:
                unusable = unusable or error
                logging.getLogger(__name__).warning("A model is left out: %s", error)
                continue
            tried = True
            for finder in finders:
                for stories in _by_secret(finder.read(model)):
                    failure = finder.failure(stories[0].opened.part.series)
                    secrets.append((stories[0].start, failure or _joined(model, stories, meter)))
    if unusable and not tried:
        raise unusable
    if not secrets:
        raise finders[0].refusal()
    meter.finish()
    unfinished = [f.unfinished for f in finders if isinstance(f, Scan) and f.unfinished]
    return [*(secret for _, secret in sorted(secrets, key=lambda pair: pair[0])), *unfinished]


def _each(
    models: Models, may_be_older: Callable[[], bool]
) -> Iterator[AbstractContextManager[Model]]:
    """Last, for a shelf or the default model, comes the default of the older formats."""
    if isinstance(models, Shelf):
        names = dict.fromkeys([models.default, *models.installed()])
        yield from map(models.use, names)
        if OLDER_MODEL not in names and may_be_older():
            logging.getLogger(__name__).warning(
                "This may be an older story. Fetching %s.", OLDER_MODEL
            )
            yield models.use(OLDER_MODEL)
    elif isinstance(models, Model):
        yield nullcontext(models)
        if models.fingerprint == PINS[DEFAULT_MODEL].fingerprint and may_be_older():
            yield Shelf(
                [OLDER_MODEL],
                cache_dir=models.cache_dir,
                backend=models.backend,
                threads=models.threads,
            ).use()
    else:
        yield from map(nullcontext, models)


def _by_secret(stories: list[Found]) -> Iterable[list[Found]]:
    """Copies of a story share its id. A short secret that was sent again has another."""
    secrets: dict[Hashable, list[Found]] = {}
    for story in sorted(stories, key=lambda story: story.start):
        opened, part = story.opened, story.opened.part
        name = opened.form, opened.key, part.series, part.count, part.count > 1 or opened.story_id
        secrets.setdefault(name, []).append(story)
    return secrets.values()


def _joined(model: Model, stories: list[Found], meter: Meter) -> Revealed | RevealError:
    # Of two copies of a part, the later in this order is kept.
    best = {s.opened.part.number: s for s in sorted(stories, key=lambda story: not story.mended)}
    count = stories[0].opened.part.count
    if missing := set(range(1, count + 1)) - set(best):
        return errors.MissingParts(missing, count)
    first, pieces = best[1].opened, [best[number].opened.part.piece for number in sorted(best)]
    if first.story_id and check_of(pieces) != first.part.series:
        return errors.UnreadableSecret()
    packed = b"".join(pieces)
    try:
        job = first.form.unpack(model, packed, meter.tick)
        [contents] = model.engine.run([job], long=len(packed) > LONG_BYTES)
    except errors.UnreadableSecret as error:
        return error
    series, mended = (
        b"" if first.story_id else first.part.series,
        any(s.mended for s in best.values()),
    )
    name = contents.name and file_name(contents.name)
    return Revealed(
        contents.secret, series, mended, first.key, first.story_id or b"", contents.sender, name
    )


def _only(secrets: Sequence[T | RevealError]) -> T:
    """For a caller who expects one secret, which may have been sent more than once."""
    first, *others = secrets
    if any(other != first for other in others):
        raise errors.SeveralSecrets
    if isinstance(first, RevealError):
        raise first
    return first


def reveal(
    model: Models,
    keys: Sequence[MasterKey],
    text: str,
    rows: Iterable[Row],
    *,
    progress: Progress | None = None,
) -> Revealed:
    """The exact secret in `text`, or a RevealError. Rows of other stories are passed over."""
    return _only(reveal_with(model, [RowHolder(keys, rows)], text, progress=progress))


def open_with_passphrase(
    model: Models, passphrase: str, text: str, *, progress: Progress | None = None
) -> Revealed:
    """The one secret in `text`, and whether a story had to be mended."""
    return _only(reveal_with(model, [Passphrase(passphrase)], text, progress=progress))


def reveal_with_passphrase(
    model: Models, passphrase: str, text: str, *, progress: Progress | None = None
) -> bytes:
    """The secret alone."""
    return open_with_passphrase(model, passphrase, text, progress=progress).secret


def open_from_contacts(
    model: Models, book: AddressBook, text: str, *, progress: Progress | None = None
) -> Letter:
    """The one secret in `text`, and who wrote it."""
    found = _only(reveal_with(model, [ContactHolder(book)], text, progress=progress))
    return Letter(found.secret, *cast(Correspondent, found.key), found.mended, found.name)
