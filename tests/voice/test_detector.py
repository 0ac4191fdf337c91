import math
import re
from random import Random

import pytest

from bot.voice import features
from bot.voice.detector import Detector, Regression, regions
from bot.voice.dictation import transcript
from bot.voice.features import Cues
from bot.voice.hypothesis import Hypothesis, NBest, Token
from bot.voice.network import Network


def heard(posteriors, doubtful=()):
    """An n-best list with a token for each word."""

    def hypothesis(text, posterior):
        tokens = (
            Token(word.end(), -2.0 if word[0] in doubtful else 0, 3.0 * (word[0] in doubtful))
            for word in re.finditer(r"\S+", text)
        )
        return Hypothesis(text, math.log(posterior), tuple(tokens))

    return NBest(tuple(hypothesis(*item) for item in posteriors.items()), no_speech=0)


MEETING = heard(
    {"Meet at Halston now.": 0.5, "Meet at Hal Stone now": 0.3, "Meet at now.": 0.2}, ["Halston"]
)


def test_hypotheses_align_into_slots_with_the_papers_features():
    network = Network(MEETING)
    assert network.arcs(range(2, 3)) == pytest.approx({"halston": 0.5, "hal stone": 0.3, "": 0.2})
    assert network.arcs(range(3, 4)) == pytest.approx({"now": 1})
    assert features.structure(network)[2] == pytest.approx(
        {
            "top posterior": 0.5,
            "arc count": 3 / 4,
            "arc mean": 1 / 3,
            "arc deviation": 0.124722,
            "confidence": math.exp(-2),
        },
        rel=1e-4,
    )


def test_every_hypothesis_can_be_read_back_from_the_slots():
    rng = Random(0)
    for _ in range(500):
        words = ["a", "to", "Ann", "Zoë's", "Helstone", "9"]
        texts = dict.fromkeys(" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(4))
        network = Network(heard(dict.fromkeys(texts, 0.1)))
        assert [path.spelling(range(len(network.words))) for path in network.paths] == list(texts)


def test_a_pattern_matches_its_classes_in_order_with_gaps_within_a_sentence():
    cues = Cues(patterns=("meet at",), classes={"meet": ("see",)})
    network = Network(heard({"See Dr. Ann at six. At six, meet. Meet. At six.": 1}))
    assert list(map(bool, features.Lexical(cues)(network))) == [True] * 5 + [False] * 6


def test_local_n_grams_hold_the_slot_or_touch_it():
    slots = features.Lexical(Cues(local=("meet at",)))(Network(MEETING))
    assert [list(s) for s in slots] == [
        ["at 0: meet at"],
        ["at -1: meet at"],
        ["at -2: meet at"],
        [],
    ]


def test_neighbouring_slots_merge_into_regions():
    assert regions([True, True, False, True]) == [range(2), range(3, 4)]


def test_doubts_point_into_the_whole_transcript():
    factors = (Regression(weights={"confidence": -1}, bias=0.5),)
    unsure = Detector(name="", cues=Cues(), extras=(), factors=factors, threshold=0.5)
    dictation = transcript(map(Network, [heard({"Café first.": 1}), MEETING]), unsure)
    assert dictation.text == "Café first. Meet at Halston now."
    [doubt] = dictation.doubts
    assert (dictation.text[doubt.start : doubt.end], *doubt.alternatives) == (
        "Halston",
        "Hal Stone",
    )
