"""Tries a reader's keys on a story with no row. Nothing gives its size, so each is tried."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

from stega_core.copies.search import Opened
from stega_core.formats import CURRENT, FORMATS
from stega_core.formats.v3.envelope import CHECKED_BYTES, NOISE_BYTES, with_check, without_check
from stega_core.keys import KeyHolder
from stega_core.model.engine import Job, aside
from stega_core.packing import SMALLEST
from stega_core.story.context import Context
from stega_core.story.format import Format
from stega_core.story.parts import HEADER_BYTES, Part, label
from stega_core.story.reader import Reading, Transcript

MAX_TRIALS = 10_000_000
"""Of tags, for one paste with all its keys, models and guesses. Each passes by chance once in
2**64, so a false opening stays under 2**-40, with room to spare for rows."""
LARGEST_MESSAGE = 224 + HEADER_BYTES + 26
"""In bytes: the largest part of any profile, and the most that any format adds to it."""
_ID_BYTES = 8

Keys = Mapping[Hashable, bytes]


class KeyCache:
    """The holders' keys for one paste. Finding one may cost an Argon2id, so it is done once."""

    def __init__(self, holders: Sequence[KeyHolder]) -> None:
        self.holders = holders
        self._known: dict[object, Keys] = {}
        self._trials = 0

    @property
    def is_spent(self) -> bool:
        return self._trials > MAX_TRIALS

    def fitting(self, holder: KeyHolder, form: Format, head: bytes, opening: bytes) -> Job[Keys]:
        """For a message that starts with `head`: its salt and, in format 3, to its check byte."""
        cut = holder.salt_sizes[form.version]
        name = id(holder), form, head[:cut], opening
        if name not in self._known:
            self._known[name] = yield from aside(
                partial(holder.keys, form.version, head[:cut], opening)
            )
        if form is not CURRENT:
            return self._known[name]
        if (name, head) not in self._known:
            checked, keys = head[cut:], self._known[name].items()
            self._known[name, head] = {
                n: key for n, key in keys if with_check(key, checked[:-1]) == checked
            }
        return self._known[name, head]

    def unseal(
        self, context: Context, key: bytes, sealed: Sequence[bytes], opening: bytes, noise: int
    ) -> Part | None:
        self._trials += 2 * len(sealed)
        if self.is_spent:
            return None
        envelope = FORMATS[context.version].envelope
        for is_whole in (True, False):
            if plain := envelope.unseal(key, sealed, label(context, is_whole, opening)):
                return Part.parse(plain[noise:], is_whole)
        return None


class KeyTrials:
    """The same for one passage, which may try only the `most` salts."""

    def __init__(self, cache: KeyCache, most: float) -> None:
        self._cache, self.most = cache, most
        self.salts: set[bytes] = set()

    def judge(self, transcript: Transcript, reading: Reading) -> Job[Opened | None]:
        """It may be asked again as a reading goes on, and notes whether that is worth while."""
        form, verdicts = FORMATS[transcript.context.version], list[bool | None]()
        opening = reading.draft.vocabulary.data(reading.draft.tokens[: reading.lead])
        opening = opening.removeprefix(transcript.context.space.encode())
        for holder in self._cache.holders:
            if form.version not in holder.salt_sizes:
                continue
            heads = yield from self._heads(holder, form, reading, opening)
            verdicts.append(any(heads.values()) if heads else None)
            for head, keys in heads.items():
                if keys and (
                    opened := self._unseal(holder, transcript.context, reading, opening, head, keys)
                ):
                    return opened
        if form is CURRENT:
            reading.fits = any(verdicts) or (None if None in verdicts else False)
            reading.tried = reading.extractor.bits // 8 - 1 if None not in verdicts else 0
        return None

    def _heads(
        self, holder: KeyHolder, form: Format, reading: Reading, opening: bytes
    ) -> Job[dict[bytes, Keys]]:
        """The one or two ways in which the message may start, and the keys that fit each."""
        cut, heads = holder.salt_sizes[form.version], dict[bytes, Keys]()
        size = cut + CHECKED_BYTES + 1 if form is CURRENT else cut
        settled = size + 1 if form is CURRENT else cut + form.envelope.tag_bytes + SMALLEST + 1
        salted = b"" if form is CURRENT else opening
        for head in dict.fromkeys(
            message[:size] for message in reading.extractor.messages(settled)
        ):
            if cut and head[:cut] + salted not in self.salts:
                if len(self.salts) >= self.most:
                    heads[head] = {}
                    continue
                self.salts.add(head[:cut] + salted)
            heads[head] = yield from self._cache.fitting(holder, form, head, salted)
        return heads

    def _unseal(
        self,
        holder: KeyHolder,
        context: Context,
        reading: Reading,
        opening: bytes,
        head: bytes,
        keys: Keys,
    ) -> Opened | None:
        form = FORMATS[context.version]
        cut = holder.salt_sizes[form.version]
        noise = 0 if cut else NOISE_BYTES
        smallest = cut + form.envelope.tag_bytes + noise + SMALLEST + 1
        for size in range(max(smallest, reading.tried + 1), reading.size + 1):
            if not (messages := list(reading.extractor.messages(size))):
                break
            sealed = [message[cut:] for message in messages if message.startswith(head)]
            if form is CURRENT:
                sealed = list(map(without_check, sealed))
            for name, key in keys.items():
                if part := self._cache.unseal(context, key, sealed, opening, noise):
                    return Opened(part, form, size, name, (head[:cut] + sealed[0])[:_ID_BYTES])
        return None
