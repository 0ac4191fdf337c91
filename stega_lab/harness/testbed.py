"""Real `stega` processes that share a database and a key, and talk only to a sandbox."""

import http.client
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import stega_core
from bot.sandbox import Bot, Sandbox
from bot.sandbox.process import BotProcess, Process, environment
from bot.settings.keyring import Keyring
from bot.storage.database import Database
from stega_lab.harness.ports import reserve_port
from stega_lab.harness.postgres import Postgres

T = TypeVar("T")
P = TypeVar("P", "MonitoredBot", "MonitoredWorker")


class Monitored(Process):
    def get(self, path: str) -> tuple[int | None, str]:
        """The status and text of a page of its monitor. The status is None if nothing answers."""
        port = int(str(self.settings["monitor_port"]))
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
                link.request("GET", path)
                response = link.getresponse()
                return response.status, response.read().decode()
        except (OSError, http.client.HTTPException):
            return None, ""


class MonitoredBot(BotProcess, Monitored):
    """`stega bot`."""

    def start(self) -> Self:
        self._logged = len(self.log) if self.log_file.exists() else 0
        return super().start()

    def ready(self, timeout: float = 180, *, menus: bool = True) -> Self:
        """It sets its public menus in the background, and a test finds that done."""
        super().ready(timeout)
        if menus and self.settings.get("log_level", "INFO") in ("DEBUG", "INFO"):
            self.wait_until(lambda: "public menus" in self.log[self._logged :], "menus", timeout)
        return self


class MonitoredWorker(Monitored):
    """`stega worker`."""

    def ready(self, timeout: float = 180) -> Self:
        self.wait_until(lambda: self.get("/readyz")[0] == 200, "readiness", timeout)
        return self


class Testbed:
    """Its processes are killed on leaving it. Keywords are settings, as `environment` has them."""

    def __init__(self, sandbox: Sandbox, folder: Path, **settings: Any) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.sandbox = sandbox
        self.folder = folder
        self.processes: list[MonitoredBot | MonitoredWorker] = []
        self.settings: dict[str, Any] = {
            "data_dir": folder / "data",
            "database_url": f"sqlite:///{folder / 'stega.db'}",
            "master_key": stega_core.MasterKey.generate().encode(),
            "model": stega_core.SMALL_MODEL,
            "threads": 1,
            "XDG_CONFIG_HOME": folder / "config",
        } | settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()

    def bot(
        self, account: Bot, *, wait: bool = True, webhook: bool = False, **overrides: Any
    ) -> MonitoredBot:
        if webhook:
            port = reserve_port()
            overrides = {
                "webhook_url": f"http://127.0.0.1:{port}/telegram",
                "webhook_port": port,
                "webhook_secret": secrets.token_urlsafe(),
            } | overrides
        return self._start(MonitoredBot, account, wait, overrides)

    def worker(self, *, wait: bool = True, **overrides: Any) -> MonitoredWorker:
        return self._start(MonitoredWorker, "worker", wait, overrides)

    def _start(
        self, kind: Callable[..., P], role: Bot | str, wait: bool, overrides: dict[str, Any]
    ) -> P:
        folder = self.folder / f"process-{len(self.processes) + 1}"
        settings = self.settings | {"monitor_port": reserve_port()} | overrides
        process = kind(self.sandbox, role, folder, settings).start()
        self.processes.append(process)
        return process.ready() if wait else process

    def run(
        self, *arguments: object, stdin: bytes = b"", **overrides: Any
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a `stega` command to its end. Its output is bytes."""
        return subprocess.run(
            [sys.executable, "-m", "bot", *map(str, arguments)],
            cwd=self.folder,
            env=environment(self.sandbox, self.settings | overrides),
            input=stdin,
            capture_output=True,
            timeout=600,
            start_new_session=True,  # With no terminal, a prompt for a password reads stdin.
        )

    def query(self, query: Callable[..., T], *arguments: object) -> T:
        keyring = Keyring((self.key,)) if self.master_key else None
        with closing(Database(self.settings["database_url"], keyring)) as database:
            return database.run(query, *arguments)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Another program has SQLite's file to itself."""
        with closing(sqlite3.connect(self.folder / "stega.db", timeout=60)) as database:
            database.execute("BEGIN EXCLUSIVE")
            yield

    @property
    def logs(self) -> str:
        return "\n".join(process.log for process in self.processes)

    @property
    def master_key(self) -> Any:
        return self.settings["master_key"]

    @property
    def key(self) -> stega_core.MasterKey:
        return stega_core.MasterKey.parse(self.master_key)


@contextmanager
def standalone(*, postgresql: bool = False) -> Iterator[tuple[Testbed, Postgres | None]]:
    """A testbed outside pytest, and its cluster if it has one."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True)) if postgresql else None
        settings = {"database_url": postgres.new_database()} if postgres else {}
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sandbox = stack.enter_context(Sandbox(flood_limits=False))
        yield stack.enter_context(Testbed(sandbox, folder, **settings)), postgres
