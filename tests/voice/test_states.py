"""The shipped detectors, on real Whisper's states."""

import pytest

from bot.voice.detector import Detector
from bot.voice.dictation import transcript
from tests.voice.test_detector import heard


@pytest.fixture(scope="module")
def listened(speak):
    from bot.voice import states
    from bot.voice.whisper import load_whisper

    whisper = load_whisper("openai/whisper-base.en")
    # CPUs round differently, so the name must be like the best hearing, not only a faint one.
    samples = speak("The spare key is with Balogun.")
    encoded = whisper.encode(samples)
    return states, whisper, encoded, whisper.search(encoded, len(samples))


def test_only_the_default_checkpoint_has_its_states_read(listened):
    states, whisper, encoded, nbest = listened
    network = states.network(whisper, encoded, nbest)
    own, other = Detector.shipped(states.fingerprint(whisper)), Detector.shipped("another")
    assert [len(factor.state_weights) for factor in own.factors] == [network.states.shape[1]] * 2
    assert not any(factor.state_weights for factor in other.factors)
    for detector in (own, other):
        [doubt] = transcript([network], detector, ["Marta", "Balogun"]).doubts
        assert doubt.start == len("The spare key is with ")
        assert doubt.alternatives[0] == "Balogun"


@pytest.mark.parametrize(
    ("text", "words"),
    [("...", 0), ("Zoë's 안녕, “Ann”", 3), ("to 안녕 " * 100, 200)],
    ids=["no word", "split letters", "too long"],
)
def test_any_transcript_has_a_state_for_each_word(listened, text, words):
    states, whisper, encoded, _ = listened
    assert states.network(whisper, encoded, heard({text: 1})).states.shape == (words, 2048)
