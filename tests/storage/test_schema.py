import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from bot.errors import NewerDatabase
from bot.sandbox.process import environment
from bot.storage import schema
from bot.storage.backup import backup
from bot.storage.database import Database
from bot.storage.models import Base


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
    for use in (schema.prepare, schema.upgrade, lambda d: backup(d, tmp_path / "copy.db")):
        with pytest.raises(NewerDatabase):
            use(database)
    with database.engine.connect() as connection:
        assert inspect(connection).get_table_names() == ["alembic_version"]
        assert connection.scalar(text("SELECT * FROM alembic_version")) == "9999"
    assert not (tmp_path / "copy.db").exists()


def test_four_instances_start_at_once_on_an_empty_database(deploy, database_url):
    deployment = deploy(database_url=database_url, master_key=None)
    bots = [deployment.sandbox.add_bot(f"n{number}_bot") for number in range(4)]
    for process in [deployment.bot(bot, wait=False) for bot in bots]:
        process.wait_until(lambda p=process: p.get("/readyz")[0] == 200, "readiness")
    assert "WARNING" not in deployment.logs, "they agree on the key that one of them made"
    assert len((deployment.folder / "data" / "master.key").read_text().split()) == 1
