"""What a deployment can take: `python -m stega_lab.measure.sizing RUN`.

All but `lookup` use STEGA_MODEL. Resident sizes are read from Linux's /proc.
"""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from random import Random
from statistics import median

from bot.settings import load_settings
from bot.settings.keyring import Keyring
from bot.storage import schema, stories
from bot.storage.database import Database
from bot.storage.models import Part, StoryRecord
from bot.values import Terms
from stega_core import digests
from tests import vectors
from tests.harness.chats import hide, reveal
from tests.harness.deployment import standalone

SECRET = "meet me at the old bridge at 9pm"


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def fill(session, row, count, rng):
    series = sorted(rng.randbytes(16) for _ in range(count))
    session.execute(
        StoryRecord.__table__.insert(), [{"series": s, "created_at": 0} for s in series]
    )
    fields = asdict(row)
    parts = [
        fields | {"series": s, "digest": rng.randbytes(16), "spare_digest": rng.randbytes(16)}
        for s in series
    ]
    session.execute(Part.__table__.insert(), parts)


def lookup():
    """The query alone, for a real story's digests. The two sizes take turns."""
    vector = next(v for v in vectors.load().values() if len(v.get("rows", ())) == 1)
    row = vectors.load_row(vector["rows"][0])
    wanted = digests([vectors.MasterKey.parse(vector["key"])], vector["text"])
    keyring = Keyring((vectors.MasterKey.generate(),))
    for postgresql in (False, True):
        with standalone(postgresql=postgresql) as (deployment, postgres):
            other = postgres.new_database() if postgres else f"sqlite:///{deployment.folder}/2.db"
            small, large = (
                Database(url, keyring) for url in (deployment.settings["database_url"], other)
            )
            with closing(small), closing(large):
                for database, batches in ((small, [999]), (large, [99_999] + [100_000] * 9)):
                    schema.prepare(database)
                    database.run(stories.add, [row], None, Terms(), False)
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


def admit(deployment, users, **settings):
    bot = deployment.sandbox.add_bot("a_bot")
    people = [deployment.sandbox.add_person(f"Person {number}") for number in range(users)]
    deployment.settings |= {
        "model": load_settings().model,
        "allowed_users": [person.id for person in people],
        "requests_per_minute": 1000,
    }
    return deployment.bot(bot, **settings), [person.chat(bot) for person in people]


def megabytes(process, field="VmRSS"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return round(int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6)


def answer_time(window, text, expected):
    return seconds(lambda: (window.send(text), window.expect(expected)))


def load():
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
        for window in busy:
            deployment.sandbox.wait(lambda w=window: len(w.chat.history) >= 10, "the queue to fill")
        times = []
        for _ in range(40):
            times.append(answer_time(idle, "/help", "I hide secrets"))
            time.sleep(1)
        print(f"With 200 queued: /help in {median(times):.2f} s, at worst {max(times):.2f} s")
        print(f"Resident: {megabytes(process)} MB, at the peak {megabytes(process, 'VmHWM')} MB")


def fairness():
    """One user's reveal and /help, beside others' worst. Each is the worst of five tries."""
    rng, size = Random(1), 999_000
    with standalone() as (deployment, _):
        _, (idle, *busy) = admit(deployment, 9, threads=None)
        story, _ = hide(idle, SECRET)

        def beside(name, disturb):
            reveals, helps = [], []
            for _ in range(5):
                disturb()
                reveals.append(seconds(reveal, idle, story))
                disturb()
                helps.append(answer_time(idle, "/help", "I hide secrets"))
            ratio = max(reveals) / alone
            print(f"{name}: a reveal {ratio:.1f} times idle, /help {max(helps):.2f} s", flush=True)

        def pasting(text):
            def paste():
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


def backup():
    """How long a backup of 100,000 stories keeps a bot on SQLite from answering."""
    vector = next(v for v in vectors.load().values() if len(v.get("rows", ())) == 1)
    with standalone() as (deployment, _), ThreadPoolExecutor(1) as pool:
        _, [window] = admit(deployment, 1)
        deployment.query(fill, vectors.load_row(vector["rows"][0]), 100_000, Random(1))
        began, copying, times = (
            time.perf_counter(),
            pool.submit(deployment.run, "db", "backup", "copy.db"),
            [],
        )
        while not copying.done():
            times.append(answer_time(window, "/help", "I hide secrets"))
        assert copying.result().returncode == 0
        took = time.perf_counter() - began
        print(f"The backup took {took:.0f} s, and /help {max(times):.2f} s at worst")


def memory():
    """Each round is ten hides and forty reveals."""
    with standalone() as (deployment, _), ThreadPoolExecutor(10) as pool:
        process, windows = admit(deployment, 10)

        def use(window):
            story, _ = hide(window, SECRET)
            assert {reveal(window, story) for _ in range(4)} == {SECRET}

        for done in range(50, 501, 50):
            list(pool.map(use, windows))
            print(f"{done} requests: {megabytes(process)} MB", flush=True)


def workers():
    """48 hides from 16 users, with one worker and then two, each on one thread."""
    with standalone(postgresql=True) as (deployment, _), ThreadPoolExecutor(16) as pool:
        bot, windows = admit(deployment, 16, use_workers=True)

        def use(window):
            return [hide(window, SECRET) for _ in range(3)]

        rates = []
        for count in (1, 2):
            worker = deployment.worker()
            rates.append(48 * 60 / seconds(lambda: list(pool.map(use, windows))))
            print(f"{count}: {rates[-1]:.1f} hides/min, {megabytes(worker, 'VmHWM')} MB a worker")
        print(f"Two against one: {rates[1] / rates[0]:.2f}. The bot: {megabytes(bot)} MB")


if __name__ == "__main__":
    {run.__name__: run for run in (lookup, load, fairness, backup, memory, workers)}[sys.argv[1]]()
