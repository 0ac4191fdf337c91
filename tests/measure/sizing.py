"""What a deployment can take: `python -m tests.measure.sizing lookup|load|memory|workers`.

`load`, `memory` and `workers` use STEGA_MODEL. Resident sizes are read from Linux's /proc.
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
    for postgresql in (False, True):
        with standalone(postgresql=postgresql) as (deployment, postgres):
            other = postgres.new_database() if postgres else f"sqlite:///{deployment.folder}/2.db"
            small, large = Database(deployment.settings["database_url"]), Database(other)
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
    {"lookup": lookup, "load": load, "memory": memory, "workers": workers}[sys.argv[1]]()
