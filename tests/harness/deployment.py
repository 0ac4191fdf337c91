"""A testbed whose insides a test can reach."""

import secrets
import time
from contextlib import closing, contextmanager

from bot.service.deployment import open_deployment
from bot.settings import Settings
from bot.storage import requests
from bot.storage.models import JobRow, RequestRow
from stega_lab.harness.testbed import Testbed


class Deployment(Testbed):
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
    def holding(self, person, kind="hide"):
        """Keeps a person's jobs from starting, so that no test depends on how long one takes."""
        name, lane = secrets.token_hex(8), f"{person.id} {kind}"

        def occupy(session):
            fields = {"kind": kind, "created_at": time.time(), "work": b"", "holder": ""}
            session.add(RequestRow(id=name, bot_id=0, user_id=0, **fields))
            session.flush()
            session.add(JobRow(request_id=name, worker="", held_until=1e12, lane=lane, progress=0))

        self.query(occupy)
        try:
            yield
        finally:
            self.query(requests.remove, name)
