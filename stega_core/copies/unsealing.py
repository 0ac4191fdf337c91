"""Tries a reader's keys on a story with no row. Nothing gives its size, so each is tried."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

from stega_core.copies.search import Opened
from stega_core.keys import KeyHolder
from stega_core.model.engine import Job, aside
from stega_core.packing import padded_size
from stega_core.story.format import Format
from stega_core.story.parts import Part, label
from stega_core.story.reader import Reading, Transcript

_ID_BYTES = 8


class KeyCache:
    """The holders' keys for one paste. Finding one may cost an Argon2id, so it is done once."""

    def __init__(self, holders: Sequence[KeyHolder]) -> None:
        self.holders = holders
        self._known: dict[object, Mapping[Hashable, bytes]] = {}

    def keys(
        self, holder: KeyHolder, version: int, salt: bytes, opening: bytes
    ) -> Job[Mapping[Hashable, bytes]]:
        name = id(holder), version, salt, opening
        if name not in self._known:
            self._known[name] = yield from aside(partial(holder.keys, version, salt, opening))
        return self._known[name]


class KeyTrials:
    """The same for one passage, which may try only the `most` salts."""

    def __init__(self, cache: KeyCache, most: float) -> None:
        self._cache, self.most = cache, most
        self.salts: set[bytes] = set()

    def largest_salt(self, form: Format) -> int:
        return max(holder.salt_sizes.get(form.version, 0) for holder in self._cache.holders)

    def judge(self, transcript: Transcript, reading: Reading) -> Job[Opened | None]:
        form = transcript.context.form
        for holder in self._cache.holders:
            if form.version in holder.salt_sizes and (
                opened := (yield from self._unseal(holder, form, reading))
            ):
                return opened
        return None

    def _unseal(self, holder: KeyHolder, form: Format, reading: Reading) -> Job[Opened | None]:
        opening = reading.draft.vocabulary.data(reading.draft.tokens[: reading.lead])
        cut = holder.salt_sizes[form.version]
        for size in range(cut + form.envelope.tag_bytes + padded_size(1), reading.size + 1):
            if not (messages := list(reading.extractor.messages(size))):
                break
            for salt in dict.fromkeys(message[:cut] for message in messages):
                if salt + opening not in self.salts and len(self.salts) >= self.most:
                    continue
                self.salts.add(salt + opening)
                keys = yield from self._cache.keys(holder, form.version, salt, opening)
                sealed = [message[cut:] for message in messages if message.startswith(salt)]
                for name, key in keys.items():
                    if part := _part(form, key, sealed):
                        return Opened(part, form, size, name, (salt + sealed[0])[:_ID_BYTES])
        return None


def _part(form: Format, key: bytes, sealed: Sequence[bytes]) -> Part | None:
    for is_whole in (True, False):
        if plain := form.envelope.unseal(key, sealed, label(form.version, is_whole)):
            return Part.parse(plain, is_whole)
    return None
