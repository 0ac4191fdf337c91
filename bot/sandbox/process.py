"""Real `stega` processes that can reach no Bot API but the sandbox."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from bot.sandbox.state import Bot
from bot.sandbox.telegram import Sandbox


def environment(sandbox: Sandbox, settings: Mapping[str, object]) -> dict[str, str]:
    """This process's environment, with its own stega settings replaced by the given ones.

    Lower-case names are settings: `bot_token` sets STEGA_BOT_TOKEN. None leaves one unset,
    and a list is joined with commas.
    """
    variables = {k: v for k, v in os.environ.items() if not k.upper().startswith("STEGA_")}
    for name, value in settings.items():
        if value is not None:
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            variables[name if name.isupper() else f"STEGA_{name.upper()}"] = text
    unproxied = ",".join(
        filter(None, ["127.0.0.1", os.getenv("no_proxy") or os.getenv("NO_PROXY")])
    )
    return variables | {"STEGA_API_URL": sandbox.url, "no_proxy": unproxied, "NO_PROXY": unproxied}


class ProcessFailed(Exception):
    """A process ended, or never came up."""


class Process:
    """One `stega` command, run in a folder of its own, where its log is kept across restarts."""

    def __init__(
        self, sandbox: Sandbox, command: str, folder: Path, settings: Mapping[str, object]
    ) -> None:
        self.sandbox = sandbox
        self.command = command
        self.folder = folder
        self.settings = dict(settings)
        self.log_file = folder / f"{command}.log"

    def start(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log_file.open("ab") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-u", "-m", "bot", self.command],
                cwd=self.folder,  # Away from any .env file of the user's.
                env=environment(self.sandbox, self.settings),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C goes to the parent, which stops it in order.
            )
        return self

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def wait_until(self, reached: Callable[[], object], what: str, timeout: float = 180) -> None:
        """Wait for something that the process should bring about. Fail at once if it ends."""
        deadline = time.monotonic() + timeout
        while True:
            ended = not self.running
            if reached():
                return
            if ended or time.monotonic() > deadline:
                outcome = "ended before" if ended else f"took over {timeout:g} s for"
                raise ProcessFailed(f"stega {self.command} {outcome} {what}:\n{self.log[-4000:]}")
            time.sleep(0.05)

    def wait(self, timeout: float = 180) -> int:
        """Wait for the process to end, and return its exit status."""
        return self._child.wait(timeout)

    def terminate(self) -> None:
        self._child.terminate()

    def stop(self, timeout: float = 90) -> int:
        """Send SIGTERM and return the exit status. A process that outstays the time is killed."""
        self.terminate()
        try:
            return self.wait(timeout)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self._child.kill()
        return self.wait()


class BotProcess(Process):
    """`stega bot`, holding the token of one of the sandbox's bots."""

    def __init__(
        self, sandbox: Sandbox, account: Bot, folder: Path, settings: Mapping[str, object]
    ) -> None:
        super().__init__(sandbox, "bot", folder, {"bot_token": account.token, **settings})
        self.account = account

    def start(self) -> Self:
        self._listens = self.account.listens
        return super().start()

    def ready(self, timeout: float = 180) -> Self:
        """Wait until it polls, or has set its webhook."""
        self.wait_until(lambda: self.account.listens > self._listens, "its first poll", timeout)
        return self
