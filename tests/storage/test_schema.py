import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from bot.errors import NewerDatabase, UnsignedDatabase
from bot.sandbox.process import environment
from bot.settings.keyring import Keyring
from bot.storage import schema
from bot.storage.backup import backup
from bot.storage.database import Database
from bot.storage.models import Base
from tests.released import FROZEN, fill


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


def test_the_migrations_make_the_models_tables(database):
    schema.upgrade(database)
    schema.upgrade(database)
    with database.engine.connect() as connection:
        assert set(inspect(connection).get_table_names()) > set(Base.metadata.tables)
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_alembics_own_command_finds_the_database_in_the_settings(database, database_url, sandbox):
    subprocess.run(
        [sys.executable, "-m", "alembic", "upgrade", "head"],
        cwd=Path(__file__).parents[2],
        env=environment(sandbox, {"database_url": database_url}),
        check=True,
        timeout=120,
    )
    with database.engine.connect() as connection:
        assert schema.revision_of(connection) == schema.revisions()[0]


def test_a_newer_database_is_refused_untouched(database, tmp_path):
    with database.engine.begin() as connection:
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32))"))
        connection.execute(text("INSERT INTO alembic_version VALUES ('9999')"))
    copy = tmp_path / "copy.db"
    for use in (schema.prepare, schema.upgrade, lambda d: backup(d, copy, Keyring(()))):
        with pytest.raises(NewerDatabase):
            use(database)
    with database.engine.connect() as connection:
        assert inspect(connection).get_table_names() == ["alembic_version"]
        assert connection.scalar(text("SELECT * FROM alembic_version")) == "9999"
    assert not copy.exists()


def test_no_command_but_one_signs_a_database_that_was_set_back_and_no_error_names_it(deploy):
    """Whoever can edit the database can make it just like the first release's."""
    deployment = deploy(master_key=FROZEN["key"])
    fill(deployment.settings["database_url"])
    deployment.query(lambda s: s.execute(text("UPDATE readers SET user_id = 666")))
    before = (deployment.folder / "stega.db").read_bytes()
    said = [deployment.run(*command) for command in (("keys", "list"), ("db", "upgrade"))]
    assert [done.returncode for done in said] == [1, 1]
    with (
        closing(Database(deployment.settings["database_url"])) as database,
        pytest.raises(UnsignedDatabase),
        schema.exclusively(database) as connection,
    ):
        schema.migrate(connection)  # As Alembic's own command does.
    assert (deployment.folder / "stega.db").read_bytes() == before

    assert deployment.run("db", "backup", "copy.db").returncode == 0
    said.append(deployment.run("db", "restore", "copy.db", database_url="sqlite:///new.db"))
    with closing(Database(f"sqlite:///{deployment.folder / 'new.db'}")) as restored:
        assert not inspect(restored.engine).has_table("signatures")
    for done in said:
        assert b"tampered" in done.stderr
        assert b"db sign" not in done.stderr and b"db upgrade" not in done.stderr
    assert b"Named readers: 666" in deployment.run("db", "sign").stderr


def test_four_instances_start_at_once_on_an_empty_database(deploy, database_url):
    deployment = deploy(database_url=database_url, master_key=None)
    bots = [deployment.sandbox.add_bot(f"n{number}_bot") for number in range(4)]
    for process in [deployment.bot(bot, wait=False) for bot in bots]:
        process.wait_until(lambda p=process: p.get("/readyz")[0] == 200, "readiness")
    assert "WARNING" not in deployment.logs, "they agree on the key that one of them made"
    assert len((deployment.folder / "data" / "master.key").read_text().split()) == 1
