"""The bot's transcribing process: a recording on stdin, and its outcome on stdout."""

import sys

from bot.values.work import Failure, Outcome
from bot.voice.dictation import dictate
from stega_core import StegaError

try:
    outcome = Outcome(dictation=dictate(sys.stdin.buffer.read(), sys.argv[1]))
except StegaError as error:
    outcome = Outcome(failure=Failure.of(error))
sys.stdout.buffer.write(outcome.dump())
