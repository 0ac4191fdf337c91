"""A backup comes back whole, or is refused by name with nothing changed."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.hashes import SHA256, Hash
from sqlalchemy import text

from bot.errors import BackupKeyNeeded, DamagedBackup, StorageError
from bot.service import deployment
from bot.settings import Settings
from bot.storage import waiting
from stega_core import MasterKey
from tests.released import FROZEN, SECOND_BACKUP, fill
from tests.storage.damaged_backups import new_backup, outcome, settings_for, trial

SEAL_BYTES = 130
MARKER = "marker-secret-medlar"


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    return new_backup(tmp_path_factory.mktemp("backup"))


def restore(data, folder, **settings):
    (folder / "given.db").write_bytes(data)
    chosen = dict(settings_for(folder / "target.db")) | settings
    return deployment.restore(Settings(**chosen), folder / "given.db")


def run(settings, query):
    with closing(deployment.open_deployment(settings).database) as database:
        return database.run(query)


def test_a_waiting_secret_comes_back_even_if_its_story_was_being_written(database_url, tmp_path):
    source = Settings(database_url=database_url, master_key=FROZEN["key"])
    fill(database_url, "0006")
    deployment.upgrade(source)
    names = "id, bot_id, user_id, kind, created_at, work, sent, sending, holder"
    for statement in (
        f"INSERT INTO requests ({names}) VALUES ('r', 1, 1, 'story', 1, '', '', false, '')",
        "UPDATE waiting SET request_id = 'r'",
    ):
        run(source, lambda session, statement=statement: session.execute(text(statement)))
    deployment.back_up(source, tmp_path / "copy.db")
    deployment.restore(target := settings_for(tmp_path / "target.db"), tmp_path / "copy.db")
    [kept] = run(target, lambda session: waiting.find(session, request_id=None))
    assert [kept] == run(source, waiting.find)


@pytest.mark.parametrize("which", ["sealed", "released"])
def test_it_fills_a_database_that_is_set_up_but_not_one_in_use(
    database_url, tmp_path, sealed, which
):
    data = sealed if which == "sealed" else SECOND_BACKUP
    target = Settings(database_url=database_url, master_key=FROZEN["key"])
    deployment.upgrade(target)
    restore(data, tmp_path, database_url=database_url)
    assert run(target, lambda s: s.execute(text("DELETE FROM stories")).rowcount) == 3
    with pytest.raises(StorageError, match="in use"):
        restore(data, tmp_path, database_url=database_url)


def test_every_damage_to_a_backup_is_refused(sealed, tmp_path):
    assert trial(sealed, tmp_path, 250) == {"refused by name": 250}
    for at in range(1, SEAL_BYTES + 1):
        flipped = bytearray(sealed)
        flipped[-at] ^= 1
        assert outcome(flipped, tmp_path) == "refused by name"


@pytest.mark.parametrize("revision", ["0001", "0006"])
def test_a_backup_that_loses_its_seal_does_not_pass_for_an_old_one(tmp_path, revision):
    assert outcome(new_backup(tmp_path, revision)[:-SEAL_BYTES], tmp_path) == "refused by name"


def test_an_edit_with_a_new_checksum_is_refused_and_another_key_is_named(sealed, tmp_path):
    body, seal = sealed[:-SEAL_BYTES].replace(b"Carol", b"Karol"), sealed[-SEAL_BYTES:]
    with pytest.raises(DamagedBackup, match=r"given\.db was altered"):
        restore(
            body
            + seal[:80]
            + Hash.hash(SHA256(), Hash.hash(SHA256(), body) + seal[:80])
            + seal[112:],
            tmp_path,
        )
    other = MasterKey.generate().encode()
    with pytest.raises(BackupKeyNeeded, match=MasterKey.parse(FROZEN["key"]).id):
        restore(sealed, tmp_path, master_key=other)
    assert restore(sealed, tmp_path, master_key=other, old_keys=FROZEN["key"]).is_sealed
    stranger = Settings(database_url=f"sqlite:///{tmp_path / 'target.db'}", master_key=other)
    with pytest.raises(BackupKeyNeeded):
        deployment.back_up(stranger, tmp_path / "copy.db")


def test_a_released_backup_with_damage_gives_no_traceback_and_quotes_nothing(tmp_path):
    outcomes = trial(SECOND_BACKUP, tmp_path, 15)
    assert outcomes["refused by name"] and not outcomes.keys() & {"a traceback", "another error"}


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE parts SET prompt = prompt || CAST(x'ff' AS TEXT)",
        "UPDATE parts SET salt = 'text'",
        "UPDATE parts SET key_id = '00'",
        "UPDATE readers SET user_id = 5",
        "UPDATE people SET admitted = 1",
        "UPDATE signatures SET sealed = CAST(x'ff' || substr(sealed, 2) AS BLOB)",
        "DELETE FROM stories",
        "ALTER TABLE people RENAME COLUMN name TO nbme",
        "UPDATE alembic_version SET version_num = '0001'",
    ],
)
def test_a_released_backup_is_checked_beyond_its_pages(tmp_path, edit):
    (file := tmp_path / "edited.db").write_bytes(SECOND_BACKUP)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(edit)
    assert outcome(file.read_bytes(), tmp_path) == "refused by name"


def test_a_released_backup_restores_without_its_key(tmp_path):
    assert restore(SECOND_BACKUP, tmp_path, master_key=None) == (False, True)


def test_no_journal_backup_or_draft_left_by_a_kill_holds_a_secret(tmp_path):
    settings = settings_for(tmp_path / "stega.db")
    fill(settings.database(), "0006")
    deployment.upgrade(settings)
    [kept] = run(settings, waiting.find)
    marked = kept.model_copy(update={"passphrase": MARKER})
    assert MARKER.encode() in marked.dump()

    def put(session):
        waiting.put(session, 1, marked)
        session.flush()
        return (tmp_path / "stega.db-journal").read_bytes()

    journals = [run(settings, put), run(settings, put)]
    stored = run(settings, lambda session: session.scalar(text("SELECT sealed FROM waiting")))
    deployment.back_up(settings, tmp_path / "whole.db")
    dying = """import os; from bot.cli import main; from bot.storage import backup_seal
backup_seal.add = lambda *_: os.kill(os.getpid(), 9); main()"""
    variables = {"STEGA_DATABASE_URL": settings.database(), "STEGA_MASTER_KEY": FROZEN["key"]}
    killed = subprocess.run(
        [sys.executable, "-c", dying, "db", "backup", "cut.db"],
        cwd=tmp_path,
        env=os.environ | variables | {"TMPDIR": str(tmp_path)},
        timeout=120,
    )
    [draft] = tmp_path.glob("cut.db*/*")
    assert killed.returncode == -signal.SIGKILL and stored in draft.read_bytes()
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(MARKER.encode() in data for data in [*journals, *files])
    assert outcome(draft.read_bytes(), tmp_path) == "refused by name"
