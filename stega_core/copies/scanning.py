"""Finds every story with no row in a paste."""

from bisect import insort
from collections.abc import Iterable, Sequence

from stega_core.copies.older import OlderProbe
from stega_core.copies.passages import REACH, SHORTEST_BYTES, Passage, passages, run_on
from stega_core.copies.probing import Probe
from stega_core.copies.search import Found
from stega_core.copies.unsealing import KeyCache
from stega_core.errors import RevealError
from stega_core.formats import CURRENT
from stega_core.keys import KeyHolder
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.context import Predictor
from stega_core.story.progress import Meter

_OVERRUN = 60
"""The characters for which a reading may go on into the next message by chance."""
_CAUSES = ("beginning", "changed", "", "no story")
"""Of a refusal, the most telling first."""
_OLDER_WORDS = 56
"""Format 2's smallest message and its opening seldom take fewer."""


class Scan:
    def __init__(self, holders: Sequence[KeyHolder], text: str, meter: Meter) -> None:
        self._keys, self._cleaned, self._meter = KeyCache(holders), CURRENT.clean(text), meter
        self.unread = passages(self._cleaned)
        """What has not opened. Models are too alike for one to rule out the others."""
        self._cause = "no story"
        meter.parts = len(self.unread) or 1

    def read(self, model: Model) -> list[Found]:
        """The stories that open with this model."""
        return model.engine.run([self._read(model)])[0]

    @property
    def may_be_older(self) -> bool:
        """Whether what is unread may have a story of format 1 or 2."""
        is_possible = any(holder.may_need_older_model for holder in self._keys.holders)
        return is_possible and any(map(self._is_long, self.unread))

    def _is_long(self, passage: Passage) -> bool:
        text = self._cleaned[passage.offset : passage.offset + 2 * REACH]
        return len(text.split()) >= _OLDER_WORDS

    def failure(self, series: bytes) -> None:
        """A story that doesn't open can't be told to belong to any secret."""

    def refusal(self) -> RevealError:
        return self.unfinished or self._keys.holders[0].refusal(self._cause)

    @property
    def unfinished(self) -> RevealError | None:
        words = "This text is too long to try with so many keys. Give the rest by itself."
        return RevealError(words) if self._keys.is_spent else None

    def _read(self, model: Model) -> Job[list[Found]]:
        cleaned, predictor = self._cleaned, Predictor(self._meter.tick)
        queue, self.unread = self.unread[::-1], []
        stories, opened, refused = list[Found](), list[str](), list[str]()
        done = followed = 0  # Up to these the text is in an opened story, and in a likely one.
        while queue and not self._keys.is_spent:
            passage = queue.pop()
            at = passage.offset
            done = max([done, *(at + len(t) for t in opened if cleaned.startswith(t, at))])
            if at < done or any(cleaned.startswith(text, at) for text in refused):
                continue
            given = model, predictor, self._keys, cleaned, passage
            probe, older = Probe(*given), OlderProbe(*given)
            is_inside = at < followed  # It is a later paragraph, unless a reading ran on by chance.
            # A look for an older story costs no Argon2id unless there is one.
            story = (yield from older.read(briefly=True)) if self._is_long(passage) else None
            story = story or (yield from probe.read()) or (yield from older.read(briefly=is_inside))
            if not (story or is_inside or passage.preamble):
                story = (yield from probe.mend()) or (yield from older.mend())
                # Another model's story, or one of format 3, seems a changed one of format 2.
                older_cause = (
                    probe.cause if older.cause == "changed" and not probe.cause else older.cause
                )
                self._cause = min(self._cause, probe.cause, older_cause, key=_CAUSES.index)
            self._meter.reach(at)

            if story:
                stories.append(story)
                done = story.start + story.length
                opened.append(cleaned[at:done])
                self._drop_before(at)
                _add(queue, run_on(cleaned, done - 8, done))
                continue
            refused.append(cleaned[at : max(at, older.end) + 2 * REACH])
            self.unread.append(passage)
            if not passage.preamble:
                if older.whole and not is_inside:
                    _add(queue, run_on(cleaned, older.end - _OVERRUN, older.end))
                followed = max(followed, older.end - _OVERRUN)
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
