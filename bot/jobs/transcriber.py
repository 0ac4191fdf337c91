"""Transcribes in a process of its own, which returns Whisper's memory and contains the codecs."""

import os
import subprocess
import sys
import threading

from bot.values.work import Dictate, Outcome
from bot.voice.errors import VoiceError

_TIME_LIMIT = 900  # The first run downloads the model.
_one_at_a_time = threading.Lock()


def transcribe(work: Dictate, model: str) -> Outcome:
    """The audio and the transcript pass through pipes, and never touch the disk."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith("STEGA_")}
    command = [sys.executable, "-P", "-m", "bot.voice", model]
    with _one_at_a_time:
        result = subprocess.run(
            command, input=work.dump(), capture_output=True, env=variables, timeout=_TIME_LIMIT
        )
    if result.returncode:
        raise VoiceError
    return Outcome.model_validate_json(result.stdout)
