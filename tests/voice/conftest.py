import io
import os
import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture(scope="session")
def speak(tmp_path_factory):
    """Samples of a sentence in a voice that the detector was not trained on."""
    from bot.voice.audio import decode

    if not shutil.which("flite"):
        (pytest.fail if os.getenv("CI") == "true" else pytest.skip)("flite is not installed")
    path = tmp_path_factory.mktemp("speech") / "speech.wav"

    def speak(text):
        subprocess.run(["flite", "-voice", "rms", "-o", path, "-t", text], check=True)
        return decode(path.read_bytes())

    return speak


@pytest.fixture(scope="session")
def encode():
    import av

    def encode(samples, container="ogg", codec="libopus"):
        file = io.BytesIO()
        with av.open(file, "w", format=container) as output:
            stream = output.add_stream(codec, rate=16000, layout="mono")
            frame = av.AudioFrame.from_ndarray(np.float32(samples)[None], "flt", "mono")
            frame.sample_rate = 16000
            output.mux([*stream.encode(frame), *stream.encode(None)])
        return file.getvalue()

    return encode
