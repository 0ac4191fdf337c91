"""The bot's transcribing process: a request on stdin, and its outcome on stdout."""

import sys

from bot.values.work import Dictate, Failure, Outcome
from bot.voice.dictation import dictate
from stega_core import StegaError

work = Dictate.model_validate_json(sys.stdin.buffer.read())
try:
    outcome = Outcome(dictation=dictate(work.audio, sys.argv[1], work.names))
except StegaError as error:
    outcome = Outcome(failure=Failure.of(error))
sys.stdout.buffer.write(outcome.dump())
