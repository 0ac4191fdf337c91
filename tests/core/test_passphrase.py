"""Stories that need only a passphrase and the model, and the keys behind both kinds."""

from random import Random

import pytest

from stega_core import MasterKey, errors, hide_with_passphrase, reveal_with_passphrase
from stega_core.passphrase import hide_with


def test_a_story_opens_with_its_passphrase_however_it_is_composed(model, story):
    [text] = hide_with_passphrase(model, "caf\xe9 noir", b"\0", prompt="a lighthouse")
    assert reveal_with_passphrase(model, " cafe\u0301 noir\n", text) == b"\0"
    half = text[: len(text) // 2]
    for phrase, other in [("cafe noir", text), *(("café noir", t) for t in (half, story.text, ""))]:
        with pytest.raises(errors.WrongPassphrase):
            reveal_with_passphrase(model, phrase, other)


def test_parts_read_in_any_order_and_a_missing_one_is_named(model):
    secret = Random(1).randbytes(50)
    first, second = hide_with(Random(1), model, "pass", secret, profile="flc")
    assert reveal_with_passphrase(model, "pass", f"{second}\n\n{first}") == secret
    with pytest.raises(errors.MissingParts, match="part 2 is missing"):
        reveal_with_passphrase(model, "pass", first)


def test_a_bad_passphrase_or_profile_is_refused_without_a_model():
    with pytest.raises(errors.EmptyPassphrase):
        hide_with_passphrase(None, " \n", b"x")
    with pytest.raises(errors.InvalidPassphrase):
        hide_with_passphrase(None, "a\udcff", b"x")
    with pytest.raises(errors.UnknownProfile):
        hide_with_passphrase(None, "pass", b"x", profile="vlc:1")


def test_a_master_key_survives_copying_and_never_prints_itself(key):
    assert MasterKey.parse(f" {key.encode()}\r\n") == MasterKey.parse(key.encode()[:-1]) == key
    assert key.encode() not in repr(key)
    assert len({key.derive("a"), key.derive("b"), key.derive("a", salt=b"1"), key.material}) == 4
    for bad in ("", key.encode()[1:], key.encode() * 2, "é" * 43):
        with pytest.raises(errors.InvalidKey):
            MasterKey.parse(bad)
