"""Packing is lossless for any bytes, and its sizes come in steps."""

from pathlib import Path
from random import Random

import pytest

from stega_core import MAX_SECRET_BYTES, errors, packing
from stega_core.formats import FORMATS
from stega_core.packing import CONTEXTS, Contents, language_of, pack, padded_size, unpack
from stega_lab.study.everyday import everyday_secrets


def round_trip(model, secrets):
    packed = model.engine.run(pack(model, Contents(secret)) for secret in secrets)
    assert model.engine.run(unpack(model, piece) for piece in packed) == [*map(Contents, secrets)]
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
        assert len(packed) == padded_size(len(packed)) <= padded_size(len(secret) + 4)


def test_english_shrinks_to_a_third(model, secret):
    [packed] = round_trip(model, [secret])
    assert len(packed) <= 12


def test_a_text_longer_than_a_window_comes_back(model, monkeypatch):
    monkeypatch.setattr(packing, "_WINDOW", 16)
    monkeypatch.setattr(packing, "PASS_TOKENS", 8)
    text = b"We will meet by the river when the rain has stopped, and walk to the town. " * 3
    assert len(round_trip(model, [text])[0]) < len(text) / 2


def test_sizes_come_in_steps():
    steps = [*range(3, 33), *range(36, 68, 4), 80, 96]
    assert sorted({padded_size(size) for size in range(1, 97)}) == steps


def test_unpacking_is_bounded(model, monkeypatch):
    [packed] = round_trip(model, [b"one two three four five six seven eight nine"])
    monkeypatch.setattr(packing, "MAX_SECRET_BYTES", 4)
    with pytest.raises(errors.UnreadableSecret):
        model.engine.run([unpack(model, packed)])
    for bad in (b"\xff\x80", b"\xffno end", b"\xff" + bytes(9000) + b"\x80"):
        with pytest.raises(errors.UnreadableSecret):
            model.engine.run([FORMATS[2].unpack(model, bad, int)])


def test_a_secret_is_packed_in_its_own_languages_context(tiny):
    lines = (Path(__file__).parent / "secrets.tsv").read_text().splitlines()
    pairs = [line.split("\t") for line in lines] + [["en", s.decode()] for s in everyday_secrets()]
    guesses = [(code, language_of(s)) for code, s in pairs]
    assert {guess for code, guess in guesses if code == "en"} == {"en"}
    assert sum(code != guess for code, guess in guesses) <= 3

    round_trip(tiny, [" ".join(context[:2]).encode() for context in CONTEXTS.values()])


def test_a_spanish_secret_shrinks_by_half(model):
    secret = "Mañana no puedo ir. Diles que tengo gripe.".encode()
    [packed] = round_trip(model, [secret])
    assert len(packed) <= len(secret) / 2


def test_the_formats_page_has_every_context_in_order():
    page = (Path(__file__).parents[2] / "docs" / "format.md").read_text()
    blocks = [
        f"{n}. `{code}`\n\n" + "".join(f"       {line}\n" for line in lines)
        for n, (code, lines) in enumerate(CONTEXTS.items())
    ]
    assert "\n".join(blocks) in page
