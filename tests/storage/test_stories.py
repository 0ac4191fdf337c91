import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from sqlalchemy import text

from bot.errors import DiskFull, StorageError
from bot.settings.keyring import Keyring
from bot.storage import conversations, schema, stories
from bot.storage.backup import backup, restore
from bot.storage.database import Database
from bot.storage.models import RequestRow
from bot.values import Policy
from stega_core import MasterKey, Row

KEYRING = Keyring((MasterKey.generate(),))
AUTHOR, GROUP = 7_000_000_001, -1_001_234_567_890
ROW = Row(
    1,
    "'); DROP TABLE parts;-- 世界",
    3,
    200,
    b"\0salt",
    "default",
    "f",
    "k",
    *(b"1", b"2", b"s"),
    1,
    1,
)


@pytest.fixture
def database(database_url):
    with closing(Database(database_url, KEYRING)) as database:
        schema.prepare(database)
        database.run(stories.add, [ROW], AUTHOR, Policy(read_once=True), False)
        yield database


def test_rows_are_found_by_either_digest_and_may_share_one(database):
    twin = replace(ROW, series=b"t", spare_digest=b"3")
    database.run(stories.add, [twin], None, Policy(), False)
    noise = [number.to_bytes(16) for number in range(3000)]
    assert set(database.run(stories.rows_with, [*noise, b"1"])) == {ROW, twin}
    assert database.run(stories.rows_with, [b"2"]) == [ROW]
    assert database.run(stories.rows_with, noise) == []


def test_one_of_many_racing_claims_wins(database, database_url):
    def claim(user):
        with closing(Database(database_url, KEYRING)) as own:
            return own.run(stories.claim, b"s", user, f"request {user}")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(claim, range(1, 9))).count(True) == 1


@pytest.mark.parametrize(("lapsed", "answer"), [(0, None), (3600, False)])
def test_a_claim_is_waited_for_only_while_its_process_may_return(database, lapsed, answer):
    fields = {
        "bot_id": 1,
        "user_id": 1,
        "kind": "reveal",
        "created_at": 0,
        "work": b"",
        "holder": "",
    }
    database.run(lambda s: s.add(RequestRow(id="first", held_until=time.time() - lapsed, **fields)))
    assert database.run(stories.claim, b"s", 1, "first")
    assert database.run(stories.claim, b"s", 2, "second") is answer


def test_a_backup_restores_into_either_kind_without_conversations(database, tmp_path, request):
    database.run(stories.add_posting, b"s", GROUP)
    database.run(conversations.put, AUTHOR, "step", b"sealed note", 60, None)
    before, file = database.run(stories.get, b"s"), tmp_path / "backup.db"
    backup(database, file, KEYRING)
    database.run(stories.end, b"s", "revoked")
    assert b"sealed note" not in file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600
    urls = [f"sqlite:///{tmp_path / 'new.db'}"]
    if database.is_postgres:
        urls.append(request.getfixturevalue("postgres").new_database())
    for url in urls:
        with closing(Database(url, KEYRING)) as target:
            restore(file, target, KEYRING)
            assert target.run(stories.get, b"s") == before
    with pytest.raises(StorageError, match="in use"):
        restore(file, database, KEYRING)
    with pytest.raises(StorageError, match="exists already"):
        backup(database, file, KEYRING)


def test_a_full_sqlite_database_says_so_and_keeps_what_it_had(tmp_path):
    def overfill(session):
        session.execute(text("PRAGMA max_page_count = 1"))
        stories.add(session, [replace(ROW, series=b"t", prompt="x" * 10**5)], None, Policy(), False)

    with closing(Database(f"sqlite:///{tmp_path / 'full.db'}", KEYRING)) as database:
        schema.prepare(database)
        database.run(stories.add, [ROW], AUTHOR, Policy(), False)
        with pytest.raises(DiskFull, match="disk is full"):
            database.run(overfill)
        assert database.run(stories.rows_with, [b"1"]) == [ROW]


def test_sqlites_journal_is_overwritten_once_it_has_served(tmp_path):
    with (
        closing(Database(f"sqlite:///{tmp_path / 'stega.db'}", KEYRING)) as database,
        ExitStack() as stack,
    ):

        def revoke(session):
            stories.end(session, b"s", "revoked")
            journal = stack.enter_context((tmp_path / "stega.db-journal").open("rb", buffering=0))
            assert ROW.salt in journal.read()
            return journal

        schema.prepare(database)
        database.run(stories.add, [ROW], AUTHOR, Policy(), False)
        journal = database.run(revoke)
        journal.seek(0)
        assert set(journal.read()) == {0}
