"""What only formats 1 and 2 have. tests/vectors and the `written` fixture have their stories."""

import numpy as np
import pytest

from stega_core import PROFILES
from stega_core.formats.v2 import context
from stega_core.formats.v2.envelope import CTR_HMAC
from stega_core.formats.v2.tables import RANKINGS, RankedDraft, Ranking
from stega_core.model.arithmetic import odds
from stega_core.story.alphabet import SCRIPTS, Position, State
from stega_core.story.vocabulary import vocabulary_of


def test_the_envelope_gives_the_known_answer_of_rfc_9605():
    """Cipher suite 2, AES_128_CTR_HMAC_SHA256_64. The key's bytes 48 to 59 are the nonce."""
    key = bytes(range(48)) + bytes(range(16, 28)) + bytes(4)
    sealed = bytes.fromhex("6339af04ada1d064688a442b8dc69d5b6bfa40f4be6e93b7da076927bb")
    assert CTR_HMAC.seal(key, b"draft-ietf-sframe-enc", b"IETF SFrame WG") == sealed
    assert CTR_HMAC.unseal(key, [sealed], b"IETF SFrame WG") == b"draft-ietf-sframe-enc"


def test_the_envelope_has_eight_bytes_of_tag_that_cover_every_bit():
    key = bytes(range(64))
    sealed = CTR_HMAC.seal(key, b"secret", b"row")
    number = int.from_bytes(sealed)
    flipped = [(number ^ 1 << bit).to_bytes(14) for bit in range(8 * 14)]
    assert CTR_HMAC.unseal(key, flipped, b"row") is None
    assert CTR_HMAC.unseal(key, [*flipped[:3], sealed], b"row") == b"secret"
    assert CTR_HMAC.unseal(key, [sealed], b"other") is None
    assert b"secret" not in sealed


@pytest.mark.parametrize("name", PROFILES)
def test_a_table_equals_its_definition_which_sorts_every_token(model, name):
    rng, vocabulary = np.random.default_rng(0), vocabulary_of(model, SCRIPTS)
    (top_k, temperature, floor, _), sizes = RANKINGS.get(name, Ranking()), set()
    for _ in range(60):
        logits = rng.normal(0, rng.uniform(0.5, 12), model.shape.vocabulary)
        logits = logits.round(rng.integers(1, 6)).astype(np.float32)  # Few digits make ties.
        allowed = vocabulary.allowed(State())
        ranked = allowed[np.argsort(-logits[allowed], kind="stable")][:2000].tolist()
        tokens = [token for token in ranked if vocabulary.spells((token,))][:top_k]
        weights = np.minimum.accumulate(odds(logits[tokens], temperature)).tolist()
        kept = [weight for weight in weights if not floor or weight * floor >= weights[0]]
        table = RankedDraft(vocabulary, PROFILES[name], Position.SPACE).table(logits)
        assert (table.tokens.tolist(), table.weights.tolist()) == (tokens[: len(kept)], kept)
        sizes.add(len(kept))
    assert max(sizes) == top_k and (min(sizes) < 8) == bool(floor)


def test_no_phrase_of_the_prompt_is_in_a_table(model):
    logits, [old] = np.zeros(model.shape.vocabulary, np.float32), model.encode(" old")
    logits[old] = 9
    for prompt, offered in (("Write about a fox in the old barn.\n", False), ("Write.\n", True)):
        opening = model.encode("I saw a fox in the")
        draft = context.AnswerContext(model, prompt).draft(PROFILES["default"], opening)
        assert (old in draft.table(logits).tokens) == offered


def test_the_first_sentence_chooses_the_prompt_of_a_story_with_no_row():
    assert {context.continuation(s) for s in ("¡Qué día!", "我去了。")} == {context.ABROAD}
    assert context.continuation("I paid £4 — hi!") == context.NOTE
