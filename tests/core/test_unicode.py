"""Hostile text costs no more than its length, and a passphrase is what its user meant."""

import unicodedata
from itertools import groupby
from random import Random

import pytest

from stega_core import MasterKey, digests, errors
from stega_core.formats.v1.folding import clean
from stega_core.keys import passphrase
from stega_core.keys.passphrase import fold_passphrase, passphrase_bytes

NASTY = "a \n\u302e\u1b44\u0301\u0323\u0345\u05b0\u064b\u0f73\uff9e\ufdfa\u200b\u1100\u1161é\u1ec7"


def hostile(rng, size):
    runs = [char * (size // 4) for char in rng.choices(NASTY, k=3)]
    return "a" + "".join(runs) + "".join(rng.choices(NASTY, k=size // 4))


@pytest.mark.parametrize(
    "work",
    [clean, passphrase_bytes, fold_passphrase, lambda text: digests([MasterKey(bytes(32))], text)],
    ids=["clean", "passphrase_bytes", "fold_passphrase", "digests"],
)
def test_normalising_hostile_text_takes_steps_in_proportion_to_it(work, monkeypatch):
    """The normaliser sorts each run of marks by insertion. This counts that sort's steps."""
    normalize, steps = unicodedata.normalize, []

    def counting(form, text):
        parts = "".join(normalize(form.replace("C", "D"), char) for char in text)
        for _, run in groupby(map(unicodedata.combining, parts), bool):
            seen = {}
            for kind in run:
                steps.append(1 + sum(count for other, count in seen.items() if other > kind))
                seen[kind] = seen.get(kind, 0) + 1
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", counting)
    rng = Random(1)
    known = ["a" + "\u302e" * 1000 + "\u1b44" * 1000, "a" + "\u0301" * 1000 + "\u0323" * 1000]
    for text in [*known, *(hostile(rng, 2000) for _ in range(20))]:
        steps.clear()
        work(text)
        assert sum(steps) <= 40 * len(text)


def test_folding_never_makes_a_text_much_longer():
    everything = "".join(map(chr, range(0x80, 0x1F200)))
    assert max(len(clean(everything[at : at + 8])) for at in range(0, len(everything), 8)) <= 32


def test_the_older_passphrase_rule_is_still_nfc():
    rng = Random(2)
    for _ in range(500):
        text = "x" + "".join(rng.choices(NASTY, k=12))
        assert passphrase_bytes(text) == unicodedata.normalize("NFC", text).strip().encode()


@pytest.mark.parametrize(
    ("meant", "typed"),
    [
        ("otter's maple", "Otter’s maple "),
        ("otter maple", "\u200fotter\xa0 maple\ufe0f\n"),
        ('"ok" -- fine...', "“Ok” — fine…"),
        ("élan vie\u0302\u0323t", "E\u0301lan vi\u1ec7t"),
        ("ёлка зима", "Ёлка зима"),
        ("қала бар", "Қала бар"),
        ("کد 123", "كد ۱٢۳"),
        ("iyi gün", "İyi gün"),
        ("pin 42", "ｐｉｎ\u3000４２"),
        ("한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"),
    ],
)
def test_a_passphrase_gives_the_same_bytes_however_it_is_typed(meant, typed):
    assert fold_passphrase(typed) == fold_passphrase(meant)


def test_passphrases_that_differ_stay_apart():
    phrases = ["otter maple", "otter Maple", "ottermaple", "ötter maple", "otter-maple", "oTter"]
    assert len(set(map(fold_passphrase, [*phrases, "otter"]))) == 7
    assert fold_passphrase("Café  noir") == b"cafe\xcc\x81 noir"
    with pytest.raises(errors.EmptyPassphrase):
        fold_passphrase("\u200b\xa0")
    with pytest.raises(errors.InvalidPassphrase):
        fold_passphrase("a\udcff")


def test_the_passphrase_rule_asks_unicode_only_about_assigned_characters():
    everything = "".join(map(chr, range(0x10000)))
    asked = passphrase._COMPOSED.findall(everything) + passphrase._MARKS.findall(everything)
    assert len(asked) > 11000
    assert "Cn" not in set(map(unicodedata.category, "".join(asked)))
