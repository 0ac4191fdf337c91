"""Speaks a sentence in a synthetic voice, and degrades it as a phone in a room would."""

import io
import json
import subprocess
import tempfile
import wave
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np

from bot.voice import audio
from bot.voice.audio import RATE, Samples

# A voice's weight in its split. No voice is in two splits.
VOICES = {
    "train": {
        "piper en_US-ljspeech-medium": 4,
        "flite awb": 3,
        "flite kal16": 2,
        "espeak en-us": 1,
    },
    "dev": {"piper en_GB-cori-high": 3, "flite slt": 6, "espeak en-gb-x-rp+f3": 1},
    "test": {"piper en_US-john-medium": 5, "flite rms": 4, "espeak en-gb+m3": 1},
}


def record(text: str, voice: str, seed: int) -> bytes:
    """Return an OGG/Opus voice note."""
    rng = np.random.default_rng(seed)
    speech: Any = _speak(text, voice)
    # Playing it faster or slower moves pitch and formants too, which makes a different speaker.
    length = int(len(speech) * rng.uniform(0.9, 1.1))
    speech = np.fft.irfft(np.fft.rfft(speech), length)
    speech = np.pad(speech / speech.std(), rng.integers(RATE // 10, RATE * 3 // 4, size=2))
    spectrum = np.fft.rfft(rng.standard_normal(len(speech)))
    slope = rng.uniform(0, 1)  # From white noise to brown.
    noise = np.fft.irfft(spectrum / (np.arange(len(spectrum)) + 200.0) ** slope, len(speech))
    mixed = speech + noise / noise.std() * 10 ** (-rng.uniform(10, 35) / 20)
    mixed *= rng.uniform(0.2, 0.9) / np.abs(mixed).max()
    return _opus(mixed.astype(np.float32), int(rng.choice([16_000, 24_000, 32_000])))


def _speak(text: str, voice: str) -> Samples:
    engine, name = voice.split()
    if engine == "piper":
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            _piper(name).synthesize_wav(text, file)
        return audio.decode(sound.getvalue())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        commands = {
            "flite": ["flite", "-voice", name, "-o", str(path), "-t", text],
            "espeak": ["espeak-ng", "-v", name, "-s", "150", "-w", str(path), "--", text],
        }
        subprocess.run(commands[engine], check=True)
        return audio.decode(path.read_bytes())


@cache
def _piper(name: str) -> Any:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice

    stem = "/".join(["en", *name.split("-"), name])
    model, config = (
        hf_hub_download("rhasspy/piper-voices", stem + suffix) for suffix in (".onnx", ".onnx.json")
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options),
        config=PiperConfig.from_dict(json.loads(Path(config).read_bytes())),
    )


def _opus(samples: Samples, bit_rate: int) -> bytes:
    note = io.BytesIO()
    with av.open(note, "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return note.getvalue()
