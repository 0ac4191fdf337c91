import json
from functools import cache

import pytest

from stega_core import (
    BACKENDS,
    DEFAULT_MODEL,
    SMALL_MODEL,
    AddressBook,
    Card,
    errors,
    load_model,
    safety_words,
)
from stega_core.keys import passphrase
from stega_core.model.pins import MULTILINGUAL_MODEL, OLDER_MODEL
from tests import vectors
from tests.vectors.remembering import Remembering

FEW = (
    "compact, not English",
    "2: default profile",
    "3: default profile",
    "3: cut short",
    "3: contact",
)
"""For all but the fastest back end, without --thorough."""
QUICK = {name for name, vector in vectors.load().items() if "rows" in vector} | {
    "passphrase",
    "2: passphrase",
    "2: contact",
    "3: passphrase",
    "3: contact, a third identity",
}
"""For the fastest. A story with no row is searched for, which takes most of the time."""
CONTACTS = json.loads((vectors.FOLDER / "contacts.json").read_bytes())
stretch_once = cache(passphrase.stretch)


def check(source, backend, wanted=bool):
    chosen = {n: v for n, v in vectors.load().items() if v["model"] == source and wanted(n)}
    assert chosen
    model = load_model(source, backend=backend, threads=1)
    model.engine.backend = Remembering(model.engine.backend)
    found = {name: vectors.outcome(model, vector) for name, vector in chosen.items()}
    assert found == {name: vector["expected"] for name, vector in chosen.items()}


@pytest.mark.parametrize("backend", BACKENDS[1:])
def test_the_vectors_pass_on_each_back_end(backend, model, request, monkeypatch, thorough):
    if backend != "reference" and backend not in request.getfixturevalue("paths"):
        pytest.skip(f"this CPU has no {backend}")
    monkeypatch.setattr(passphrase, "stretch", stretch_once)
    fastest = backend == model.backend
    check(SMALL_MODEL, backend, lambda n: thorough or n in FEW or (fastest and n in QUICK))


@pytest.mark.parametrize("source", [DEFAULT_MODEL, OLDER_MODEL, MULTILINGUAL_MODEL])
def test_the_larger_models_vectors_pass(source, thorough):
    check(source, "auto", lambda n: thorough or n in QUICK or source != MULTILINGUAL_MODEL)


def test_the_default_model_hands_an_older_story_to_the_model_that_wrote_it():
    vector = vectors.load()["2: default model"]
    assert vectors.outcome(load_model(threads=1), vector) == vector["expected"]


def test_cards_safety_words_and_exports_are_as_they_were_frozen():
    for vector in CONTACTS["cards"]:
        try:
            card = Card.parse(vector["text"])
            found = card.key.hex() + card.model
        except errors.InvalidCard as error:
            found = error.parameters["cause"]
        assert found == vector["expected"]
    short, words, export = (CONTACTS[name] for name in ("short form", "safety words", "export"))
    assert str(Card.parse(bytes.fromhex(short["bytes"]))) == short["card"]
    assert safety_words(*map(Card.parse, words["cards"])) == words["expected"]
    book = AddressBook.unsealed(export["text"], export["passphrase"])
    assert json.loads(book.to_json()) == export["expected"]
