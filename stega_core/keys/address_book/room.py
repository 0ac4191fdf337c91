"""What one device holds of a room, and how the clock, stories and invitations change that."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from stega_core import errors
from stega_core.keys.address_book import room_voices
from stega_core.keys.address_book.chain import KEY_BYTES, LAST_DAY, Chain, date_of
from stega_core.keys.address_book.names import clean_name, skeletons

DEFAULT_DAYS, MAX_DAYS = 30, 90
MAX_NAME_CHARS = 32
ID_BYTES = 4

_SKEW = 2
"""One member's clock may be a day ahead, and another's a day behind."""
_LONGEST_ABSENCE = 180
"""Days beyond the window. A clock that has jumped further is more likely wrong than not."""
_MOST_CHAINS, _MOST_SEEN = 8, 3000
_MOST_MISSED_RENEWALS = 100


@dataclass(frozen=True, repr=False)
class Room:
    """Each change gives a new room. Store it, since that is what erases old keys."""

    name: str
    me: str
    """The name that this device signs with. Any member can use any name."""
    id: bytes
    """The same after a renewal."""
    model: str
    """The first eight digits of the fingerprint of the model that every member uses."""
    chains: tuple[Chain, ...]
    """The last is written with."""
    day: int
    """The latest at which this device believed its clock."""
    days: int = DEFAULT_DAYS
    """The window: how long a day's key is kept."""
    renewals: int = 0
    language: str = "en"
    voice: tuple[str, ...] = ()
    seen: Mapping[bytes, int] = field(default_factory=dict)
    """The ids of the stories opened here, with their days."""

    def __post_init__(self) -> None:
        names = self.name, self.me
        if any(clean_name(name, MAX_NAME_CHARS) != name or not skeletons(name) for name in names):
            raise errors.InvalidName(limit=MAX_NAME_CHARS)
        if not 1 <= self.days <= MAX_DAYS:
            raise errors.InvalidRoom(cause="days", limit=MAX_DAYS)
        room_voices.check(self.voice, self.language)
        numbers = [
            self.day,
            self.days,
            self.renewals,
            *(n for c in self.chains for n in (c.first, c.last)),
        ]
        sizes = len(self.id), len(bytes.fromhex(self.model)), {len(c.key) for c in self.chains}
        are_days = all(type(n) is int and 0 <= n <= LAST_DAY for n in numbers)
        if sizes != (ID_BYTES, 4, {KEY_BYTES}) or not are_days or self.chains[-1].last != LAST_DAY:
            raise errors.InvalidRoom

    @classmethod
    def create(
        cls,
        name: str,
        me: str,
        fingerprint: str,
        today: int,
        *,
        days: int = DEFAULT_DAYS,
        language: str = "en",
        voice: tuple[str, ...] = (),
    ) -> "Room":
        name, me = clean_name(name, MAX_NAME_CHARS), clean_name(me, MAX_NAME_CHARS)
        id_, chains = secrets.token_bytes(ID_BYTES), (Chain.generate(today),)
        return cls(name, me, id_, fingerprint[:8], chains, today, days, 0, language, voice)

    # The clock

    def believes(self, today: int) -> bool:
        latest = min(self.day + self.days + _LONGEST_ABSENCE, LAST_DAY - _SKEW)
        return self.chains[-1].first - _SKEW <= today <= latest

    def on(self, today: int) -> "Room":
        """Without the keys that are older than the window. A clock in doubt erases none."""
        return self.confirming(today) if self.believes(today) else self

    def confirming(self, today: int) -> "Room":
        """The same, where the user or someone else's story vouches for the day."""
        oldest = today - self.days
        chains = tuple(chain.since(oldest) for chain in self.chains if chain.last >= oldest)
        seen = {story: day for story, day in self.seen.items() if day >= oldest}
        return replace(self, chains=chains, day=today, seen=seen)

    def writing_chain(self, today: int) -> Chain:
        """From the day that a new story or invitation bears."""
        if not self.believes(today):
            cause = "ahead" if today > self.day else "behind"
            raise errors.WrongClock(cause=cause, today=str(date_of(min(today, LAST_DAY))))
        return self.chains[-1].since(today)

    def reading_keys(self, today: int) -> Iterator[tuple[int, bytes, bool]]:
        """Each day, its key, and whether that is from before the last renewal.

        With a clock in doubt, the days near the last believed one are tried too.
        """
        spans = [range(today - self.days, today + _SKEW + 1)]
        if not self.believes(today):
            spans.append(range(self.day - self.days, self.day + self.days // 2 + _SKEW + 1))
        for span in spans:
            for chain in self.chains:
                for day, key in chain.keys(span):
                    yield day, key, chain is not self.chains[-1]

    # Stories

    def having_opened(self, story: bytes, day: int, sender: str) -> "Room":
        """Someone else's story shows that its day has come, whatever this clock says."""
        seen = dict(list({**self.seen, story: day}.items())[-_MOST_SEEN:])
        room = replace(self, seen=seen)
        return room.confirming(day) if sender != self.me and day > self.day + _SKEW else room

    # Members

    def renewed(self, today: int) -> "Room":
        """With a key that only those who are invited again will have."""
        was_ahead = 0 < self.chains[-1].first - _SKEW - today <= _LONGEST_ABSENCE
        chain = Chain.generate(today if was_ahead else self.writing_chain(today).first)
        return replace(self, chains=(chain,), renewals=self.renewals + 1).merged(self)

    def merged(self, other: "Room") -> "Room":
        """With all that another copy of the room holds. The one renewed more often leads."""
        if other.renewals > self.renewals:
            newer = replace(self, chains=other.chains, renewals=other.renewals)
            return newer.merged(replace(self, seen=other.seen, day=other.day))
        chains, closing = list(self.chains), self.chains[-1].first + 1
        for chain in reversed(other.chains):
            at = next((i for i, ours in enumerate(chains) if ours.continues(chain)), None)
            if at is None:
                chains.insert(0, replace(chain, last=min(chain.last, closing)))
            elif chain.first < chains[at].first:
                chains[at] = replace(chain, last=chains[at].last)
        seen, day = {**other.seen, **self.seen}, max(self.day, other.day)
        return replace(self, chains=tuple(chains[-_MOST_CHAINS:]), seen=seen, day=day)

    def rejoined(self, invited: "Room") -> "Room":
        """An invitation changes only the key, and never to one that someone removed may have."""
        current, offered = self.chains[-1], invited.chains[-1]
        if current.continues(offered):
            return self.merged(replace(invited, renewals=self.renewals))
        missed = invited.renewals - self.renewals
        if missed < 0 or any(chain.continues(offered) for chain in self.chains):
            raise errors.InvalidInvitation(cause="old")
        if missed == 0:
            raise errors.InvalidInvitation(cause="rival")
        if missed > _MOST_MISSED_RENEWALS or offered.first < current.first - _SKEW:
            raise errors.InvalidInvitation(cause="stale")
        return self.merged(invited)

    # Storage

    def to_fields(self) -> dict[str, Any]:
        """For JSON. It has the keys in the clear."""
        chains = [[chain.first, chain.key.hex(), chain.last] for chain in self.chains]
        seen = {story.hex(): day for story, day in self.seen.items()}
        return vars(self) | {"id": self.id.hex(), "chains": chains, "seen": seen}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Room":
        listed = fields["chains"][-_MOST_CHAINS:]
        converted: dict[str, Any] = {
            "id": bytes.fromhex(fields["id"]),
            "chains": tuple(Chain(first, bytes.fromhex(key), last) for first, key, last in listed),
            "voice": tuple(fields["voice"]),
            "seen": {bytes.fromhex(story): int(day) for story, day in fields["seen"].items()},
        }
        return cls(**fields | converted)
