"""The frozen stories, read by the TypeScript core with the real models."""

import json

import pytest

from stega_core import AddressBook
from stega_core.model.loading import load_bundle
from tests import vectors
from tests.web.browsers import core_with

ROWLESS = {
    name: vector
    for file in sorted(vectors.FOLDER.glob("v2*.json"))
    for name, vector in json.loads(file.read_bytes()).items()
    if "rows" not in vector and "text" in vector
}


@pytest.mark.parametrize("source", sorted({vector["model"] for vector in ROWLESS.values()}))
def test_every_format_2_vector_with_no_row_passes(browser, source):
    chosen = {name: vector for name, vector in ROWLESS.items() if vector["model"] == source}
    with core_with(browser, load_bundle(source)) as core:
        found = {name: core.open(vector, vector["text"]) for name, vector in chosen.items()}
    assert {name: one.get("error") or one["secret"] for name, one in found.items()} == {
        name: vector["expected"] for name, vector in chosen.items()
    }
