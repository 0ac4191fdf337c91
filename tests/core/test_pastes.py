"""Stories as people really paste them: under headers, re-encoded, and among others."""

import html
import json
import re
import textwrap
import unicodedata
from functools import cache
from random import Random

import pytest

from stega_core import (
    Passphrase,
    Revealed,
    digests,
    errors,
    hide,
    hide_with_passphrase,
    open_with_passphrase,
    reveal,
    reveal_with,
)
from stega_core.copies.passages import passages
from stega_core.formats import CURRENT
from stega_core.keys.passphrase import has_look_alikes
from stega_core.story.folding import composed
from tests.core.conftest import OLD_STORIES

SECRET = b"\xffthe key"
BEGINNINGS = {
    "es": "Mañana iré al café, señor.",
    "zh": "我们今天去了公园。",
    "ko": "오늘 비가 왔다.",
}
HEADERS = [
    "李明 2026/12/29 15:02\n{}",
    "李明 2026/12/29 15:02 {}",
    "李明 2026年12月29日 下午3:02\n{}",
    "李明：{}",
    "علی رضایی، [۱۴۰۵/۱۰/۰۸ ۱۵:۰۲]\n{}",
    "علی ۱۴۰۵/۱۰/۰۸ ۱۵:۰۲ {}",
    "Анна Ли, 29 дек. 2026 г. в 15:02\n{}",
    "राम 29-12-2026 15:02\n{}",
    "12/29/26, 3:02 PM - Dr. Ann Lee: {}",
    "Ann Lee — Yesterday at 3:02 p.m. {}",
    "2026-12-29T15:02:11Z <ann> {}",
]
ENCODINGS = {
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "colour codes": lambda text: "\x1b[1;32m" + text.replace(" l", " \x1b[0ml") + "\x1b(B\x1b[m",
    "a terminal's link": lambda text: f"\x1b]8;;tg://user\x1b\\Ann\x1b]8;;\x07\n{text}",
    "a terminal's frame": lambda text: "\n".join(f"│ {x} │" for x in textwrap.wrap(text, 60)),
    "a JSON export": lambda text: json.dumps({"from": "Ann", "text": text}, indent=1),
    "an HTML export": lambda text: "<div>" + html.escape(text).replace(",", "&#44;") + "</div>",
    "Markdown's escapes": lambda text: re.sub(r"[.!-]", r"\\\g<0>", text),
}
CHAT = [
    "ok",
    "see you there",
    "Did anyone call the plumber?",
    "haha yes",
    "Not yet. I will tomorrow.",
]


@cache
def locked(tiny, seed, secret=SECRET, phrase="pass", **options):
    """Only for tests that use `stretches`."""
    return hide_with_passphrase(tiny, phrase, secret, rng=Random(seed), **options)


def secrets_in(tiny, text):
    found = reveal_with(tiny, [Passphrase("pass")], text)
    return [one.secret if isinstance(one, Revealed) else one.missing for one in found]


def test_a_header_in_any_script_is_passed_over(tiny, key, stretches):
    [text] = locked(tiny, 1, begin=BEGINNINGS["zh"])
    [story] = hide(tiny, key, SECRET, rng=Random(1), begin=BEGINNINGS["zh"])
    for header in HEADERS:
        assert open_with_passphrase(tiny, "pass", header.format(text)) == Revealed(SECRET, b"")
        assert reveal(tiny, [key], header.format(story.text), [story.row]).secret == SECRET


@pytest.mark.parametrize("language", ["es", "ko"])
def test_a_copy_in_another_encoding_gives_the_clean_result(tiny, key, stretches, language):
    [text] = locked(tiny, 1, begin=BEGINNINGS[language])
    [story] = hide(tiny, key, SECRET, rng=Random(1), begin=BEGINNINGS[language])
    for name, encode in ENCODINGS.items():
        assert open_with_passphrase(tiny, "pass", encode(text)) == Revealed(SECRET, b""), name
        revealed = reveal(tiny, [key], encode(story.text), [story.row])
        assert (revealed.secret, revealed.mended) == (SECRET, False), name
        assert story.row.digest in digests([key], encode(story.text)), name


def test_a_story_with_combining_marks_of_its_own_opens_as_it_stands(tiny, key, stretches):
    begin = unicodedata.normalize("NFD", BEGINNINGS["es"])
    [text] = locked(tiny, 1, begin=begin)
    [story] = hide(tiny, key, SECRET, rng=Random(1), begin=begin)
    assert composed(text) != text
    assert open_with_passphrase(tiny, "pass", text) == Revealed(SECRET, b"")
    assert reveal(tiny, [key], story.text, [story.row]).secret == SECRET


