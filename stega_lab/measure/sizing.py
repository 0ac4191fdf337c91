"""What a deployment can take: `python -m stega_lab.measure.sizing RUN`.

The model is STEGA_MODEL. Resident sizes are read from Linux's /proc.
"""

import re
import socket
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from bot.sandbox import Window
from bot.sandbox.process import Process
from bot.settings import load_settings, open_model
from bot.settings.keyring import Keyring
from bot.storage import schema, stories
from bot.storage.database import Database
from bot.storage.models import PartRow, StoryRecord
from bot.values import Policy
from stega_core import Row, digests
from stega_lab.harness.steps import hide, reveal
from stega_lab.harness.testbed import Testbed, standalone
from stega_lab.study.corpus import KEY, Corpus

SECRET = "meet me at the old bridge at 9pm"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def real_story() -> tuple[str, Row]:
    specimen = Corpus(open_model(load_settings())).hide("row", SECRET.encode())
    return specimen.text, Row.from_json(specimen.rows[0])


def fill(session: Session, row: Row, count: int, rng: Random) -> None:
    series = sorted(rng.randbytes(16) for _ in range(count))
    session.execute(insert(StoryRecord), [{"series": s, "created_at": 0} for s in series])
    fields = asdict(row)
    parts = [
        fields | {"series": s, "digest": rng.randbytes(16), "spare_digest": rng.randbytes(16)}
        for s in series
    ]
    session.execute(insert(PartRow), parts)


def lookup() -> None:
    """The query alone, for a real story's digests. The two sizes take turns."""
    text, row = real_story()
    wanted, keyring = digests([KEY], text), Keyring((KEY,))
    for postgresql in (False, True):
        with standalone(postgresql=postgresql) as (deployment, postgres):
            other = postgres.new_database() if postgres else f"sqlite:///{deployment.folder}/2.db"
            small, large = (
                Database(url, keyring) for url in (deployment.settings["database_url"], other)
            )
            with closing(small), closing(large):
                for database, batches in ((small, [999]), (large, [99_999] + [100_000] * 9)):
                    schema.prepare(database)
                    database.run(stories.add, [row], None, Policy(), False)
                    for seed, count in enumerate(batches):
                        database.run(fill, row, count, Random(seed))
                    assert database.run(stories.rows_with, wanted) == [row]
                turns = [
                    [seconds(d.run, stories.rows_with, wanted) for d in (small, large)]
                    for _ in range(300)
                ]
        few, many = (1000 * median(times) for times in zip(*turns, strict=True))
        name = "PostgreSQL" if postgresql else "SQLite"
        print(f"{name}: {few:.2f} ms among 1,000, {many:.2f} among 1,000,000: {many / few:.2f}x")


def admit(deployment: Testbed, users: int, **settings: Any) -> tuple[Process, list[Window]]:
    bot = deployment.sandbox.add_bot("a_bot")
    people = [deployment.sandbox.add_person(f"Person {number}") for number in range(users)]
    deployment.settings |= {
        "model": load_settings().model,
        "allowed_users": [person.id for person in people],
        "requests_per_minute": 1000,
    }
    return deployment.bot(bot, **settings), [person.chat(bot) for person in people]


def megabytes(process: Process, field: str = "VmRSS") -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return round(int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6)


def help_time(window: Window) -> float:
    return seconds(lambda: (window.send("/help"), window.expect("I hide secrets")))


def load() -> None:
    """One user alone, and then /help while 40 users keep the queue full."""
    with standalone() as (deployment, _):
        process, (idle, *busy) = admit(deployment, 41, threads=None)
        print(f"Idle: {megabytes(process)} MB resident")
        story, _ = hide(idle, SECRET)
        hiding = median(seconds(hide, idle, SECRET) for _ in range(5))
        revealing = median(seconds(reveal, idle, story) for _ in range(5))
        print(f"Alone: /hide {hiding:.1f} s, a reveal {revealing:.1f} s")
        for window in busy * 5:
            window.send(f"/hide {SECRET}")
        deployment.sandbox.wait(lambda: all(len(w.chat.history) >= 10 for w in busy), "the queue")
        times = []
        for _ in range(40):
            times.append(help_time(idle))
            time.sleep(1)
        print(f"With 200 queued: /help in {median(times):.2f} s, at worst {max(times):.2f} s")
        print(f"Resident: {megabytes(process)} MB, at the peak {megabytes(process, 'VmHWM')} MB")


