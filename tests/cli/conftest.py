import getpass
import os
import pty
import select
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from click.testing import CliRunner

from bot.cli import stega as command
from bot.sandbox.process import environment
from stega_core import SMALL_MODEL
from stega_core.keys import passphrase
from stega_core.keys.address_book import exports
from tests.conftest import sha256


@pytest.fixture
def stega(deploy):
    """Runs a command in a new installation, whose key is made in its data folder."""
    deployment = deploy(master_key=None)

    def run(*arguments, status=0, **options):
        result = deployment.run(*arguments, **options)
        result.errors = result.stderr.decode()
        assert result.returncode == status, result.errors
        assert "Traceback" not in result.errors and "Unexpected" not in result.errors
        return result

    run.deployment, run.folder = deployment, deployment.folder
    return run


@pytest.fixture
def run_as(tmp_path, monkeypatch):
    """Runs `stega` in this process, for a data folder, with no terminal and a fast hash."""

    def no_terminal(prompt):
        raise getpass.GetPassWarning

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.runtime.logs.configure", lambda level: None)
    monkeypatch.setattr("getpass.getpass", no_terminal)
    monkeypatch.setattr("bot.cli.terminal.write", lambda data: sys.stdout.buffer.write(data))
    for module in (exports, passphrase):
        monkeypatch.setattr(module, "stretch", lambda words, salt: 2 * sha256(words, salt))

    def run(who, *arguments, stdin=None, status=0, **settings):
        settings = {"data_dir": who, "model": SMALL_MODEL, "threads": "1"} | settings
        variables = {f"STEGA_{name.upper()}": value for name, value in settings.items()}
        result = CliRunner().invoke(command, arguments, stdin, variables, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


class Typist:
    """A `stega` process whose terminal is the test's. Its stdout is a pipe."""

    _START = "import os, sys; os.open(os.ttyname(2), os.O_RDWR); from bot.cli import main; main()"

    def __init__(self, deployment, arguments, settings):
        self._keyboard, screen = pty.openpty()
        self._unread = b""
        self.process = subprocess.Popen(
            [sys.executable, "-c", self._START, *arguments],
            cwd=deployment.folder,
            env=environment(deployment.sandbox, deployment.settings | settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)

    def sees(self, words):
        """Gives what was shown before these words."""
        while words.encode() not in self._unread:
            assert select.select([self._keyboard], [], [], 120)[0], self._unread
            self._unread += os.read(self._keyboard, 4096)
        before, _, self._unread = self._unread.partition(words.encode())
        return before.decode()

    def types(self, line):
        os.write(self._keyboard, f"{line}\n".encode())

    def output(self):
        stdout, _ = self.process.communicate(timeout=120)
        assert self.process.returncode == 0
        return stdout

    def close(self):
        self.process.kill()
        self.process.communicate()
        os.close(self._keyboard)


@pytest.fixture
def at_terminal(stega):
    with ExitStack() as stack:

        def start(*arguments, **settings):
            return stack.enter_context(closing(Typist(stega.deployment, arguments, settings)))

        yield start