def test_first_words_hold_nothing_that_only_a_newer_reader_would_undo():
    for begin in ("Hi\\, all", "Tom &amp; Ann", "Hi \x1b[0mall", "Hi │ all"):
        with pytest.raises(errors.InvalidBegin):
            locked(None, 1, begin=begin)


@pytest.mark.parametrize("begin", ["The rain had stopped.", "I went home early.", "We met at six."])
def test_a_selection_that_misses_a_character_at_either_edge_opens(tiny, key, stretches, begin):
    [text] = locked(tiny, 1, begin=begin)
    [story] = hide(tiny, key, SECRET, rng=Random(1), begin=begin)
    for edge in (slice(1, None), slice(-1)):
        assert open_with_passphrase(tiny, "pass", text[edge]).secret == SECRET
        assert reveal(tiny, [key], story.text[edge], [story.row]).secret == SECRET


def test_a_refusal_blames_the_passphrase_only_for_a_story_that_is_intact(tiny, stretches):
    [text] = locked(tiny, 1, begin="Extraordinary things happened.")
    cases = [
        ("pass", "We went to the market on Monday. It rained all day.", "No story was found"),
        ("pass", " ".join(text.split(" ")[:28]), "changed or cut short"),
        ("other", text, "Check the passphrase"),
        ("ёлка зима", text, "Keyboards differ"),
    ]
    for phrase, copy, words in cases:
        with pytest.raises(errors.WrongPassphrase, match=words) as caught:
            open_with_passphrase(tiny, phrase, copy)
        assert ("passphrase" in str(caught.value)) == (phrase != "pass")
        assert "ёлка" not in str(caught.value) + str(caught.value.parameters)


def test_an_older_story_with_a_small_first_letter_is_said_to_lack_its_beginning(tiny, stretches):
    text = OLD_STORIES["2"]["locked"]
    with pytest.raises(errors.WrongPassphrase, match="lack its beginning"):
        open_with_passphrase(tiny, "other", text[0].lower() + text[1:])


def test_only_a_passphrase_with_look_alikes_gets_the_hint():
    alike = [
        "على",
        "علی",
        "елка",
        "ёлка",
        "کتاب\u200cها",
        "کتاب ها",
        "بله،نه",
        "你好。",
        "你好,吗?",
    ]
    assert [phrase for phrase in alike if not has_look_alikes(phrase)] == []
    assert not any(map(has_look_alikes, ["otter, maple?", "café noir", "зима", "你好 世界"]))


@pytest.mark.parametrize("layout", ["Ann, [29.12.2026 10:31]\n{}\n", "Ann: {}", "{}"])
def test_a_chat_gives_each_secret_once_and_in_order(tiny, stretches, layout):
    [one], [two], [again] = locked(tiny, 1), locked(tiny, 2, b"2"), locked(tiny, 3)
    [theirs] = locked(tiny, 4, phrase="other")
    messages = [*CHAT, theirs, one, *CHAT, one, two, *CHAT, again]
    assert secrets_in(tiny, "\n".join(map(layout.format, messages))) == [SECRET, b"2", SECRET]


def test_a_long_secret_stands_at_its_first_story_and_one_that_lacks_a_part_is_named(
    tiny, stretches
):
    long, other = (Random(seed).randbytes(48) for seed in (1, 2))
    first, second = locked(tiny, 1, long, profile="paper")
    lonely, _ = locked(tiny, 2, other, profile="paper")
    messages = [second, *CHAT, lonely, *locked(tiny, 1), first]
    chat = "\n".join(f"[10:31] Ann: {message}" for message in messages)
    assert secrets_in(tiny, chat) == [long, (2,), SECRET]


def test_a_wrapped_story_is_found_far_down_a_chat(tiny, stretches):
    [text] = locked(tiny, 1)
    messages = [*CHAT * 200, textwrap.fill(text, 50), *CHAT]
    assert secrets_in(tiny, "\n".join(f"[10:31] Ann: {line}" for line in messages)) == [SECRET]


@pytest.mark.parametrize("header", HEADERS)
def test_short_messages_are_not_worth_a_reading(header):
    chat = "\n".join(header.format(line) for line in CHAT * 40)
    assert len(passages(CURRENT.clean(chat))) <= 1
