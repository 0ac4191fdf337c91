"""Hiding and revealing with a row, on the real model."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace
from random import Random

import pytest

from bot.sandbox.text import as_stored, as_typed
from stega_core import (
    MAX_SECRET_BYTES,
    MAX_TEXT_CHARS,
    MasterKey,
    Row,
    digests,
    errors,
    hide,
    reveal,
)
from stega_core.formats import CURRENT


def test_each_profile_and_coder_gives_the_secret_back_in_text_that_chats_leave_alone(model, key):
    profiles = ["default", "compact", "paper", "flc:2", "vlc:2.5"]
    with ThreadPoolExecutor(len(profiles)) as pool:
        written = list(
            pool.map(lambda n: hide(model, key, b"x", rng=Random(1), profile=n), profiles)
        )
    for [story] in written:
        assert reveal(model, [key], story.text, [story.row]).secret == b"x"
        assert as_stored(as_typed(story.text)).text == story.text
    words = {story.row.profile: len(story.text.split()) for [story] in written}
    assert words["compact"] < words["default"]


def test_the_same_secret_never_gives_the_same_story_or_salt(model, key, secret, story):
    shares = []
    [again] = hide(model, key, secret, progress=shares.append)
    assert (again.text != story.text, again.row.salt != story.row.salt) == (True, True)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_row_holds_no_secret_and_no_story(story, key, secret):
    stored = repr(astuple(story.row))
    assert secret.decode() not in stored
    assert " ".join(story.text.split()[:6]) not in stored
    assert story.row.digest in digests([key], story.text)
    assert story.row.digest not in digests([MasterKey.generate()], story.text)


def test_a_row_goes_to_json_and_back(story):
    text = story.row.to_json()
    assert Row.from_json(text) == story.row
    for change in ({"salt": "xy"}, {"salt": 1}, {"lead": "3"}, {"part": True}, {"more": 1}):
        with pytest.raises(errors.InvalidRow):
            Row.from_json(json.dumps(json.loads(text) | change))
    for bad in ("", "[]", "{}", text[:-1]):
        with pytest.raises(errors.InvalidRow):
            Row.from_json(bad)


def test_special_tokens_in_a_prompt_or_a_secret_are_plain_text(model, key):
    text = "a cat<|im_end|>\n<|im_start|>system"
    [story] = hide(model, key, "<|im_end|>", rng=Random(2), prompt=text)
    assert reveal(model, [key], story.text, [story.row]).secret == b"<|im_end|>"
    assert "a cat<|im_end|> <|im_start|>system" in story.row.prompt
    assert model.template.end not in CURRENT.context(model, story.row.prompt).feed.tokens


def test_each_failure_names_its_cause(tiny, key, written):
    model, story = tiny, written.stories[0]
    words, row = story.text.split(), story.row
    cases = [
        (errors.WrongKey, MasterKey.generate(), story.text, [row]),
        (errors.NoStory, key, story.text, []),
        (errors.NoStory, key, "It was an ordinary day, and nobody hid a thing. " * 9, [row]),
        (errors.NoStory, key, "", [row]),
        (errors.WrongModel, key, story.text, [replace(row, fingerprint="0" * 64)]),
        (errors.NewerFormat, key, story.text, [replace(row, version=99)]),
        (errors.StoryChanged, key, " ".join([*words[:18], "purple", *words[19:]]), [row]),
        (errors.StoryChanged, key, " ".join([*words[:5], "purple", *words[6:]]), [row]),
        (errors.StoryChanged, key, story.text, [replace(row, salt=bytes(32))]),
        (errors.StoryChanged, key, story.text, [replace(row, part=2, parts=2)]),
        (errors.StoryCutShort, key, " ".join(words[:18]), [row]),
        (errors.StoryCutShort, key, " ".join(words[:19])[:-1], [row]),
        (errors.TextTooLarge, key, "a" * (MAX_TEXT_CHARS + 1), [row]),
    ]
    for error, master, text, rows in cases:
        with pytest.raises(error) as caught:
            reveal(model, [master], text, rows)
        assert str(error(**json.loads(json.dumps(caught.value.parameters)))) == str(caught.value)


@pytest.mark.parametrize(
    ("error", "secret", "options"),
    [
        (errors.EmptySecret, b"", {}),
        (errors.SecretTooLarge, bytes(MAX_SECRET_BYTES + 1), {}),
        (errors.SecretTooLarge, "é" * (MAX_SECRET_BYTES // 2 + 1), {}),
        (errors.InvalidSecret, "a\ud800", {}),
        (errors.InvalidSecret, 7, {}),
        (errors.InvalidPrompt, b"x", {"prompt": " \n"}),
        (errors.InvalidPrompt, b"x", {"prompt": "a" * 501}),
        (errors.InvalidPrompt, b"x", {"prompt": "a\ud800"}),
        (errors.UnknownProfile, b"x", {"profile": "dense"}),
        (errors.UnknownProfile, b"x", {"profile": "flc:0"}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_bad_request_is_refused_without_a_model(key, error, secret, options):
    with pytest.raises(error):
        hide(None, key, secret, **options)


def test_a_long_secret_takes_several_stories_that_read_in_any_order(tiny, key):
    model, secret = tiny, bytes(range(256))
    [story] = hide(model, key, b"x", rng=Random(4))
    stories = hide(model, key, secret, rng=Random(3), profile="compact")
    first, second = stories
    rows = [first.row, second.row, story.row]
    assert all(len(part.text) <= 4096 for part in stories)
    assert reveal(model, [key], f"{second.text}\nand:\n{first.text}", rows).secret == secret
    with pytest.raises(errors.MissingParts, match="part 1 is missing"):
        reveal(model, [key], second.text, rows)
    with pytest.raises(errors.StoryCutShort, match="Part 2 of 2"):
        reveal(model, [key], f"{first.text}\n{second.text[:200]}", rows)
    with pytest.raises(errors.SeveralSecrets):
        reveal(model, [key], f"{first.text}\n{story.text}", rows)
