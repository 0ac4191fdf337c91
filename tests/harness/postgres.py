"""A throw-away PostgreSQL cluster that can also be reached through a pool."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from stega_lab.harness.ports import reserve_port
from stega_lab.harness.postgres import Postgres, PostgresUnavailable


class PooledPostgres(Postgres):
    @contextmanager
    def pooled(self, url, mode):
        """The URL of the same database behind a real PgBouncer, with a space in the password."""
        program, port = (
            shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"),
            reserve_port(),
        )
        if program is None:
            raise PostgresUnavailable("PgBouncer is not installed")
        server = f"host=127.0.0.1 port={self.port} user=stega password={self.password}"
        options = f"listen_port={port} pool_mode={mode} auth_file=users-{port} auth_type=md5"
        lines = ["[databases]", f"*={server}", "[pgbouncer]", *options.split()]
        lines += ["listen_addr=127.0.0.1", "unix_socket_dir="]
        for name, text in (("users", '"pooled" "two words"'), ("pool", "\n".join(lines))):
            (self._folder / f"{name}-{port}").write_text(f"{text}\n")
            (self._folder / f"{name}-{port}").chmod(0o644)
        command = [program, f"pool-{port}"]
        with subprocess.Popen(
            command, cwd=self._folder, user=self._account, stderr=subprocess.DEVNULL
        ) as pool:
            try:
                yield f"postgresql://pooled:two words@127.0.0.1:{port}/{url.rpartition('/')[2]}"
            finally:
                pool.kill()
