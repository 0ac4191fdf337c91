"""The TypeScript core against stega_core, each with the same cheap model."""

import hashlib
import json
from random import Random

import numpy as np
import pytest

import stega_core
from stega_core import AddressBook, Identity, Model, packing
from stega_core.copies.passages import passages
from stega_core.formats import CURRENT, FORMATS, v1
from stega_core.formats.v2.context import NOTE, TALE
from stega_core.formats.v3.context import VoiceContext
from stega_core.keys.passphrase import has_look_alikes
from stega_core.model import selftest
from stega_core.model.backend import Step
from stega_core.model.convert import convert
from stega_core.story.context import Predictor
from stega_core.story.profiles import NAMED
from stega_core.story.voices import VOICES
from stega_lab.measure import damage
from tests.core.families import FAMILIES, save_model
from tests.core.test_pastes import BEGINNINGS, CHAT, ENCODINGS, HEADERS
from tests.web.browsers import core_with, tiny_bundle

ANN, BOB = Identity(bytes([1]) * 32), Identity(bytes([2]) * 32)
PHRASE = "café noir"
TO_THEM, FROM_THEM = ({"contact": "Them", "own": own} for own in (True, False))


def book_of(own, other):
    return AddressBook(own, {"Them": other.card("0" * 64)})


def lock_of(own, other):
    return {"book": json.loads(book_of(own, other).to_json())}


@pytest.fixture(scope="module")
def core(browser):
    with core_with(browser, tiny_bundle()) as started:
        yield started


def test_the_kernels_pass_the_self_test(core):
    assert core.probe() == selftest.EXPECTED


def test_each_family_gives_the_same_bits(browser, tmp_path):
    bundles = {}
    for family in FAMILIES:
        save_model(family, tmp_path / family)
        bundles[family] = convert(tmp_path / family)
    tokens = Random(0).choices(range(257), k=75)
    with core_with(browser, *bundles.values()) as core:
        for family, bundle in bundles.items():
            backend = Model(family, bundle, threads=1).engine.backend
            [expected] = backend.forward([Step(backend.new_cache(), 0, tokens, 20)])
            core.load(bundle.fingerprint)
            core.logits([*tokens[:40], *[7] * 60], 1)  # What the cache held must not show.
            assert np.array_equal(np.float32(core.logits(tokens, 20)), expected), family


@pytest.mark.parametrize(("version", "prompt"), [(1, v1.CONTINUATION), (2, TALE), (2, NOTE)])
def test_the_older_formats_tables_are_the_same(core, tiny, version, prompt):
    context = FORMATS[version].context(tiny, prompt)
    for opening in ("Say that he went", 'He said, "Go (at 9', "At 5 p.", "a b c d e a b c d"):
        tokens = context.encode(opening)
        [[logits]] = tiny.engine.run([Predictor().logits(context, tokens)])
        drafts = [context.draft(profile, tokens) for profile in NAMED.values()]
        tables = [draft and draft.table(logits) for draft in drafts]
        expected = [table and [table.tokens.tolist(), table.weights.tolist()] for table in tables]
        assert core.olderTables(version, prompt, opening) == expected


def hashes_of_tables(model, voice, text):
    """As `tables` in web/test/harness.ts."""
    context = VoiceContext(model, voice)
    tokens = context.encode(text)
    [rows] = model.engine.run([Predictor().logits(context, tokens[:-1], len(tokens))])
    for profile in NAMED.values():
        draft, running = context.draft(profile, []), hashlib.sha256()
        for logits, token in zip(rows, tokens, strict=True):
            table = draft.table(logits)
            running.update(np.int32([table.tokens, table.weights]).tobytes())
            if (index := table.index(token)) is None:
                draft.extend([token])
            else:
                draft.choose(table, index)
        yield running.hexdigest()


def test_every_voices_tables_are_the_same(core, tiny):
    """The text repeats itself and its examples, and is long enough for each of a voice's stages."""
    for (language, style), voice in VOICES.items():
        text = f"Well. I was, I have {voice.examples.split()[-3]} my 字 é"
        if language == "en":
            text += f" {' '.join(voice.examples.split()[12:24] * 2)}! So I was the" + " of it" * 6
        assert core.tables(language, style, text) == [*hashes_of_tables(tiny, voice, text)], text


def test_secrets_are_packed_alike(core, tiny):
    texts = ["ok", "te espero en el puente", "Привет", "明天见", "\ufeffa\r\n", "<|im_end|>", "\0"]
    long = " ".join(Random(0).choices(["the", "and", "was", "to", "of\n", "in"], k=600))
    secrets = [*(text.encode() for text in (*texts, long)), b"\xff\0\0", b"\x80", bytes(70)]
    named = [(b"a", None, "the plan.txt"), (b"\xfe", "Ann", None), (b"the", "Аня", "字")]
    for secret, *names in [*((secret, None, None) for secret in secrets), *named]:
        [packed] = tiny.engine.run([packing.pack(tiny, packing.Contents(secret, *names))])
        assert core.pack(secret.hex(), *names) == packed.hex()
        assert core.unpack(3, packed.hex()) == [secret.hex(), *names]
    assert core.unpack(2, "ff010200")["error"] == "UnreadableSecret"


