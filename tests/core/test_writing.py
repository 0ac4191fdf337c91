"""Styles, profiles, own first words, the alphabet and decoys."""

import json
import re
from random import Random

import numpy as np
import pytest

from bot.sandbox.text import as_stored, as_typed
from stega_core import (
    STYLES,
    check_request,
    cover,
    cover_story,
    digests,
    errors,
    hide,
    hide_with_passphrase,
    hiding,
    reveal,
    reveal_with_passphrase,
)
from stega_core.copies import probing
from stega_core.formats.v3.tables import VoiceDraft
from stega_core.story import alphabet, folding, layout, phrases
from stega_core.story.alphabet import Position, State
from stega_core.story.tables import Table


def test_it_is_the_default_and_shorter(model, key, story, newer, secret):
    assert (newer.row.version, newer.row.lead) == (3, 0)
    assert newer.row.bit_length <= story.row.bit_length - 64
    assert len(newer.text.split()) < len(story.text.split())
    assert reveal(model, [key], newer.text, [newer.row]).secret == secret
    assert re.fullmatch(r'[A-Z].*[.!?]["\)]?', newer.text, re.DOTALL)
    assert as_stored(as_typed(newer.text)).text == newer.text


@pytest.mark.parametrize("style", STYLES)
def test_each_style_opens_with_a_row_and_with_a_passphrase(tiny, key, style, stretches):
    [story] = hide(tiny, key, "é", rng=Random(1), prompt="a lighthouse, at night.", style=style)
    assert story.row.prompt.startswith(f"en {style}:")
    assert story.row.topic == "a lighthouse, at night."
    assert reveal(tiny, [key], story.text, [story.row]).secret == "é".encode()
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), style=style)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


@pytest.mark.parametrize("profile", ["compact", "calm", "paper", "flc", "vlc"])
def test_each_profile_opens(tiny, key, profile, stretches):
    [story] = hide(tiny, key, b"x", rng=Random(1), profile=profile)
    assert reveal(tiny, [key], story.text, [story.row]).secret == b"x"
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), profile=profile)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


def test_a_row_names_its_topic_in_each_format(story, newer):
    assert re.fullmatch(r"[A-Z]\w+, an? .* S?[Hh]e .*[a-z]", story.row.topic)
    assert re.fullmatch("an? [a-z ]+ who [a-z -]+", newer.row.topic)


@pytest.mark.parametrize(
    "begin",
    [
        "Yesterday I",
        "hey all - it’s 9:30 (really)! 🎉",
        "Hi Sam. Sorry for the late reply. We got",
        "The shop was shut.",
        '"Wait," she said',
        "¿Dónde está el café?",
        "Привет, друзья",
    ],
)
def test_a_text_starts_with_exactly_the_users_words(tiny, key, begin, stretches):
    [story] = hide(tiny, key, b"x", rng=Random(1), begin=begin)
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), begin=begin)
    for written in (story.text, text):
        assert written.startswith(begin)
        assert not (begin[-1].isalpha() and written[len(begin)].isalpha())
    assert begin not in story.row.prompt
    assert reveal(tiny, [key], f"Ann: {story.text}", [story.row]).secret == b"x"
    assert reveal_with_passphrase(tiny, "pass", f"Ann wrote:\n{text}") == b"x"


@pytest.mark.parametrize(
    "begin",
    [
        "Hi all 🎉 Big news! We moved. Party: Friday at 7.",
        "Hey team: Good news! Venue: The Old Mill. Time: Friday at 7. Bring: Snacks.",
        "नमस्ते। आप कैसे हैं।",
    ],
)
def test_an_exact_copy_opens_with_no_budget_for_searching(tiny, begin, stretches, monkeypatch):
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), begin=begin)
    monkeypatch.setattr(probing, "_ALLOWANCE", -10_000)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


