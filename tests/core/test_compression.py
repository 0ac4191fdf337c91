"""Packing is lossless for any bytes, and its sizes come in steps."""

from random import Random

import pytest

from stega_core import MAX_SECRET_BYTES, compression, errors
from stega_core.compression import pack, padded_size, unpack


def round_trip(model, secrets):
    packed = model.engine.run(pack(model, secret) for secret in secrets)
    assert model.engine.run(unpack(model, piece) for piece in packed) == secrets
    return packed


def test_any_bytes_come_back(model):
    rng = Random(1)
    texts = [
        "a",
        " a ",
        "\r\n\t",
        "Привет, 世界 👩‍👩‍👧",
        "e\u0301",
        "\ufffd",
        "<|im_end|>",
        "x" * 60,
    ]
    pieces = [b"\0", b"\xff", b"\x80", b"\xc3", b" ", b"the", "é".encode(), b"\x04", b"\n"]
    secrets = [text.encode() for text in texts] + [bytes([n]) for n in range(0, 256, 5)]
    secrets += [b"".join(rng.choices(pieces, k=rng.randint(1, 8))) for _ in range(40)]
    secrets += [bytes(range(256)), bytes(range(128)), rng.randbytes(MAX_SECRET_BYTES)]
    for secret, packed in zip(secrets, round_trip(model, secrets), strict=True):
        assert len(packed) == padded_size(len(packed)) <= padded_size(len(secret) + 2)


def test_english_shrinks_to_a_third(model, secret):
    [packed] = round_trip(model, [secret])
    assert len(packed) <= 12


def test_a_text_longer_than_a_window_comes_back(model, monkeypatch):
    monkeypatch.setattr(compression, "_WINDOW", 16)
    monkeypatch.setattr(compression, "PASS_TOKENS", 8)
    text = b"We will meet by the river when the rain has stopped, and walk to the town. " * 3
    assert len(round_trip(model, [text])[0]) < len(text) / 2


def test_sizes_come_in_steps():
    steps = [8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 96]
    assert sorted({padded_size(size) for size in range(1, 97)}) == steps


def test_unpacking_is_bounded(model, monkeypatch):
    [packed] = model.engine.run([pack(model, b"one two three four five six seven eight nine")])
    monkeypatch.setattr(compression, "MAX_SECRET_BYTES", 4)
    for bad in (packed, b"\xff12345\x80", b"\xff\x80", b"\xffno end"):
        with pytest.raises(errors.UnreadableSecret):
            model.engine.run([unpack(model, bad)])
