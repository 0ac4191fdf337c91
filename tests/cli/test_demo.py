import os
import pty
import re
import select
import subprocess
import sys

from bot.sandbox.process import environment


def test_with_no_terminal_the_demo_plays_by_itself(stega):
    assert stega("demo").stdout.endswith(b"The secret came back exactly.\n")
    assert stega("demo", model="/no/such/model", status=1).stdout == b""


def test_the_exchange_that_the_demo_suggests_works_at_a_terminal(stega):
    ours, theirs = pty.openpty()
    variables = environment(stega.deployment.sandbox, stega.deployment.settings)
    command = [sys.executable, "-m", "bot", "demo"]
    demo = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables)

    def enter(lines, expected):
        os.write(ours, lines.encode())
        screen = b""
        while not (found := re.search(expected, screen.decode(errors="replace"))):
            assert select.select([ours], [], [], 180)[0], screen.decode()
            screen += os.read(ours, 4096)
        return found

    try:
        enter("", "Alice in .*> ")
        button = enter("/hide meet me\n\nat nine\n", r"\[(:\d+)[\w\s]+next\sstory\]")[1]
        enter(f"{button}\n", "A secret is waiting")
        asking = ":as carol\n:in group\n/story@a_bot a fox\n"
        enter(f"{asking}:as alice\n:in a\n", r"carries\syour\ssecret")
        enter(":as dave\n:in b\n/help\n", "I tell short stories")
        enter(":as bob\n:forward\n", r"under a spoiler.*\s+meet me\s+at nine")
        enter(":quit\n", "quit")
        assert demo.wait(60) == 0
    finally:
        demo.terminate()
        os.close(ours)
        os.close(theirs)
