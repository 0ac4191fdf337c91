"""The tables equal their plain definition, which sorts every token and takes no short cut."""

from dataclasses import replace

import numpy as np
import pytest

from stega_core import PROFILES
from stega_core.model.arithmetic import odds
from stega_core.story.alphabet import SCRIPTS, State
from stega_core.story.tables import Draft, Table
from stega_core.story.vocabulary import vocabulary_of


def defined(vocabulary, profile, logits):
    """For a story's first token."""
    allowed = vocabulary.allowed(State())
    ranked = allowed[np.argsort(-logits[allowed], kind="stable")].tolist()
    tokens = [token for token in ranked if vocabulary.spells((token,))][: profile.top_k]
    weights = np.minimum.accumulate(odds(logits[tokens], profile.temperature)).tolist()
    kept = [w for w in weights if not profile.floor or w * profile.floor >= weights[0]]
    return Table(tokens[: len(kept)], kept)


@pytest.mark.parametrize("name", PROFILES)
def test_a_table_equals_its_definition(model, name):
    rng, vocabulary, sizes = np.random.default_rng(0), vocabulary_of(model, SCRIPTS), set()
    for _ in range(200):
        profile = replace(
            PROFILES[name], temperature=PROFILES[name].temperature + rng.uniform(-0.375, 0.375)
        )
        logits = rng.normal(0, rng.uniform(0.5, 12), model.shape.vocabulary)
        logits = logits.round(rng.integers(1, 6)).astype(np.float32)  # Few digits make ties.
        table = Draft(vocabulary, profile).table(logits)
        assert table == defined(vocabulary, profile, logits)
        sizes.add(len(table.tokens))
    assert (min(sizes), max(sizes)) == (1 if profile.floor else profile.top_k, profile.top_k)
