"""Whole conversations in a room, against a simple model of who may read what.

The simple model knows nothing of keys. It gives each device, for each renewal that it has joined,
the first and last day that it may read. With --thorough the run has 100,000 steps. One story in
150 is written and read by the tiny model, and for the rest only the keys are compared.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from random import Random

import pytest

from stega_core import (
    AddressBook,
    Revealed,
    Room,
    RoomHolder,
    RoomRecipient,
    errors,
    hide_for,
    reveal_with,
)
from stega_core.keys.address_book import invitations
from stega_core.keys.address_book.chain import date_of
from stega_core.keys.room import note_opened

WINDOW, START, TEN_YEARS, FOR_EVER = 5, 20_000, 3650, 10**6
NAMES = ["Ann", "Bob", "Cat", "Ann"]
"""The last is Ann's second device."""
SLIPS = [0] * 12 + [1, -1, TEN_YEARS, -TEN_YEARS]
RATES = {"read": 25, "send": 12, "pass_days": 3, "set_clock": 10, "look": 10, "invite": 12}
RATES |= {"join": 16, "renew": 0.7, "back_up": 5, "restore": 5, "lose": 1}


@dataclass
class Device:
    name: str
    stored: str = field(default_factory=lambda: AddressBook().to_json())
    slip: int = 0
    spans: dict = field(default_factory=dict)
    """By the number of the renewal."""
    seen: set = field(default_factory=set)


@dataclass(frozen=True)
class Sent:
    text: str | None
    key: bytes
    secret: bytes
    sender: str
    renewal: int
    day: int


