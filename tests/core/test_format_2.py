"""What format 2 adds: styles, own first words, a short envelope and a wider alphabet."""

import json
import re
from dataclasses import replace
from random import Random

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
    parts,
    passphrase,
    probing,
    reveal,
    reveal_with_passphrase,
    revealing,
    rowless,
)
from stega_core.compression import finely_padded_size
from stega_core.envelope import CTR_HMAC
from stega_core.hiding import hide_with, write_stories
from stega_core.story import layout, scripts
from stega_core.story.alphabet import Place, State
from stega_core.story.candidates import Draft, Table
from stega_core.story.context import Context
from stega_core.story.profiles import PROFILES
from stega_core.story.remarks import has_remark
from stega_core.versions import FORMAT_2


def test_it_is_the_default_and_shorter(model, key, story, newer, secret):
    assert (newer.row.version, newer.row.lead) == (2, 0)
    assert newer.row.bit_length <= story.row.bit_length - 64
    assert len(newer.text.split()) < len(story.text.split())
    assert reveal(model, [key], newer.text, [newer.row]).secret == secret
    assert re.fullmatch(r'[A-Z].*[.!?]["\)]?', newer.text, re.DOTALL)
    assert as_stored(as_typed(newer.text)).text == newer.text


def test_small_secrets_are_padded_finely():
    sizes = [*range(4, 34, 2), *range(36, 68, 4), 80]
    assert sorted({finely_padded_size(size) for size in range(1, 81)}) == sizes


def test_the_envelope_has_eight_bytes_of_tag_that_cover_every_bit():
    key = bytes(range(64))
    sealed = CTR_HMAC.seal(key, b"secret", b"row")
    number = int.from_bytes(sealed)
    flipped = [(number ^ 1 << bit).to_bytes(14) for bit in range(8 * 14)]
    assert CTR_HMAC.unseal(key, flipped, b"row") is None
    assert CTR_HMAC.unseal(key, [*flipped[:3], sealed], b"row") == b"secret"
    assert CTR_HMAC.unseal(key, [sealed], b"other") is None
    assert b"secret" not in sealed


@pytest.mark.parametrize("style", STYLES)
def test_each_style_opens_with_a_row_and_with_a_passphrase(tiny, key, style, stretches):
    [story] = hide_with(Random(1), tiny, key, "é", "a lighthouse, at night.", style=style)
    assert STYLES[style].request in story.row.prompt
    assert story.row.topic == "a lighthouse, at night."
    assert reveal(tiny, [key], story.text, [story.row]).secret == "é".encode()
    [text] = passphrase.hide_with(Random(1), tiny, "pass", b"x", style=style)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


@pytest.mark.parametrize("profile", ["compact", "paper", "flc", "vlc"])
def test_each_profile_opens(tiny, key, profile, stretches):
    [story] = hide_with(Random(1), tiny, key, b"x", profile=profile)
    assert reveal(tiny, [key], story.text, [story.row]).secret == b"x"
    [text] = passphrase.hide_with(Random(1), tiny, "pass", b"x", profile=profile)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


def test_a_row_names_its_topic_in_either_format(story, newer):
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
    [story] = hide_with(Random(1), tiny, key, b"x", begin=begin)
    [text] = passphrase.hide_with(Random(1), tiny, "pass", b"x", begin=begin)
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
    [text] = passphrase.hide_with(Random(1), tiny, "pass", b"x", begin=begin)
    monkeypatch.setattr(probing, "_ALLOWANCE", -10_000)
    assert reveal_with_passphrase(tiny, "pass", text) == b"x"


def test_the_shortest_stories_open(model, stretches):
    for seed in range(3):
        [text] = passphrase.hide_with(Random(seed), model, "p", b"ok", None, "compact", begin="Hi.")
        assert reveal_with_passphrase(model, "p", text) == b"ok"


def test_the_users_words_may_have_no_spaces(model, key):
    [story] = hide_with(Random(1), model, key, b"x", begin="昨天我去了公园，")
    assert story.text.startswith("昨天我去了公园，")
    assert reveal(model, [key], f"Ann: {story.text}", [story.row]).secret == b"x"


def test_a_story_in_a_rut_is_given_up_long_before_the_limit(tiny, key, work, monkeypatch):
    table = Draft.table
    monkeypatch.setattr(Draft, "table", lambda *given: Table(table(*given).tokens[:1], [1]))
    monkeypatch.setattr(parts, "ATTEMPTS", 1)
    tokens, outcome = work(hide_with, Random(1), tiny, key, b"\xff", None, "compact")
    assert outcome is errors.WritingFailed and tokens < 200


def test_stories_with_the_same_first_words_are_told_apart(tiny, key):
    begin = "Good morning to all of you, and welcome to another week of news from the garden"
    stories = [hide_with(Random(n), tiny, key, bytes([n]), begin=begin)[0] for n in range(6)]
    rows = [story.row for story in stories]
    assert len({row.digest for row in rows}) == 1
    assert reveal(tiny, [key], stories[5].text, rows).secret == b"\5"


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (errors.UnknownStyle, {"style": "poem"}),
        (errors.UnknownStyle, {"style": "diary", "version": 1}),
        (errors.UnknownVersion, {"version": 3}),
        (errors.UnknownVersion, {"version": "2"}),
        (errors.InvalidBegin, {"begin": "Once", "version": 1}),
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
def test_a_bad_style_begin_or_version_is_refused_without_a_model(key, error, options):
    with pytest.raises(error):
        check_request(b"x", **options)
    with pytest.raises(error):
        hide(None, key, b"x", **options)


