"""Damages backups at random, and counts what a restore makes of each.

python -m tests.storage.damaged_backups [COUNT]
"""

import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

from bot.service import deployment
from bot.settings import Settings
from stega_core import StegaError
from tests.released import FROZEN, SECOND_BACKUP, fill


def settings_for(path):
    return Settings(
        database_url=f"sqlite:///{path}", master_key=FROZEN["key"], data_dir=path.parent
    )


def new_backup(folder, revision="0006"):
    """Of a released database, upgraded if it is signed."""
    settings = settings_for(folder / f"source-{revision}.db")
    fill(settings.database(), revision)
    if revision == "0006":
        deployment.upgrade(settings)
    deployment.back_up(settings, file := folder / f"backup-{revision}.db")
    return file.read_bytes()


def damage(data, dice):
    """Most of a small database is zeros, so each damage begins at a byte that is not."""
    while not data[at := dice.randrange(len(data))]:
        pass
    before, after = data[:at], data[at:]
    return dice.choice(
        [
            before + bytes([after[0] ^ 1 << dice.randrange(8)]) + after[1:],
            before + bytes([after[0] ^ 0xFF]) + after[1:],
            (before + bytes([after[0] ^ 1]) + dice.randbytes(15) + after[16:])[: len(data)],
            (before + bytes(512) + after[512:])[: len(data)],
            dice.choice([before, before + after[1:], data + after[:9]]),
        ]
    )


def contents(path):
    with closing(sqlite3.connect(path)) as file:
        return sorted(file.iterdump())


def outcome(data, folder, whole=None):
    file, target = folder / "damaged.db", folder / "target.db"
    file.write_bytes(data)
    target.unlink(missing_ok=True)
    try:
        deployment.restore(settings_for(target), file)
    except StegaError as error:
        plain = (
            str(error).startswith(f"{file} is damaged") and len(str(error)) < len(str(file)) + 70
        )
        return "refused by name" if plain and not target.exists() else "another error"
    except Exception:
        return "a traceback"
    return "restored as it was" if contents(target) == whole else "restored, changed"


def trial(data, folder, count, seed=1):
    assert outcome(data, folder) == "restored, changed", "it restores when it is whole"
    whole, dice = contents(folder / "target.db"), Random(seed)
    return Counter(outcome(damage(data, dice), folder, whole) for _ in range(count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), int(sys.argv[1]) if sys.argv[1:] else 300
        fill(f"sqlite:///{folder / 'first.db'}")
        backups = {
            "This release's": new_backup(folder),
            "The second release's": SECOND_BACKUP,
            "The first release's": (folder / "first.db").read_bytes(),
        }
        for title, data in backups.items():
            print(title, dict(trial(data, folder, count)), flush=True)