def test_the_shortest_stories_open(model, stretches):
    for seed in range(3):
        [text] = hide_with_passphrase(
            model, "p", b"ok", rng=Random(seed), profile="compact", begin="Hi."
        )
        assert reveal_with_passphrase(model, "p", text) == b"ok"


def test_the_users_words_may_have_no_spaces(model, key):
    [story] = hide(model, key, b"x", rng=Random(1), begin="昨天我去了公园，")
    assert story.text.startswith("昨天我去了公园，")
    assert reveal(model, [key], f"Ann: {story.text}", [story.row]).secret == b"x"


def test_a_story_in_a_rut_is_given_up_long_before_the_limit(tiny, key, work, monkeypatch):
    [word] = tiny.encode(" the")
    monkeypatch.setattr(VoiceDraft, "table", lambda *given: Table(np.array([word]), np.array([1])))
    monkeypatch.setattr(hiding, "ATTEMPTS", 1)
    tokens, outcome = work(lambda: hide(tiny, key, b"\xff", rng=Random(1), profile="compact"))
    assert outcome is errors.WritingFailed and tokens < 200


def test_stories_with_the_same_first_words_are_told_apart(tiny, key):
    begin = "Good morning to all of you, and welcome to another week of news from the garden"
    stories = [hide(tiny, key, bytes([n]), rng=Random(n), begin=begin)[0] for n in range(6)]
    rows = [story.row for story in stories]
    assert len({row.digest for row in rows}) == 1
    assert reveal(tiny, [key], stories[5].text, rows).secret == b"\5"


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (errors.UnknownStyle, {"style": "poem"}),
        *(
            (errors.InvalidBegin, {"begin": begin})
            for begin in (
                " ",
                "?!",
                "a" * 201,
                "so -- yes",
                "hi :)",
                "hi @ann",
                "a\0",
                "a\ud800",
                "No. " * 5,
            )
        ),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_bad_style_or_begin_is_refused_without_a_model(key, error, options):
    with pytest.raises(error):
        check_request(b"x", **options)
    with pytest.raises(error):
        hide(None, key, b"x", **options)


def spelled(pieces):
    state = State()
    for piece in pieces:
        outline = alphabet.outline(piece)
        state = state and outline and alphabet.advance(state, outline)
    return state


def test_the_alphabet_takes_other_scripts_whole_or_a_byte_at_a_time():
    for text in (
        "It cost $4.50, or 20% (at 9:30).",
        "हिन्दी में।",
        "他说：「你好。」",
        "cafe\u0301 x—y!",
    ):
        in_bytes = [bytes([byte]).decode(errors="surrogateescape") for byte in text.encode()]
        assert alphabet.ends_sentence(spelled(text), "")
        assert spelled(in_bytes) == spelled(text)
    for text in (
        "a\u030a",
        "a\u200b",
        "a\u2019",
        "a\udce2\udc82a",
        "a\udc80",
        "a\udcc0\udca0",
        "a\udce0\udc81",
    ):
        assert not spelled(text)


def test_whatever_the_alphabet_spells_survives_a_chat_and_folds_to_itself():
    rng = Random(4)
    pieces = [" the", " D", "re", " a", "m", " Я", "字", "。", " ", "3", *"'-/,.:;?\"()$%&—", '."']
    for _ in range(1500):
        text, state = "Ada", State(Position.WORD)
        while len(text) < 30 or not alphabet.ends_sentence(state, text.split()[-1]):
            piece = rng.choice(pieces)
            following = alphabet.advance(state, alphabet.outline(piece))
            if following and alphabet.admits_word(" " + (text + piece).split(" ")[-1]):
                text, state = text + piece, following
        laid_out = layout.paragraphs(text)
        shown = as_stored(as_typed(laid_out))
        assert (shown.text, shown.entities) == (laid_out, ())
        assert folding.fold(laid_out) == folding.fold(laid_out.replace("\n", "")) == text


