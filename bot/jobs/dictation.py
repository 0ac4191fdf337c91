"""Transcribes in a process of its own, which returns Whisper's memory and contains the codecs."""

import os
import subprocess
import sys
import threading

from bot.values import Dictation
from bot.voice.errors import VoiceError

_TIME_LIMIT = 900  # The first run downloads the model.


class Transcriber:
    def __init__(self, model: str) -> None:
        self._model = model
        self._one_at_a_time = threading.Lock()

    def __call__(self, audio: bytes) -> Dictation:
        """The audio and the transcript pass through pipes, and never touch the disk."""
        variables = {k: v for k, v in os.environ.items() if not k.startswith("STEGA_")}
        with self._one_at_a_time:
            result = subprocess.run(
                [sys.executable, "-P", "-m", "bot", "dictate", "-", "--json"],
                input=audio,
                capture_output=True,
                env=variables | {"STEGA_WHISPER_MODEL": self._model},
                timeout=_TIME_LIMIT,
            )
        if result.returncode:
            _, found, reason = result.stderr.decode(errors="replace").rpartition("Error: ")
            raise VoiceError(reason.strip() if found else None)
        return Dictation.model_validate_json(result.stdout)
