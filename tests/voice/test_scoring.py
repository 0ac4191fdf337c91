import numpy as np
import pytest

from bot.voice.words import words_of
from stega_lab.names import scoring
from stega_lab.names.corpus import MarkedText, Split, name_errors
from tests.voice.test_detector import heard


@pytest.mark.parametrize(
    ("said", "text", "errors"),
    [
        ("meet [Siobhan] at [Helstone]", "Meet Siobhán at Halston.", ["Halston"]),
        ("ask [Merneptah] now", "ask him or not path now", ["him", "or", "not", "path"]),
        ("see [Hale's] red key", "See Hales read key", []),
        ("call [Ann] today", "call today", ["call"]),
    ],
)
def test_only_errors_that_overlap_a_name_are_labelled(said, text, errors):
    words = words_of(text)
    labels = name_errors(words, MarkedText.parse(said))
    assert [text[w.start : w.end] for w, bad in zip(words, labels, strict=True) if bad] == errors


def test_regions_count_by_overlap_and_end_with_their_clip():
    clips = {"go to [Ann]": "go to an", "[Bo] went home [Cy]": "bow went home sigh"}
    split = Split([(said, [heard({text: 1})]) for said, text in clips.items()])
    counts = scoring.counts(split, np.array([1, 0, 1, 1, 1, 0, 0], bool))
    assert counts.tolist() == [[1, 2, 1, 1], [1, 1, 1, 2]]
    assert scoring.f_score(counts.sum(0)) == pytest.approx(200 / 3)


def test_no_threshold_wins_by_marking_whole_sentences():
    split = Split([("we all went to see [Ann]", [heard({"we all went to see an": 1})])] * 3)
    scores = np.array([0.5] + [-1] * 17)
    assert scoring.best_threshold(split, scores)[1] > -1