def fairness() -> None:
    """One user's reveal and /help, beside others' worst. Each is the worst of five tries."""
    rng, size = Random(1), 999_000
    with standalone() as (deployment, _):
        _, (idle, *busy) = admit(deployment, 9, threads=None)
        story, _ = hide(idle, SECRET)

        def beside(name: str, disturb: Callable[[], object]) -> None:
            reveals, helps = [], []
            for _ in range(5):
                disturb()
                reveals.append(seconds(reveal, idle, story))
                disturb()
                helps.append(help_time(idle))
            ratio = max(reveals) / alone
            print(f"{name}: a reveal {ratio:.1f} times idle, /help {max(helps):.2f} s", flush=True)

        def pasting(text: str) -> Callable[[], None]:
            def paste() -> None:
                window = busy[0]
                if window.messages:
                    window.expect(lambda m: "No secret" in m.text or "is below" in m.text)
                fetched = len(deployment.sandbox.calls("download"))
                window.send_document(text.encode()[:size].decode(errors="ignore").encode(), "a.txt")
                deployment.sandbox.wait(
                    lambda: len(deployment.sandbox.calls("download")) > fetched, "the download"
                )

            return paste

        alone = median(seconds(reveal, idle, story) for _ in range(5))
        print(f"Idle: a reveal {alone:.2f} s")
        words = " ".join(
            "".join(rng.choices("abcdefgh", k=rng.randint(1, 5))) for _ in range(size // 3)
        )
        beside("A run of marks", pasting("a" + "\u302e" * (size // 6) + "\u1b44" * (size // 6)))
        beside("Short words", pasting(words))
        beside("One story, repeated", pasting(f"{story.text}\n" * (size // len(story.text))))
        for number, window in enumerate(busy):
            secret = rng.randbytes(8192) if number % 2 else words[number:][:8192].encode()
            window.send_document(secret, "key", caption="/hide")
        for window in busy:
            window.expect("Writing")
        beside("Eight 8 KB hides, as they begin", int)
        time.sleep(30)
        beside("Eight 8 KB hides, later", int)


def backup() -> None:
    """How long a backup of 100,000 stories keeps a bot on SQLite from answering."""
    with standalone() as (deployment, _), ThreadPoolExecutor(1) as pool:
        _, [window] = admit(deployment, 1)
        deployment.query(fill, real_story()[1], 100_000, Random(1))
        began, times = time.perf_counter(), []
        copying = pool.submit(deployment.run, "db", "backup", "copy.db")
        while not copying.done():
            times.append(help_time(window))
        assert copying.result().returncode == 0
        took = time.perf_counter() - began
        print(f"The backup took {took:.0f} s, and /help {max(times):.2f} s at worst")


def memory() -> None:
    """Each round is ten hides and forty reveals."""
    with standalone() as (deployment, _), ThreadPoolExecutor(10) as pool:
        process, windows = admit(deployment, 10)

        def use(window: Window) -> None:
            story, _ = hide(window, SECRET)
            assert {reveal(window, story) for _ in range(4)} == {SECRET}

        for done in range(50, 501, 50):
            list(pool.map(use, windows))
            print(f"{done} requests: {megabytes(process)} MB", flush=True)


def workers() -> None:
    """48 hides from 16 users, with one worker and then two, each on one thread."""
    with standalone(postgresql=True) as (deployment, _), ThreadPoolExecutor(16) as pool:
        bot, windows = admit(deployment, 16, use_workers=True)

        def use(window: Window) -> None:
            for _ in range(3):
                hide(window, SECRET)

        rates = []
        for count in (1, 2):
            worker = deployment.worker()
            rates.append(48 * 60 / seconds(lambda: list(pool.map(use, windows))))
            print(f"{count}: {rates[-1]:.1f} hides/min, {megabytes(worker, 'VmHWM')} MB a worker")
        print(f"Two against one: {rates[1] / rates[0]:.2f}. The bot: {megabytes(bot)} MB")


def webhook() -> None:
    """A bot's memory while 100 strangers each stall in the middle of a 4 MB body."""
    with standalone() as (deployment, _), ExitStack() as stack:
        process, _windows = admit(deployment, 1, webhook=True)
        address = "127.0.0.1", int(str(process.settings["webhook_port"]))
        before = megabytes(process)
        head = b"POST /telegram HTTP/1.1\r\nHost: a\r\nContent-Length: 4000000\r\n\r\n"
        for _stranger in range(100):
            link = stack.enter_context(socket.create_connection(address, timeout=30))
            with suppress(ConnectionError):
                link.sendall(head + bytes(3_999_999))
        time.sleep(3)
        print(f"{before} MB before, and {megabytes(process)} MB with the strangers")


if __name__ == "__main__":
    runs = lookup, load, fairness, backup, memory, workers, webhook
    {run.__name__: run for run in runs}[sys.argv[1]]()