class Conversation:
    def __init__(self, model, rng):
        self.model, self.rng, self.today, self.renewal = model, rng, START, 0
        self.devices, self.sent, self.invited, self.backups = list(map(Device, NAMES)), [], [], []
        self.counts = dict.fromkeys(["opened", "refused", "seen", "by the model"], 0)
        room = Room.create("Club", "Ann", model.fingerprint, START, days=WINDOW)
        self.keep(self.devices[0], AddressBook().with_room(room))
        self.devices[0].spans[0] = [START, FOR_EVER]

    def keep(self, device, book):
        device.stored = book.to_json()

    def look(self, device):
        """What every command does first. Gives the book, and the day by the device's clock."""
        clock = self.today + device.slip
        self.keep(device, book := AddressBook.from_json(device.stored).on(clock))
        if abs(device.slip) < TEN_YEARS:
            self.forget_before(device, clock - WINDOW)
        assert bool(book.rooms) == bool(device.spans)
        if book.rooms:
            held = sorted([c.first, c.last] for c in book.rooms[0].chains)
            assert [first for first, _ in held] == sorted(s[0] for s in device.spans.values())
        return book, clock

    def forget_before(self, device, day):
        kept = {n: span for n, span in device.spans.items() if span[1] >= day}
        device.spans = {n: [max(first, day), last] for n, (first, last) in kept.items()}
        device.seen = {story for story in device.seen if story.day >= day}

    def writing(self, device, act):
        """Gives what `act` made, its renewal and its day, or None if the clock forbids it."""
        book, clock = self.look(device)
        if not device.spans:
            return None
        if abs(device.slip) == TEN_YEARS:
            with pytest.raises(errors.WrongClock):
                act(book, book.rooms[0], clock)
            return None
        renewal = max(device.spans)
        return act(book, book.rooms[0], clock), renewal, max(clock, device.spans[renewal][0])

    def take(self, device, spans):
        """Two copies of a room become one. A renewal's day closes those before it, a day later."""
        newest = max([*device.spans, *spans])
        leader = device.spans if newest in device.spans else spans
        other, closing = spans if leader is device.spans else device.spans, leader[newest][0] + 1
        merged = deepcopy(leader)
        for n, (first, last) in other.items():
            merged[n] = (
                [min(first, merged[n][0]), merged[n][1]]
                if n in merged
                else [first, min(last, closing)]
            )
        device.spans = dict(sorted(merged.items())[-8:])

    def send(self, device):
        secret = b"\xff" + self.rng.randbytes(4)

        if done := self.writing(device, lambda _, room, clock: RoomRecipient(room, clock)):
            recipient, text = done[0], None
            if self.rng.randrange(150) == 0:
                [text] = hide_for(self.model, recipient, secret, rng=self.rng)
            story = Sent(text, recipient.story_key(b""), secret, device.name, *done[1:])
            self.sent = [*self.sent[-7:], story]

    def open(self, story, holder):
        if story.text:
            self.counts["by the model"] += 1
            return reveal_with(self.model, [holder], story.text)[0]
        for label, key in holder.keys(3, b"", b"").items():
            if key == story.key:
                return Revealed(story.secret, b"", False, label, story.secret, story.sender)
        raise errors.NotInRoom

    def read(self, device):
        book, clock = self.look(device)
        if not (self.sent and book.rooms):
            return
        story = self.rng.choice(self.sent)  # In any order, again, or never.
        first, last = device.spans.get(story.renewal, (1, 0))
        try:
            found = self.open(story, RoomHolder(book.rooms, clock))
        except errors.NotInRoom:
            self.counts["refused"] += 1
            is_sure = abs(device.slip) < TEN_YEARS or 0 <= book.rooms[0].day - story.day <= WINDOW
            assert not (first <= story.day <= last and is_sure)
            return
        book, about = note_opened(book, found.key, found.story_id, found.sender)
        assert first <= story.day <= last and found.secret == story.secret
        assert about == (
            "Club",
            story.sender,
            date_of(story.day),
            story in device.seen,
            story.renewal < max(device.spans),
        )
        self.counts["seen" if about.seen else "opened"] += 1
        device.seen.add(story)
        if book.rooms[0].day != AddressBook.from_json(device.stored).rooms[0].day:
            assert abs(device.slip) == TEN_YEARS and story.sender != device.name
            self.forget_before(device, story.day - WINDOW)
        self.keep(device, book)

    def pass_days(self, _):
        self.today += self.rng.choice([1] * 8 + [2, 21])
        for device in self.devices:  # Nobody is away, or has a wrong clock, for half a year.
            if (
                device.spans
                and self.today - AddressBook.from_json(device.stored).rooms[0].day > 120
            ):
                device.slip = 0
                self.look(device)
        self.backups = [kept for kept in self.backups if self.today - kept[0] < 30]
        self.invited = [kept for kept in self.invited if self.today - kept[2] < 30]

    def set_clock(self, device):
        device.slip = self.rng.choice(SLIPS)

    def invite(self, device):
        if done := self.writing(device, lambda _, room, clock: invitations.packed(room, clock)):
            self.invited = [*self.invited[-2:], done]

    def join(self, device):
        book, clock = self.look(device)
        if not self.invited:
            return
        data, renewal, day = self.rng.choice(self.invited)
        try:
            self.keep(
                device, book.joining(invitations.accept(invitations.line(data), device.name, clock))
            )
        except errors.InvalidInvitation:
            newest = max(device.spans, default=renewal)
            is_stale = renewal > newest and day < device.spans[newest][0] - 2
            assert device.slip == -TEN_YEARS or renewal < newest or is_stale
            return
        assert renewal >= max(device.spans, default=0)
        self.take(device, {renewal: [day, FOR_EVER]})

    def renew(self, device):
        if max(device.spans, default=-1) == self.renewal and (
            done := self.writing(device, lambda book, room, day: book.with_room(room.renewed(day)))
        ):
            self.keep(device, done[0])
            self.renewal += 1
            self.take(device, {self.renewal: [done[2], FOR_EVER]})

    def back_up(self, device):
        if self.look(device)[0].rooms and abs(device.slip) < TEN_YEARS:
            self.backups = [*self.backups[-3:], (self.today, deepcopy(device))]

    def restore(self, device):
        if copies := [copy for _, copy in self.backups if copy.name == device.name]:
            copy, (book, _) = self.rng.choice(copies), self.look(device)
            self.keep(device, book.merged(AddressBook.from_json(copy.stored)))
            self.take(device, deepcopy(copy.spans))
            device.seen |= copy.seen

    def lose(self, device):
        if any(self.renewal in other.spans for other in self.devices if other is not device):
            self.keep(device, AddressBook())
            device.spans, device.seen = {}, set()


def test_each_device_reads_what_the_simple_model_says_and_nothing_else(tiny, thorough):
    rng, steps = Random(1), 100_000 if thorough else 2500
    talk = Conversation(tiny, rng)
    for _ in range(steps):
        [step] = rng.choices(list(RATES), list(RATES.values()))
        getattr(talk, step)(rng.choice(talk.devices))
    print(talk.counts, talk.renewal, "renewals")
    assert min(talk.counts.values()) > 0 and talk.renewal > 1
