"""Finds every story with no row in a paste, and puts their secrets together."""

import logging
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from typing import TypeVar

from stega_core import errors, rowless
from stega_core.limits import check_text
from stega_core.mending.passages import REACH, SHORTEST_BYTES, Passage, passages, run_on
from stega_core.mending.search import Found
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.model.shelf import Shelf
from stega_core.parts import Meter, unpacked
from stega_core.probing import Probe, places_in
from stega_core.rowless import KeySource, Part
from stega_core.story.context import Predictor
from stega_core.story.format import Format
from stega_core.versions import FORMAT_2, FORMATS

T = TypeVar("T")

Models = Model | Shelf | Iterable[Model]
"""Of a shelf: its default, and then each that is installed."""

_OVERRUN = 60
"""The characters for which a reading may go on into the next message by chance."""
_CAUSES = ("beginning", "", "changed", "no story")
"""Of a refusal, the most telling first."""


@dataclass(frozen=True, repr=False)
class Contents:
    secret: bytes
    key: int
    """Which of the source's keys opened it."""
    mended: bool


def open_all(
    models: Models,
    source: KeySource,
    text: str,
    forms: Sequence[Format],
    meter: Meter,
    refusal: Callable[[str], errors.RevealError],
) -> list[Contents | errors.RevealError]:
    """Every secret that the keys open, in order. An error stands for one that isn't whole.

    Nothing names a story's model, so each reads what the earlier ones left. If no story opens,
    the `refusal` for the likeliest cause is raised. The likeliest of `forms` comes first.
    """
    check_text(text)
    scan = _Scan(source, FORMAT_2.clean(text), forms, meter)
    secrets: dict[int, Contents | errors.RevealError] = {}
    unusable, tried = None, False
    for held in _each(models):
        if tried and not scan.unread:
            break
        with ExitStack() as stack:
            try:
                model = stack.enter_context(held)
            except errors.ModelError as error:
                unusable = unusable or error
                logging.getLogger(__name__).warning("A model is left out: %s", error)
                continue
            tried = True
            for stories in _by_secret(model.engine.run([scan.read(model)])[0]):
                secrets[stories[0].start] = _joined(model, stories, meter)
    if unusable and not tried:
        raise unusable
    if not secrets:
        raise refusal(scan.cause)
    meter.finish()
    return [secrets[start] for start in sorted(secrets)]


def only(secrets: Sequence[T | errors.RevealError]) -> T:
    """For a caller who expects one secret, which may have been sent more than once."""
    first, *others = secrets
    if any(other != first for other in others):
        raise errors.SeveralSecrets
    if isinstance(first, errors.RevealError):
        raise first
    return first


def _each(models: Models) -> Iterator[AbstractContextManager[Model]]:
    if isinstance(models, Shelf):
        return map(models.use, dict.fromkeys([models.default, *models.installed()]))
    return map(nullcontext, [models] if isinstance(models, Model) else models)


def _by_secret(stories: list[Found[Part]]) -> Iterable[list[Found[Part]]]:
    """Copies of a story share its salt. A short secret that was sent again has another."""
    secrets: dict[object, list[Found[Part]]] = {}
    for story in sorted(stories, key=lambda story: story.start):
        part = story.value
        name = part.salt if part.count == 1 else (part.version, part.check, part.count, part.key)
        secrets.setdefault(name, []).append(story)
    return secrets.values()


def _joined(
    model: Model, stories: list[Found[Part]], meter: Meter
) -> Contents | errors.RevealError:
    first = stories[0].value
    # Of two copies of a part, the later in this order is kept.
    best = {s.value.number: s for s in sorted(stories, key=lambda story: not story.mended)}
    if missing := set(range(1, first.count + 1)) - set(best):
        return errors.MissingParts(missing, first.count)
    pieces = [best[number].value.piece for number in sorted(best)]
    if rowless.check_of(pieces) != first.check:
        return errors.UnreadableSecret()
    try:
        secret = unpacked(model, FORMATS[first.version], b"".join(pieces), meter)
    except errors.UnreadableSecret as error:
        return error
    return Contents(secret, first.key, any(story.mended for story in best.values()))


class _Scan:
    def __init__(
        self, source: KeySource, cleaned: str, forms: Sequence[Format], meter: Meter
    ) -> None:
        self._source, self._cleaned, self._forms, self._meter = source, cleaned, forms, meter
        self.unread = passages(cleaned)
        """What no model has yet shown to be its own."""
        self.cause = "no story"
        meter.parts = len(self.unread) or 1

    def read(self, model: Model) -> Job[list[Found[Part]]]:
        """The stories that open with this model."""
        cleaned, predictor = self._cleaned, Predictor(self._meter.tick)
        queue, self.unread = self.unread[::-1], []
        stories, opened, refused = list[Found[Part]](), list[str](), list[str]()
        # Up to these the text is in an opened story, in one of this model's, and in a likely one.
        done = settled = followed = 0
        while queue:
            passage = queue.pop()
            at = passage.offset
            done = max([done, *(at + len(t) for t in opened if cleaned.startswith(t, at))])
            if at < done or any(cleaned.startswith(text, at) for text in refused):
                continue
            if not (places := places_in(cleaned, passage, self._forms)):
                continue
            probe = Probe(model, predictor, self._source, cleaned)
            if at < followed:  # It is a later paragraph, unless a reading ran on by chance.
                story = yield from probe.read([p for p in places if p.assured and 1 in p.sentences])
            else:
                story = yield from probe.read(places)
                if not (story or passage.preamble):
                    story = yield from probe.mend()
                    self.cause = min(self.cause, probe.cause, key=_CAUSES.index)
            self._meter.reach(at)

            if story:
                stories.append(story)
                done = story.start + story.length
                opened.append(cleaned[at:done])
                self._drop_before(at)
                _add(queue, run_on(cleaned, done - 8, done))
                continue
            refused.append(cleaned[at : max(at, probe.end) + 2 * REACH])
            if at < settled:
                continue
            if not passage.preamble:
                if probe.whole and at >= followed:
                    _add(queue, run_on(cleaned, probe.end - _OVERRUN, probe.end))
                followed = max(followed, probe.end - _OVERRUN)
            if probe.certain and not passage.preamble:
                settled = probe.end - _OVERRUN
                self._drop_before(at)
            else:
                self.unread.append(passage)
        return stories

    def _drop_before(self, start: int) -> None:
        """No other model need read what is too short for a story, before one of this model's."""
        while self.unread:
            before = self._cleaned[self.unread[-1].offset : start][:SHORTEST_BYTES]
            if len(before.encode()) >= SHORTEST_BYTES:
                break
            self.unread.pop()


def _add(queue: list[Passage], later: Iterable[Passage]) -> None:
    for passage in later:
        insort(queue, passage, key=lambda passage: -passage.offset)
