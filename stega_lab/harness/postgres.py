"""A throw-away PostgreSQL cluster on loopback."""

import importlib.util
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from stega_lab.harness.ports import reserve_port


class PostgresUnavailable(Exception):
    """This machine lacks something that a cluster needs."""


def server_programs() -> Path:
    """The folder of `initdb`, which Debian keeps off the PATH."""
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    versions = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(versions, key=lambda path: float(path.parts[-3]), default=None)
    if newest is None:
        raise PostgresUnavailable("the PostgreSQL server is not installed")
    return newest.parent


def _signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Postgres:
    """Runs while it is entered. `durable` keeps fsync on, for measurements."""

    password = "cluster-password"

    def __init__(self, *, durable: bool = False) -> None:
        if not importlib.util.find_spec("psycopg"):
            raise PostgresUnavailable("the `postgres` extra is not installed")
        self._programs = server_programs()
        # The server refuses to run as root.
        self._account = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self._durable = durable
        self._numbers = itertools.count(1)
        self.port = reserve_port()

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="stega-postgres-"))
        if self._account:
            shutil.chown(self._folder, self._account)
        try:
            self._create()
            self.start()
        except subprocess.CalledProcessError as error:
            shutil.rmtree(self._folder)
            raise PostgresUnavailable(f"a cluster didn't start: {error.stderr}") from error
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop("immediate")
        finally:
            shutil.rmtree(self._folder)

    def _create(self) -> None:
        (self._folder / "password").write_text(self.password)
        (self._folder / "password").chmod(0o644)
        options = "--username=stega --pwfile=password --auth=md5 --encoding=UTF8 --locale=C"
        self._run("initdb", "--pgdata=data", "--no-sync", *options.split())
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            print(f"listen_addresses = '127.0.0.1'\nport = {self.port}", file=settings)
            print(f"unix_socket_directories = ''\nfsync = {self._durable}", file=settings)

    def _run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            user=self._account,
            check=True,
            capture_output=True,
            text=True,
        )

    def start(self) -> None:
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", "--timeout=180")

    def stop(self, mode: str) -> None:
        """The mode "immediate" is a crash: the next start replays the log."""
        self._run("pg_ctl", "stop", "--pgdata=data", f"--mode={mode}", "--wait", "--timeout=180")

    @contextmanager
    def outage(self, mode: str = "fast") -> Iterator[None]:
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Every connection stays open, and nothing answers."""
        server = int((self._folder / "data" / "postmaster.pid").read_text().split()[0])
        os.kill(server, signal.SIGSTOP)
        children = subprocess.run(["pgrep", "-P", str(server)], capture_output=True).stdout.split()
        try:
            _signal(map(int, children), signal.SIGSTOP)
            yield
        finally:
            _signal([*map(int, children), server], signal.SIGCONT)

    def drop_connections(self, where: str = "datname LIKE 'stega%'") -> int:
        """Gives how many."""
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            ending = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {where}"
            return len(connection.execute(ending).fetchall())

    def url(self, database: str) -> str:
        return f"postgresql://stega:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of a new, empty database."""
        import psycopg

        name = f"stega_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