def spelled(pieces):
    state = State()
    for piece in pieces:
        outline = scripts.outline(piece)
        state = state and outline and scripts.advance(state, outline)
    return state


def test_the_alphabet_takes_other_scripts_whole_or_a_byte_at_a_time():
    for text in (
        "It cost $4.50, or 20% (at 9:30).",
        "हिन्दी में।",
        "他说：「你好。」",
        "cafe\u0301 x—y!",
    ):
        in_bytes = [bytes([byte]).decode(errors="surrogateescape") for byte in text.encode()]
        assert scripts.ends_sentence(spelled(text), "")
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
        text, state = "Ada", State(Place.WORD)
        while len(text) < 30 or not scripts.ends_sentence(state, text.split()[-1]):
            piece = rng.choice(pieces)
            following = scripts.advance(state, scripts.outline(piece))
            if following and scripts.admits_word(" " + (text + piece).split(" ")[-1]):
                text, state = text + piece, following
        laid_out = layout.paragraphs(text)
        shown = as_stored(as_typed(laid_out))
        assert (shown.text, shown.entities) == (laid_out, ())
        assert FORMAT_2.fold(laid_out) == FORMAT_2.fold(laid_out.replace("\n", "")) == text


def test_a_text_with_no_spaces_finds_its_row(key, newer):
    found = digests([key], newer.text.replace(" ", "").upper())
    assert newer.row.digest in found
    line = "昨天我去了公园，看见很多人在那里散步。天气很好，孩子们在草地上玩，老人们坐在树下。"
    first, spare = FORMAT_2.phrases.pair(line, 0)
    pasted = {content for _, _, content in FORMAT_2.phrases.of(f"小王：{line[:9]}\n{line[9:]}")}
    assert {first, spare} <= pasted


def test_no_phrase_of_the_prompt_can_be_written(model):
    context = Context(model, FORMAT_2.rules, "Write about a fox in the old barn today.\n")
    logits = model.engine.run([_logits(context, "I saw a fox in the")])[0]
    [old] = model.encode(" old")
    logits[old] = logits.max() + 9
    for rules, offered in (
        (context.rules, False),
        (replace(context.rules, bars_prompt=False), True),
    ):
        draft = replace(context, rules=rules).draft(
            PROFILES["default"], model.encode("I saw a fox in the")
        )
        assert (old in draft.table(logits).tokens) == offered


def _logits(context, line):
    return (yield replace(context.feed, tokens=[*context.feed.tokens, *context.encode(line)]))[
        0
    ].copy()


def test_remarks_and_strays_into_another_script_are_caught_but_not_in_the_users_words():
    for line in (
        "Sure, a cat sat.",
        "Short Tale: a cat",
        "It sat. I hope this helps!",
        "I slept. I will write another diary entry soon.",
        "It was 行",
    ):
        assert has_remark("It is about a cat.", line, 0)
    assert not has_remark("", "Sure, I hope this helps. It sat.", 24)
    assert not has_remark("It is about this: a message in a bottle", "I read the message.", 0)
    assert not has_remark("", "Привет, друзья", 6)


def test_a_prompt_with_no_words_is_no_topic(tiny, key):
    [story] = hide_with(Random(1), tiny, key, b"x", "?")
    assert "?" not in story.row.prompt


def test_a_decoy_is_a_real_hide_of_a_secrets_size(tiny, monkeypatch):
    hidden = []

    def noting(*arguments, **options):
        hidden.extend(hide(*arguments, **options))
        return hidden[-1:]

    monkeypatch.setattr(cover, "hide", noting)
    texts = [cover_story(tiny, prompt="a fox", style="diary") for _ in range(8)]
    assert texts == [story.text for story in hidden]
    assert len({story.row.bit_length for story in hidden}) > 1
    assert {(story.row.topic, "diary" in story.row.prompt) for story in hidden} == {("a fox", True)}


def test_every_carrier_and_decoy_holds_as_many_bits(tiny, key, version, monkeypatch):
    written = []

    def noting(*arguments):
        written.extend(write_stories(*arguments))
        return written[-1:]

    monkeypatch.setattr(cover, "write_stories", noting)
    for secret in (b"ok", b"\xff" * 22, b"\xff" * 23, b"see you at the old bridge, at nine"):
        count = cover.carriers_for([s.row for s in hide(tiny, key, secret, version=version)])
        stories = [
            cover.carrier(tiny, key, secret, bytes(16), part + 1, version=version)
            for part in range(count)
        ]
        text = "\n\n".join(story.text for story in stories)
        assert reveal(tiny, [key], text, [story.row for story in stories]).secret == secret
    assert cover.decoy(tiny, version=version) == written[-1].text
    assert len({story.row.bit_length for story in written}) == 1


def test_each_failure_names_its_cause_and_can_be_worded_again(tiny, key):
    stories = hide_with(Random(1), tiny, key, Random(1).randbytes(170))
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

    monkeypatch.setattr(parts, "ATTEMPTS", 2)
    for module in (revealing, rowless):
        monkeypatch.setattr(module, "tokens_of", split_otherwise)
    with pytest.raises(errors.WritingFailed):
        hide_with(Random(1), tiny, key, b"x")
    with pytest.raises(errors.WritingFailed):
        passphrase.hide_with(Random(1), tiny, "pass", b"x", begin="It rained.")
