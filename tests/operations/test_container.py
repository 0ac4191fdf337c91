"""The container's entry point, around the real command."""

import os
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from bot.sandbox.process import environment

ENTRY_POINT = Path(__file__).parents[2] / "deploy" / "entrypoint.sh"


@contextmanager
def container(deployment, command, **settings):
    path = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "monitor_port": 0}
    process = subprocess.Popen(
        ["sh", ENTRY_POINT, command],
        cwd=deployment.folder,
        env=environment(deployment.sandbox, deployment.settings | path | settings),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        bufsize=0,
    )
    try:
        yield process
    finally:
        process.terminate()
        process.communicate(timeout=90)


def says(process, words):
    while select.select([process.stderr], [], [], 180)[0] and (line := process.stderr.readline()):
        if words in line:
            return True
    return False


def test_a_settings_error_leaves_a_bot_idle_and_ends_any_other_command(deploy):
    deployment = deploy(disguise="maybe")
    with container(deployment, "bot") as process:
        assert says(process, b"STEGA_DISGUISE") and says(process, b"Not restarting")
        process.terminate()
        assert process.wait(30) == -15, "it was still there"
    with container(deployment, "doctor") as process:
        assert process.wait(180) == 2


def test_a_stop_reaches_the_bot_and_waits_for_its_drain(deploy):
    deployment = deploy()
    token = deployment.sandbox.add_bot("a_bot").token
    with container(deployment, "bot", bot_token=token) as process:
        assert says(process, b"is ready")
        process.terminate()
        assert says(process, b"Stopping") and process.wait(90) == 0
