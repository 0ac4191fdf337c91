"""What cross-validation keeps apart."""

from itertools import product

import numpy as np
import pytest

from stega_lab.names.clips import Clip
from stega_lab.names.corpus import Split
from stega_lab.names.folds import Folds, sounds
from tests.voice.test_detector import heard

SAID = ["[Linda]", "[Lynda's]", "[Tom]", "[Kate] [China]", "[Bob] [China]", "[Neil]", "go", "stop"]
VOICES = [*(("learners", str(n)) for n in range(8)), *((k, k) for k in ("train", "test", "human"))]
CLIPS = [Clip(str(n), *voice, said) for n, (voice, said) in enumerate(product(VOICES, SAID))]


@pytest.fixture(scope="module")
def folds():
    return Folds(CLIPS, Split([(clip.reference, [heard({"word": 1})]) for clip in CLIPS]))


def marked_if_met(folds, traits, unseen_names):
    """Marks each clip whose model was trained on a clip that shares a trait with it."""

    def learn(slots):
        met = {trait for index in np.flatnonzero(slots) for trait in traits(CLIPS[index])}
        return np.array([float(not met.isdisjoint(traits(clip))) for clip in CLIPS])

    def tune(scores, clips):
        return 0.5

    return folds.validate([learn], tune, unseen_names=unseen_names)[0]


def test_no_model_meets_the_speaker_or_the_name_that_it_is_scored_on(folds):
    assert not marked_if_met(folds, lambda clip: [clip.voice], False).any()
    assert not marked_if_met(folds, lambda clip: [clip.voice, *sounds(clip)], True).any()
    assert marked_if_met(folds, sounds, False).sum() == 8 * 6
    assert sounds(CLIPS[0]) == sounds(CLIPS[1])


def test_a_threshold_owes_nothing_to_its_own_speakers_or_to_the_test_sets(folds):
    def learn(slots):  # Each score is the set of voices that its model met, as bits.
        met = {VOICES.index((CLIPS[i].split, CLIPS[i].voice)) for i in np.flatnonzero(slots)}
        return np.full(len(CLIPS), sum(1 << voice for voice in met))

    used = []

    def tune(scores, clips):
        voices = np.bitwise_or.reduce([*scores[clips], *(1 << folds.speakers[clips])])
        used.append([voice for voice in range(len(VOICES)) if not voices >> voice & 1])
        return 0

    folds.validate([learn], tune, unseen_names=True)
    assert used == [[0, 4, 9, 10], [1, 5, 9, 10], [2, 6, 9, 10], [3, 7, 9, 10], [9, 10]]


def test_a_trainer_is_chosen_for_its_scores_on_the_other_speakers(folds):
    """One is right on the first fold alone, and the other on the second and third."""

    def right_on(*own):
        is_right = np.isin(folds.speakers % 4, own) & folds.learners
        return lambda slots: (folds.split.labels & is_right).astype(float)

    trainers = [right_on(0), right_on(1, 2)]
    marks, setting = folds.validate(trainers, lambda *_: 0.5, unseen_names=False)
    assert setting == (1, 0.5)
    assert not marks.any()  # A fold's own speakers would have tipped each choice its way.
