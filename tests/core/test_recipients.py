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
from stega_core.story.voices import voice_from
from tests.conftest import sha256


def key_of(locker):
    return 2 * sha256(locker.to_bytes(2))


class ToLocker(Recipient):
    def __init__(self, locker):
        self.locker = locker

    def story_key(self, salt):
        return key_of(self.locker)


class Caretaker(KeyHolder):
    def __init__(self, lockers):
        self.lockers = lockers

    def keys(self, version, salt, opening):
        return {locker: key_of(locker) for locker in self.lockers}

    def refusal(self, cause):
        return errors.RevealError("No locker of yours.")


def test_a_recipient_may_have_a_sender_and_a_voice_that_only_its_holder_knows(tiny):
    recipient, holder = ToLocker(1), Caretaker([1])
    recipient.sender, recipient.voice = "Ann", voice_from(["we are all here", "so am I"], "en")
    [text] = hide_for(tiny, recipient, b"\xff!", rng=Random(1))
    with pytest.raises(errors.RevealError):
        reveal_with(tiny, [holder], text)
    holder.voices = [recipient.voice]
    [found] = reveal_with(tiny, [holder], text)
    assert (found.secret, found.sender) == (b"\xff!", "Ann")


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
