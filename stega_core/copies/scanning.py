"""Finds every story with no row in a paste."""

from bisect import insort
from collections.abc import Iterable, Sequence

from stega_core.copies.passages import REACH, SHORTEST_BYTES, Passage, passages, run_on
from stega_core.copies.probing import Probe, lookups_in
from stega_core.copies.search import Found
from stega_core.copies.unsealing import KeyCache
from stega_core.errors import RevealError
from stega_core.formats import CURRENT, FORMATS
from stega_core.keys import KeyHolder
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.context import Predictor
from stega_core.story.progress import Meter

_OVERRUN = 60
"""The characters for which a reading may go on into the next message by chance."""
_CAUSES = ("beginning", "", "changed", "no story")
"""Of a refusal, the most telling first."""


class Scan:
    def __init__(self, holders: Sequence[KeyHolder], text: str, meter: Meter) -> None:
        self._keys, self._cleaned, self._meter = KeyCache(holders), CURRENT.clean(text), meter
        self._forms = [f for n, f in FORMATS.items() if any(n in h.salt_sizes for h in holders)]
        self.unread = passages(self._cleaned)
        """What no model has yet shown to be its own."""
        self._cause = "no story"
        meter.parts = len(self.unread) or 1

    def read(self, model: Model) -> list[Found]:
        """The stories that open with this model."""
        return model.engine.run([self._read(model)])[0]

    def failure(self, series: bytes) -> None:
        """A story that doesn't open can't be told to belong to any secret."""

    def refusal(self) -> RevealError:
        return self._keys.holders[0].refusal(self._cause)

    def _read(self, model: Model) -> Job[list[Found]]:
        cleaned, predictor = self._cleaned, Predictor(self._meter.tick)
        queue, self.unread = self.unread[::-1], []
        stories, opened, refused = list[Found](), list[str](), list[str]()
        # Up to these the text is in an opened story, in one of this model's, and in a likely one.
        done = settled = followed = 0
        while queue:
            passage = queue.pop()
            at = passage.offset
            done = max([done, *(at + len(t) for t in opened if cleaned.startswith(t, at))])
            if at < done or any(cleaned.startswith(text, at) for text in refused):
                continue
            if not (lookups := lookups_in(cleaned, passage, self._forms)):
                continue
            probe = Probe(model, predictor, self._keys, cleaned)
            if at < followed:  # It is a later paragraph, unless a reading ran on by chance.
                story = yield from probe.read(
                    [p for p in lookups if p.assured and 1 in p.sentences]
                )
            else:
                story = yield from probe.read(lookups)
                if not (story or passage.preamble):
                    story = yield from probe.mend()
                    self._cause = min(self._cause, probe.cause, key=_CAUSES.index)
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
