from random import Random

import numpy as np
import pytest

from bot.voice import audio
from bot.voice.audio import RATE
from bot.voice.errors import BrokenAudio, NoteTooLong, VoiceError

TONE = 0.3 * np.sin(np.arange(2 * RATE) * 0.2)


@pytest.mark.parametrize(
    "kind", [("ogg", "libopus"), ("mp3", "libmp3lame"), ("mp4", "aac"), ("wav", "pcm_s16le")]
)
def test_each_kind_of_recording_decodes_and_damage_is_an_error(encode, kind):
    recording, rng = encode(TONE, *kind), Random(0)
    samples = audio.decode(recording)
    assert len(samples) == pytest.approx(2 * RATE, rel=0.1)
    assert samples.std() == pytest.approx(TONE.std(), rel=0.2)
    refusals = 0
    for _ in range(40):
        damaged = bytearray(recording[: rng.choice([20, 200, len(recording)])])
        damaged[rng.randrange(min(len(damaged), 100))] ^= 0xFF
        try:
            audio.decode(bytes(damaged))
        except VoiceError:
            refusals += 1
    assert refusals


def test_a_playlist_is_not_followed(encode, tmp_path):
    (tmp_path / "other.ogg").write_bytes(encode(TONE))
    with pytest.raises(BrokenAudio):
        audio.decode(f"ffconcat version 1.0\nfile {tmp_path / 'other.ogg'}\n".encode())


def test_a_minute_is_cut_at_pauses_and_more_is_refused(encode):
    minute = np.tile(np.concatenate([TONE, np.zeros(RATE)]), 20)
    windows = audio.windows(audio.decode(encode(minute, "wav", "pcm_s16le")))
    assert sum(map(len, windows)) == len(minute) and max(map(len, windows)) <= 30 * RATE
    assert not any(window[-100:].any() for window in windows)
    with pytest.raises(NoteTooLong):
        audio.decode(encode(np.concatenate([minute, TONE]), "wav", "pcm_s16le"))
