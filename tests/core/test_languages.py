"""The choice of a language's model, prompt and rate. tests/vectors has real texts."""

from random import Random
from types import SimpleNamespace

import pytest

from stega_core import (
    DEFAULT_MODEL,
    LANGUAGES,
    SMALL_MODEL,
    STYLES,
    Options,
    check_request,
    cover,
    cover_story,
    errors,
    hide,
    hide_with_passphrase,
    language_named,
    open_with_passphrase,
    reveal,
)
from stega_core.formats.v2 import context, remarks
from stega_core.formats.v2.prompts import prompt_for
from stega_core.model.pins import MULTILINGUAL_MODEL, PINS
from stega_core.model.shelf import Shelf
from stega_core.story.row import topic_of

OTHERS = [language for code, language in LANGUAGES.items() if code != "en"]


@pytest.mark.parametrize("language", OTHERS, ids=lambda language: language.code)
def test_each_style_is_asked_for_in_the_language_and_at_its_rate(language):
    for name in STYLES:
        options, style = Options("a fox", name, language=language.code), language.styles[name]
        prompt = prompt_for(Random(1), options.topic, style, "", language)
        assert language.name in prompt and topic_of(prompt) == "a fox"
        assert prompt.endswith(" ") == (language.code not in ("zh", "ja"))
        assert options.settings.name == "calm"
        line = f"{style.lead_ins[0]}{language.space}"
        assert remarks.has_remark(prompt, f"{line}It was the end.", len(line), language)
    assert Options(profile="compact", language=language.code).settings.top_k == 256


def test_ordinary_text_is_no_stray():
    for code, line in {
        "es": "Había una vez un panadero, y me dijo: ¿qué has hecho?",
        "de": "Er wusste nicht, was in dem Brief stand.",
        "fr": "Il a dit qu'on partait à 9h30.",
        "zh": "昨天下午3点，我去了公园。\udce4",
        "ja": "きのう、コンサートに行きました。",
    }.items():
        assert not remarks.has_remark("", line, 0, LANGUAGES[code])
    assert not remarks.has_remark(
        "It is about this: 新的iPhone", "我买了iPhone。", 0, LANGUAGES["zh"]
    )


def test_a_story_with_no_row_leaves_english_prompts_behind():
    assert {context.continuation(s) for s in ("¡Qué día!", "我去了。")} == {context.ABROAD}
    assert context.continuation("I paid £4 — hi!") == context.NOTE


def test_the_slower_rate_opens_with_a_row_and_without(tiny, key, stretches):
    [story] = hide(tiny, key, b"x", rng=Random(1), profile="calm")
    assert reveal(tiny, [key], story.text, [story.row]).secret == b"x"
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1), profile="calm")
    assert open_with_passphrase(tiny, "pass", f"Ann wrote:\n{text}").secret == b"x"


def test_a_model_that_cannot_write_a_language_is_refused_with_what_to_install(model, key):
    for write in (
        lambda code: hide(model, key, b"x", language=code),
        lambda code: hide_with_passphrase(model, "pass", b"x", language=code),
        lambda code: cover_story(model, language=code),
        lambda code: cover.carrier(model, key, b"x", bytes(16), 1, language=code),
    ):
        with pytest.raises(errors.LanguageUnavailable, match=f"download {MULTILINGUAL_MODEL}"):
            write("es")
        with pytest.raises(errors.LanguageUnavailable, match=r"Russian\. Set STEGA_MODEL"):
            write("ru")


def test_a_bad_language_is_refused_without_a_model():
    assert language_named(" PT_br") is LANGUAGES["pt"]
    for options in ({"language": "xx"}, {"language": None}):
        with pytest.raises(errors.UnknownLanguage):
            check_request(b"x", **options)


def test_a_language_takes_an_installed_model_before_one_of_unknown_skill():
    def writer(code, default, *installed, more=()):
        shelf = SimpleNamespace(
            default=default, names=[default, *more], installed=lambda: installed
        )
        shelf.fingerprint = lambda name: PINS[name].fingerprint if name in PINS else "0"
        return LANGUAGES[code].writer(shelf)

    assert writer("en", SMALL_MODEL, DEFAULT_MODEL) == SMALL_MODEL
    assert writer("es", "mine", MULTILINGUAL_MODEL) == MULTILINGUAL_MODEL
    assert writer("es", "mine", more=["extra"]) == "extra"
    assert writer("ru", "mine", MULTILINGUAL_MODEL) == "mine"
    with pytest.raises(errors.LanguageUnavailable):
        writer("es", DEFAULT_MODEL, DEFAULT_MODEL, SMALL_MODEL)


def test_a_story_with_no_row_is_tried_on_each_model(model, tiny, stretches, tmp_path):
    [text] = hide_with_passphrase(tiny, "pass", b"x", rng=Random(1))
    shelf = Shelf([model.name], cache_dir=tmp_path)
    shelf.add(model)
    with pytest.raises(errors.WrongPassphrase):
        open_with_passphrase(shelf, "pass", text)
    shelf.add(tiny)
    assert open_with_passphrase(shelf, "pass", text).secret == b"x"