def test_a_decoy_is_as_long_as_its_routes_texts_and_opens_for_nobody(core, tiny):
    lock = lock_of(ANN, BOB)
    decoys = [core.decoy("contact", {})[0] for _ in range(9)]
    carriers = [core.hide(lock, "fe" * 8, {})[0] for _ in range(9)]
    lengths = [np.median([len(text.split()) for text in texts]) for texts in (decoys, carriers)]
    assert 0.6 < lengths[0] / lengths[1] < 1.6
    assert core.openAll(lock, decoys[0])["secrets"] == []


def test_random_secrets_cross_in_both_directions(core, tiny):
    rng = Random(0)
    for size in (1, 9, 9, 40, 100):
        secret = rng.randbytes(size)
        style, begin = rng.choice(list(stega_core.STYLES)), rng.choice([None, "“So,” café at 9"])
        texts = core.hide(lock_of(ANN, BOB), secret.hex(), {"style": style, "begin": begin or ""})
        assert texts[0].startswith(begin or "") and len(texts) == 1 + (len(secret) > 96)
        letter = stega_core.open_from_contacts(tiny, book_of(BOB, ANN), "\n\n".join(texts))
        assert (letter.secret, letter.own, letter.mended) == (secret, False, False)

        texts = stega_core.hide_for_contact(tiny, BOB, ANN.card("0" * 64), secret, begin=begin)
        opened = core.open(lock_of(ANN, BOB), "\n\n".join(reversed(texts)))
        assert opened == {"secret": secret.hex(), "key": FROM_THEM, "mended": False}


@pytest.mark.parametrize("profile", NAMED)
def test_each_profile_is_read(core, tiny, profile):
    [text] = stega_core.hide_with_passphrase(
        tiny, PHRASE, b"\xfe\x01", profile=profile, rng=Random(1)
    )
    assert core.open({"passphrase": PHRASE}, text)["secret"] == "fe01"


def test_a_damaged_copy_opens_whenever_stega_core_opens_it_and_is_never_misread(core, tiny):
    rng, opened = Random(0), []
    for _ in range(16):
        [text] = stega_core.hide_for_contact(tiny, BOB, ANN.card("0" * 64), b"\xfe\x01", rng=rng)
        copy = rng.choice(["", "Bob, [9:41]\n", "look at this\n\n> "]) + damage.anything(rng, text)
        try:
            expected = stega_core.open_from_contacts(tiny, book_of(ANN, BOB), copy).secret.hex()
        except stega_core.errors.NotFromContact:
            expected = None
        opened.append(core.open(lock_of(ANN, BOB), copy))
        assert opened[-1].get("secret") in (expected, "fe01"), copy
    assert sum(one.get("mended", False) for one in opened) >= 4


def test_repeats_are_ignored_and_two_secrets_are_refused(core):
    lock = lock_of(ANN, BOB)
    [one], [other] = (core.hide(lock, secret, {}) for secret in ("fe01", "fe02"))
    assert core.open(lock, f"{one}\n\n" * 6) == {"secret": "fe01", "key": TO_THEM, "mended": False}
    assert core.open(lock, f"{one}\n\n{other}")["error"] == "SeveralSecrets"


def test_a_chat_gives_every_secret_in_order_and_names_a_missing_part(core):
    lock, long = lock_of(ANN, BOB), Random(1).randbytes(100).hex()
    [one], [two], (first, second) = (core.hide(lock, s, {}) for s in ("fe01", "fe02", long))
    [theirs] = core.hide(lock_of(BOB, Identity(bytes(32))), "fe03", {})

    def chat(*stories):
        messages = [message for story in stories for message in (*CHAT * 4, story)]
        return "\n".join(f"[10:31] Ann: {message}" for message in messages)

    found = core.openAll(lock, chat(theirs, two, second, one, two, first))
    assert (found["secrets"], found["incomplete"]) == (["fe02", long, "fe01"], [])
    found = core.openAll(lock, chat(first, one))
    assert (found["secrets"], found["incomplete"]) == (["fe01"], [{"missing": [2], "parts": 2}])


def test_a_paste_opens_under_any_header_and_in_any_encoding(core, tiny):
    def written(begin):
        return stega_core.hide_for_contact(
            tiny, BOB, ANN.card("0" * 64), b"\xfe\x01", begin=begin, rng=Random(1)
        )[0]

    lock, english = lock_of(ANN, BOB), written("The rain had stopped.")
    chinese, spanish = written(BEGINNINGS["zh"]), written(BEGINNINGS["es"])
    copies = [header.format(chinese) for header in HEADERS] + [english[:-1]]
    for copy in [*copies, *(encode(spanish) for encode in ENCODINGS.values())]:
        assert core.openAll(lock, copy)["secrets"] == ["fe01"], copy
        assert core.passages(copy) == [p.offset for p in passages(CURRENT.clean(copy))], copy
    stranger = lock_of(Identity(bytes(32)), BOB)
    causes = [core.openAll(stranger, text)["cause"] for text in (english, "Hello.")]
    assert causes == ["key", "none"]


def test_the_same_passphrases_have_look_alikes(core):
    for phrase in ("على", "ёлка", "a\u200cb", "کتاب ها", "你好,吗", "a, b?", "café", "зима"):
        assert core.hasLookAlikes(phrase) == has_look_alikes(phrase)


@pytest.mark.parametrize("piece", ["a", "a. ", '"', "<a", " \n", "Ab cd. ", "字。", "\u0301"])
def test_the_longest_text_is_refused_for_little_work(core, piece):
    text = piece * (stega_core.MAX_TEXT_CHARS // len(piece))
    before = core.spent()
    assert core.open(lock_of(ANN, BOB), text)["error"] == "NotFromContact"
    assert core.spent() - before < 1500
