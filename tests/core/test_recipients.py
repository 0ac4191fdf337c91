"""A new kind of key needs no change to the core."""

from random import Random

import pytest

from stega_core import (
    KeyHolder,
    Passphrase,
    Recipient,
    RowHolder,
    errors,
    hide,
    hide_for,
    hide_with_passphrase,
    reveal_with,
)
from tests.conftest import sha256


def key_of(locker, salt, opening):
    return 2 * sha256(locker.to_bytes(2), salt, opening)


class ToLocker(Recipient):
    def __init__(self, locker):
        self.locker = locker

    def story_key(self, noise, opening):
        return noise, key_of(self.locker, noise, opening)


class Caretaker(KeyHolder):
    def __init__(self, lockers):
        self.lockers, self.salt_sizes = lockers, {2: 8}

    def keys(self, version, salt, opening):
        return {locker: key_of(locker, salt, opening) for locker in self.lockers}

    def refusal(self, cause):
        return errors.RevealError("No locker of yours.")


def test_a_toy_recipient_hides_and_its_holder_learns_which_key_opened(tiny):
    [text] = hide_for(tiny, ToLocker(217), b"\xff!", rng=Random(1))
    [found] = reveal_with(tiny, [Caretaker(range(300))], f"Ann wrote:\n{text}")
    assert (found.secret, found.key, len(found.story_id)) == (b"\xff!", 217, 8)
    with pytest.raises(errors.RevealError, match="No locker"):
        reveal_with(tiny, [Caretaker(range(3))], text)


def test_one_reveal_serves_several_kinds_of_key(tiny, key, stretches):
    [story] = hide(tiny, key, b"row", rng=Random(1))
    [locked] = hide_with_passphrase(tiny, "pass", b"passphrase", rng=Random(1))
    [toy] = hide_for(tiny, ToLocker(1), b"toy", rng=Random(1))
    chat = "\n".join(f"[10:31] Ann: {text}" for text in (locked, story.text, toy))
    holders = [Caretaker([1]), RowHolder([key], [story.row]), Passphrase("pass")]
    assert [one.secret for one in reveal_with(tiny, holders, chat)] == [
        b"passphrase",
        b"row",
        b"toy",
    ]
