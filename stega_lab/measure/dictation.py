"""Times voice notes on this tree and on an earlier commit, which take turns in one run.

Each note has a process of its own, as in the bot, so loading the model is counted.
"""

import argparse
import time
from pathlib import Path
from statistics import median

from bot.settings import Settings
from bot.values.work import Dictate, Outcome
from bot.voice import audio
from stega_lab.markdown import table
from stega_lab.study.commits import running

_NAMES = ("Marta Lindqvist", "Oyelaran", "Siobhan O'Neill", "Priya", "Tom", "Book Club")


def seconds(commit: str | None, note: bytes) -> float:
    with running(commit, "bot.voice", Settings.model_fields["whisper_model"].default) as process:
        began = time.perf_counter()
        answer, _ = process.communicate(Dictate(audio=note, names=_NAMES).dump().decode())
        taken = time.perf_counter() - began
    if not Outcome.model_validate_json(answer).dictation:
        raise SystemExit("A note wasn't transcribed.")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("notes", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rows = []
    for note in map(Path.read_bytes, options.notes):
        rounds = [
            (seconds(options.commit, note), seconds(None, note)) for _ in range(options.rounds)
        ]
        old, new = map(median, zip(*rounds, strict=True))
        rows.append(
            [f"{n:.2f}" for n in (len(audio.decode(note)) / audio.RATE, old, new, new / old)]
        )
    print(table(["Note, s", f"{options.commit}, s", "This tree, s", "Ratio"], *rows))


if __name__ == "__main__":
    main()