def test_a_text_with_no_spaces_finds_its_row(key, newer):
    found = digests([key], newer.text.replace(" ", "").upper())
    assert newer.row.digest in found
    line = "昨天我去了公园，看见很多人在那里散步。天气很好，孩子们在草地上玩，老人们坐在树下。"
    first, spare = phrases.LETTERS.pair(line, 0)
    pasted = {content for _, _, content in phrases.LETTERS.of(f"小王：{line[:9]}\n{line[9:]}")}
    assert {first, spare} <= pasted


def test_a_prompt_with_no_words_is_no_topic(tiny, key):
    [story] = hide(tiny, key, b"x", rng=Random(1), prompt="?")
    assert "?" not in story.row.prompt


@pytest.mark.parametrize(
    ("route", "overhead"), [("database", 0), ("contact", 12), ("passphrase", 14)]
)
def test_a_decoy_is_a_real_hide_on_its_route(tiny, route, overhead, stretches, monkeypatch):
    seen, seal = [], hiding.aside

    def noting(work):
        message = yield from seal(work)
        seen.append(len(message))
        return message

    monkeypatch.setattr(hiding, "aside", noting)
    monkeypatch.setattr(cover, "_SPREAD", 0)
    assert cover_story(tiny, route=route).split()
    assert set(seen) <= {overhead + 8, overhead + 9}


def test_every_carrier_and_decoy_holds_as_many_bits(tiny, key, monkeypatch):
    written, carrier = [], cover.carrier

    def noting(*arguments):
        written.append(carrier(*arguments))
        return written[-1]

    monkeypatch.setattr(cover, "carrier", noting)
    for secret in (b"ok", b"\xff" * 22, b"\xff" * 23, b"see you at the old bridge, at nine"):
        count = cover.carriers_for([s.row for s in hide(tiny, key, secret)])
        stories = [cover.carrier(tiny, key, secret, bytes(16), part + 1) for part in range(count)]
        text = "\n\n".join(story.text for story in stories)
        assert reveal(tiny, [key], text, [story.row for story in stories]).secret == secret
    assert cover.decoy(tiny) == written[-1].text
    assert len({story.row.bit_length for story in written}) == 1


@pytest.mark.parametrize("seed", [25, 39])
def test_a_cut_before_the_last_few_bits_is_not_called_a_change(model, key, seed):
    [story] = hide(model, key, b"\xff\x00 a\r\nb\n", prompt="a lighthouse", rng=Random(seed))
    cut = " ".join(story.text.split()[:25])
    assert cut.endswith(".")
    with pytest.raises(errors.StoryCutShort):
        reveal(model, [key], cut, [story.row])


def test_each_failure_names_its_cause_and_can_be_worded_again(tiny, key):
    stories = hide(tiny, key, Random(1).randbytes(170), rng=Random(1))
    (first, second), rows = [story.text for story in stories], [story.row for story in stories]
    cases = [
        (errors.MissingParts, "part 2 is missing", first),
        (errors.StoryCutShort, "Part 2 of 2: .* cut short", f"{first}\n{second[:200]}"),
        (errors.StoryChanged, "Part 1 of 2: The beginning", f"{first[20:]}\n{second}"),
    ]
    for error, words, text in cases:
        with pytest.raises(error, match=words) as caught:
            reveal(tiny, [key], text, rows)
        assert str(error(**json.loads(json.dumps(caught.value.parameters)))) == str(caught.value)


def test_a_story_that_a_reader_would_split_otherwise_is_never_returned(tiny, key, monkeypatch):
    def split_otherwise(model, line):
        return [*model.encode(line[:30]), *model.encode(" "), *model.encode(line[30:])]

    monkeypatch.setattr(hiding, "ATTEMPTS", 2)
    monkeypatch.setattr(hiding, "tokens_of", split_otherwise)
    with pytest.raises(errors.WritingFailed):
        hide(tiny, key, b"x", rng=Random(1))
    with pytest.raises(errors.WritingFailed):
        hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), begin="It rained.")
