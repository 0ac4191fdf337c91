"""Real `stega` processes that share a database and a key, and talk only to a sandbox."""

import http.client
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import stega_core
from bot.sandbox import Sandbox
from bot.sandbox.process import BotProcess, Process, environment
from bot.service.deployment import open_deployment
from bot.settings import Settings
from bot.settings.keyring import Keyring
from bot.storage import requests
from bot.storage.database import Database
from bot.storage.models import Job, Request
from tests.harness.ports import reserve_port
from tests.harness.postgres import Postgres


def fetch(port, path):
    """The status and text of a GET on loopback. The status is None if nothing answers."""
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
            link.request("GET", path)
            response = link.getresponse()
            return response.status, response.read().decode()
    except (OSError, http.client.HTTPException):
        return None, ""


class Monitored(Process):
    def get(self, path):
        return fetch(self.settings["monitor_port"], path)


class Instance(BotProcess, Monitored):
    """`stega bot`."""

    def start(self):
        self._logged = len(self.log) if self.log_file.exists() else 0
        return super().start()

    def ready(self, timeout=180, *, menus=True):
        """It sets its public menus in the background, and a test finds that done."""
        super().ready(timeout)
        if menus and self.settings.get("log_level", "INFO") in ("DEBUG", "INFO"):
            self.wait_until(lambda: "public menus" in self.log[self._logged :], "menus", timeout)
        return self


class Worker(Monitored):
    """`stega worker`."""

    def ready(self, timeout=180):
        self.wait_until(lambda: self.get("/readyz")[0] == 200, "readiness", timeout)
        return self


class Deployment:
    """Its processes are killed on leaving it. Keywords are settings, as `environment` has them."""

    def __init__(self, sandbox, folder, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.sandbox = sandbox
        self.folder = folder
        self.processes = []
        self.settings = {
            "data_dir": folder / "data",
            "database_url": f"sqlite:///{folder / 'stega.db'}",
            "master_key": stega_core.MasterKey.generate().encode(),
            "model": stega_core.SMALL_MODEL,
            "threads": 1,
            "XDG_CONFIG_HOME": folder / "config",
        } | settings

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()

    def bot(self, account, *, wait=True, webhook=False, **overrides):
        if webhook:
            port = reserve_port()
            overrides = {
                "webhook_url": f"http://127.0.0.1:{port}/telegram",
                "webhook_port": port,
                "webhook_secret": secrets.token_urlsafe(),
            } | overrides
        return self._start(Instance, account, wait, overrides)

    def worker(self, *, wait=True, **overrides):
        return self._start(Worker, "worker", wait, overrides)

    def _start(self, kind, role, wait, overrides):
        folder = self.folder / f"process-{len(self.processes) + 1}"
        settings = self.settings | {"monitor_port": reserve_port()} | overrides
        process = kind(self.sandbox, role, folder, settings).start()
        self.processes.append(process)
        return process.ready() if wait else process

    def run(self, *arguments, stdin=b"", **overrides):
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

    def query(self, query, *arguments):
        keyring = self.master_key and Keyring((stega_core.MasterKey.parse(self.master_key),))
        with closing(Database(self.settings["database_url"], keyring)) as database:
            return database.run(query, *arguments)

    @contextmanager
    def opened(self):
        """As the service layer sees it."""
        names = ("data_dir", "database_url", "master_key")
        deployment = open_deployment(
            Settings(_env_file=None, **{n: self.settings[n] for n in names})
        )
        with closing(deployment.database):
            yield deployment

    @contextmanager
    def locked(self):
        """Another program has SQLite's file to itself."""
        with closing(sqlite3.connect(self.folder / "stega.db", timeout=60)) as database:
            database.execute("BEGIN EXCLUSIVE")
            yield

    @contextmanager
    def holding(self, person, kind="hide"):
        """Keeps a person's jobs from starting, so that no test depends on how long one takes."""
        name, lane = secrets.token_hex(8), f"{person.id} {kind}"

        def occupy(session):
            fields = {"kind": kind, "created_at": time.time(), "work": b"", "holder": ""}
            session.add(Request(id=name, bot_id=0, user_id=0, **fields))
            session.flush()
            session.add(Job(request_id=name, worker="", held_until=1e12, lane=lane, progress=0))

        self.query(occupy)
        try:
            yield
        finally:
            self.query(requests.remove, name)

    @property
    def logs(self):
        return "\n".join(process.log for process in self.processes)

    @property
    def master_key(self):
        return self.settings["master_key"]


@contextmanager
def standalone(*, postgresql=False):
    """A deployment outside pytest, and its cluster if it has one."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True)) if postgresql else None
        settings = {"database_url": postgres.new_database()} if postgres else {}
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sandbox = stack.enter_context(Sandbox(flood_limits=False))
        yield stack.enter_context(Deployment(sandbox, folder, **settings)), postgres
