"""Format 3's table, envelope, screen, file names and passphrases."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from stega_core import (
    LANGUAGES,
    PROFILES,
    STYLES,
    cover,
    errors,
    hide,
    hide_with_passphrase,
    open_with_passphrase,
    reveal,
)
from stega_core.coders.interval import Interval, bounds_of
from stega_core.copies import unsealing
from stega_core.formats.v3 import screen
from stega_core.formats.v3.context import VoiceContext
from stega_core.formats.v3.envelope import SHORT_SIV, with_check
from stega_core.keys.passphrase import fold_further
from stega_core.story.folding import fold
from stega_core.story.voices import VOICES

KEY = bytes(range(64))
MESSAGE = VOICES["en", "message"]


def mac(data):
    keyed = HMAC(KEY[32:], SHA256())
    keyed.update(data)
    return keyed.finalize()


def test_the_envelope_is_as_the_formats_page_says():
    iv = mac(b"\0" + (3).to_bytes(8) + b"row" + b"secret")[:8]
    stream = Cipher(algorithms.AES(KEY[:32]), modes.CTR(iv + bytes(8))).encryptor()
    sealed = iv + stream.update(b"secret")
    assert SHORT_SIV.seal(KEY, b"secret", b"row") == sealed
    assert with_check(KEY, sealed) == iv[:4] + mac(b"\1" + iv[:4])[:1] + sealed[4:]


def test_the_tag_covers_every_bit_and_a_repeated_key_gives_another_stream():
    sealed = SHORT_SIV.seal(KEY, b"secret", b"row")
    flipped = [(int.from_bytes(sealed) ^ 1 << bit).to_bytes(14) for bit in range(8 * 14)]
    assert SHORT_SIV.unseal(KEY, flipped, b"row") is None
    assert SHORT_SIV.unseal(KEY, [*flipped[:3], sealed], b"row") == b"secret"
    assert SHORT_SIV.unseal(KEY, [sealed], b"other") is None
    assert SHORT_SIV.seal(KEY, b"secres", b"row")[8:13] != sealed[8:13]


def test_a_paste_tries_too_few_tags_for_a_false_opening(tiny, stretches, monkeypatch):
    assert unsealing.MAX_TRIALS < 2 ** (64 - 40)
    [text] = hide_with_passphrase(tiny, "pass", b"\xff" * 8, rng=Random(1))
    monkeypatch.setattr(unsealing, "MAX_TRIALS", 10)
    with pytest.raises(errors.RevealError, match="so many keys"):
        open_with_passphrase(tiny, "pass", text)


def test_each_language_has_a_voice_for_each_style_and_a_screen():
    assert set(VOICES) == {(code, style) for code in LANGUAGES for style in STYLES}
    assert set(screen.LISTS) == set(LANGUAGES)


def test_the_table_has_whatever_people_type_and_its_short_form_codes_alike(model):
    context, rng = VoiceContext(model, MESSAGE), np.random.default_rng(0)
    draft = context.draft(PROFILES["default"], [])
    for token in context.encode(
        fold("omg @Ann it’s **so** gooood :) 😂 see x.com -- 100% <3 ¿sí?")
    ):
        logits = rng.normal(0, 4, model.shape.vocabulary).astype(np.float32)
        whole, short = draft.table(logits), draft.table(logits, token)
        assert np.count_nonzero(whole.weights) > (0.95 if draft.tokens else 0.5) * len(logits)
        one, other = (
            Interval().narrow(bounds_of(t.weights), t.index(token)) for t in (whole, short)
        )
        assert one == other and len(short.tokens) < len(logits) / 2
        draft.choose(short, short.index(token))
    assert [whole.index(t) for t in (model.template.end, *model.encode("\n"))] == [None, None]


def test_the_screen_takes_whole_words_in_any_case():
    unfit = [("She was NAKED.", "en"), ("the murderer fled", "en"), ("He shot her", "en")]
    assert all(screen.is_unfit(*case) for case in unfit)
    assert not screen.is_unfit("The skilled class in Essex had begun to pass.", "en")


def test_carriers_and_decoys_pass_the_same_screen(tiny, key, monkeypatch):
    monkeypatch.setattr(screen, "is_unfit", lambda text, language: " the " in text)
    texts = [cover.carrier(tiny, key, b"x", bytes(16), 1).text, cover.decoy(tiny)]
    assert not any(" the " in text for text in texts)
    monkeypatch.setattr(screen, "is_unfit", lambda text, language: True)
    for write in (lambda: cover.carrier(tiny, key, b"x", bytes(16), 1), lambda: cover.decoy(tiny)):
        with pytest.raises(errors.WritingFailed):
            write()


def test_a_claim_about_the_sender_is_told_from_an_opinion():
    claims = ["My sister is ill", "we just got a dog", "I'm a nurse", "I tried it", "we didn't go"]
    opinions = ["In my opinion it's fine", "I'm a bit unsure", "I need a break", "I agreed"]
    assert all(map(screen.CLAIM.search, claims)) and not any(map(screen.CLAIM.search, opinions))


@pytest.mark.parametrize(
    ("name", "kept"), [("plan é.pdf", "plan é.pdf"), ("../.x\x1b.txt", "x_.txt")]
)
def test_a_file_keeps_a_safe_name(tiny, stretches, name, kept):
    [text] = hide_with_passphrase(tiny, "pass", b"\xff\0", name=name, rng=Random(1))
    found = open_with_passphrase(tiny, "pass", text)
    assert (found.secret, found.name) == (b"\xff\0", kept)


@pytest.mark.parametrize(
    "pair",
    [
        ("علی", "على"),
        ("Ёлка и ёж", "елка и еж"),
        ("کتاب\u200cها", "کتاب ها"),
        ("بله، نه؟", "بله,نه?"),
        ("你好、世界。", "你好, 世界."),
    ],
)
def test_a_passphrase_is_the_same_on_any_keyboard(pair):
    assert fold_further(pair[0]) == fold_further(pair[1])


def test_passphrases_that_differ_stay_apart():
    phrases = ["otter maple", "ottermaple", "otter, maple", "ötter maple", "мой", "мои"]
    assert len(set(map(fold_further, phrases))) == len(phrases)


def test_a_row_holds_the_tag_so_its_story_carries_only_the_secret(tiny, key):
    secret = b"\xff" * 20
    [story] = hide(tiny, key, secret, rng=Random(1))
    assert story.row.bit_length == 8 * (len(secret) + 2)
    assert reveal(tiny, [key], story.text, [story.row]).secret == secret
    salt = story.row.salt
    for changed in (salt[:-1] + bytes([salt[-1] ^ 1]), salt[:24], b""):
        with pytest.raises(errors.RevealError):
            reveal(tiny, [key], story.text, [replace(story.row, salt=changed)])


def test_short_secrets_with_rows_are_all_as_long(tiny, key):
    rows = [hide(tiny, key, b"\xff" * size, rng=Random(1))[0].row for size in (1, 3, 6)]
    assert {row.bit_length for row in rows} == {64}
