"""The detector that has our code and model follows the writer's own tables."""

import json
from pathlib import Path
from random import Random

import pytest

from stega_core import Identity, hide_for_contact
from stega_lab.measure.tiny import tiny_model
from stega_lab.study.keyless import examine

PERSON = (
    "Well it is late. So we can all go out for the day if you want to, and then find a place to eat"
)


@pytest.fixture(scope="module")
def tiny():
    return tiny_model()


def evidence(model, version, text):
    return model.engine.run([examine(model, version, text)])[0]


def test_format_2s_tables_hold_its_own_text_and_not_a_persons(tiny):
    stories = json.loads((Path(__file__).parents[1] / "core/old_stories.json").read_bytes())
    assert evidence(tiny, 2, stories["2"]["locked"]).in_tables
    assert not evidence(tiny, 2, PERSON).in_tables


def test_format_3s_tables_hold_both(model):
    ann, bob = Identity(bytes([1]) * 32), Identity(bytes([2]) * 32)
    [text] = hide_for_contact(model, ann, bob.card(model.fingerprint), "ok", rng=Random(0))
    assert evidence(model, 3, text).in_tables
    assert evidence(model, 3, PERSON).in_tables
