"""The frozen stories and cards, read by the TypeScript core with the real models."""

import json

import pytest

from stega_core import Card
from stega_core.model.loading import load_bundle
from tests import vectors
from tests.web.browsers import core_with

ROWLESS = {
    name: vector
    for file in sorted(vectors.FOLDER.glob("v*.json"))
    for name, vector in json.loads(file.read_bytes()).items()
    if "rows" not in vector
}
FEW = {
    "passphrase",
    "2: passphrase as a phone types it",
    "2: contact, lines cut at 40",
    "3: passphrase as a phone types it",
    "3: passphrase, calm, a Spanish secret",
    "3: contact, a file, a topic",
    "3: contact, Huffman",
    "3: contact, sealed for another model",
    "3: contact, a changed word",
    "3: default model, contact",
    "3: Granite, Chinese, passphrase",
}
"""Without --thorough. WebAssembly takes minutes over them all."""


def outcome(core, vector):
    """As `tests.vectors.outcome`."""
    cards = vector.get("contacts", {})
    contacts = [{"name": name, "card": card} for name, card in cards.items()]
    book = {"book": {"identity": vector.get("identity"), "contacts": contacts}}
    opened = core.open(vector if "passphrase" in vector else book, vector["text"])
    if "error" in opened:
        return opened["error"]
    key = opened.get("key")
    named = not cards or vector.get("to" if key["own"] else "from") == key["contact"]
    named &= vector.get("name") == opened.get("name")
    return opened["secret"] if named else "the wrong writer"


@pytest.mark.parametrize("source", sorted({vector["model"] for vector in ROWLESS.values()}))
def test_every_vector_with_no_row_passes(browser, source, thorough):
    chosen = {name: vector for name, vector in ROWLESS.items() if vector["model"] == source}
    if not thorough:
        chosen = {name: chosen[name] for name in FEW if ROWLESS[name]["model"] == source}
    with core_with(browser, load_bundle(source)) as core:
        found = {name: outcome(core, vector) for name, vector in chosen.items()}
    assert found == {name: vector["expected"] for name, vector in chosen.items()}


def test_the_contacts_vectors_pass(browser):
    frozen = json.loads((vectors.FOLDER / "contacts.json").read_bytes())
    with core_with(browser) as core:
        for vector in frozen["cards"]:
            line = core.card(vector["text"])
            found = line["cause"] if "cause" in line else bytes(Card.parse(line))[:-4].hex()
            assert found == vector["expected"]
        short, safety, export = frozen["short form"], frozen["safety words"], frozen["export"]
        assert core.shortCard(short["bytes"]) == short["card"]
        keys = [Card.parse(line).key.hex() for line in safety["cards"]]
        assert core.safetyWords(*keys) == core.safetyWords(*keys[::-1]) == safety["expected"]
        assert core.unsealed(export["text"], export["passphrase"]) == export["expected"]
