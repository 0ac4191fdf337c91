"""The page's own words, in each language."""

import re

import pytest

from bot.web import SOURCES, words

MESSAGES = [message.id for message in words.template() if message.id]


def placeholders(text):
    return sorted(re.findall(r"\{[^}]*\}?", text))


def test_the_languages_are_all_there():
    assert list(words.catalogues()) == ["en", "es", "fa", "ru", "zh"]


def test_every_call_is_extracted():
    source = "".join(path.read_text() for path in SOURCES.glob("src/app/**/*.ts*"))
    called = set(re.findall(r'(?<!function )\btn?\(\s*"?([^"]*)', source))
    assert called == {words.forms(message)[0] for message in MESSAGES}


@pytest.mark.parametrize("path", words.CATALOGUES, ids=lambda path: path.stem)
def test_every_message_is_translated_with_its_placeholders(path):
    catalog = words.read(path)
    assert {message.id for message in catalog if message.id} == set(MESSAGES)
    for source in MESSAGES:
        message = catalog[source]
        forms = words.forms(message.string)
        assert len(forms) == (catalog.num_plurals if message.pluralizable else 1), source
        assert all(forms) and not message.fuzzy, source
        for form in forms:
            assert placeholders(form) == placeholders(words.forms(source)[-1]), source
