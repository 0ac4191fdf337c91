"""The choice of a language's model, prompt and rate. tests/vectors has real texts."""

from random import Random
from types import SimpleNamespace

import pytest

from stega_core import (
    DEFAULT_MODEL,
    LANGUAGES,
    SMALL_MODEL,
    STYLES,
    check_request,
    cover,
    cover_story,
    errors,
    hide,
    hide_with_passphrase,
    language_named,
    open_with_passphrase,
)
from stega_core.formats.v3.context import voices_for
from stega_core.model.pins import MULTILINGUAL_MODEL, PINS
from stega_core.model.shelf import Shelf
from stega_core.packing import CONTEXTS
from stega_core.story.voices import VOICES

OTHERS = [language for code, language in LANGUAGES.items() if code != "en"]


@pytest.mark.parametrize("language", OTHERS, ids=lambda language: language.code)
def test_a_reader_tries_the_voices_of_a_texts_language_if_the_model_writes_it(
    model, tiny, language
):
    line = " ".join(CONTEXTS[language.code])
    assert set(voices_for(tiny, line)) == {
        VOICES[code, style] for code in (language.code, "en") for style in STYLES
    }
    assert {voice.language for voice in voices_for(model, line)} == {"en"}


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
