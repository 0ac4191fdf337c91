"""A fault run: users hide and reveal while processes are killed and the API and database fail.

`python -m stega_lab.measure.faults local` has two polling bots on SQLite. `workers` has two webhook
bots and two workers on PostgreSQL. A request counts from the moment that its user sends it. The
seed fixes the dice, but not the order in which threads throw them.
"""

import itertools
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random
from typing import TypeVar

from sqlalchemy.orm import Session

import stega_core
from bot.sandbox import Fault, Message, NotPossible, Person
from bot.storage import people, stories
from bot.storage.models import RequestRow, StoredUpdate
from bot.values import Policy, Preferences, Writing
from stega_lab.harness.postgres import Postgres
from stega_lab.harness.steps import NOTHING, is_secret, is_story
from stega_lab.harness.testbed import Testbed, standalone
from stega_lab.measure.strikes import strikes

T = TypeVar("T")

API_FAULTS = {
    Fault.FLOOD: 0.02,
    Fault.BAD_GATEWAY: 0.01,
    Fault.BAD_GATEWAY_ARRIVED: 0.01,
    Fault.DISCONNECT: 0.005,
    Fault.DISCONNECT_ARRIVED: 0.005,
    Fault.TIMEOUT: 0.005,
    Fault.TIMEOUT_ARRIVED: 0.005,
}
_PATIENCE = 400


class Participant:
    """Makes one request at a time, so a new story in their chat is that request's."""

    def __init__(self, run: "FaultRun", person: Person, *, outsider: bool, read_once: bool) -> None:
        self.run, self.person, self.outsider, self.read_once = run, person, outsider, read_once
        self.rng = Random(f"{run.seed} {person.name}")
        self.windows = [person.chat(bot) for bot in run.bots]
        for window in self.windows:
            window.chat.started = True
        self.asked_for, self.due, self.typed = set[str](), set[str](), list[Message]()
        chosen = Preferences(style=Writing(profile="compact"), terms=Policy(read_once=read_once))
        run.deployment.query(people.set_preferences, person.id, chosen)

    def play(self, count: int) -> None:
        for number in range(count):
            self._from = [len(window.chat.history) for window in self.windows]
            posted = {message.text: message for message in self.run.group.messages}
            known = [
                story
                for story, (author, _) in sorted(dict(self.run.written).items())
                if author is not self and story not in self.asked_for
                if story in posted or not self.outsider
            ]
            if number % 10 == 3 and not self.outsider:
                self._expose()
            elif number % 5 and known:
                story = self.rng.choice(known)
                self._reveal(story, posted.get(story))
            else:
                self._hide()

    def _news(self) -> list[Message]:
        pairs = zip(self.windows, self._from, strict=True)
        return [m for w, n in pairs for m in w.chat.history[n:] if m.sender is not self.person]

    def _await(self, kind: str, sent: Message, end: Callable[[], T | None]) -> T | None:
        self.run.sent()
        try:
            found = self.run.sandbox.wait(end, kind, _PATIENCE)
        except TimeoutError:
            print(f"Lost: {sent}", *self._news(), sep="\n")
            kind, found = "BAD: lost", None
        self.run.count(kind)
        return found

    def _secret(self) -> str:
        return f"code {next(self.run.numbers)}"

    def _hide(self) -> None:
        window, secret = self.rng.choice(self.windows), self._secret()
        self.typed.append(sent := window.send(f"/hide {secret}"))

        def end() -> tuple[Message, Message] | None:
            news = self._news()
            story = next((m for m in news if is_story(m) and m.text not in self.run.written), None)
            panels = [m for m in news if story and m.chat is story.chat and m.id > story.id]
            return next(((story, m) for m in panels if story and m.button("Done")), None)

        if found := self._await("Requests: hidden", sent, end):
            self.run.written[found[0].text] = self, secret
            if self.rng.random() < 0.5:
                with suppress(NotPossible):
                    window.tap(found[1], "Post to")

    def _expose(self) -> None:
        """Only bot A may delete there, and it sees every message."""
        bot = self.rng.choice(self.run.bots)
        sent = self.person.chat(self.run.group).send(f"/hide@{bot.username} {self._secret()}")
        self.typed.append(sent)
        warned = lambda: any("was visible" in m.text for m in self._news())  # noqa: E731
        self._await("Requests: typed in the group, and warned", sent, warned)

    def _reveal(self, story: str, posted: Message | None) -> None:
        author, secret = self.run.written[story]
        self.asked_for.add(story)
        if posted and not self.outsider and self.rng.random() < 0.5:
            sent = self.person.chat(self.run.group).send("/reveal", reply_to=posted)
        else:
            sent = self.rng.choice(self.windows).send(story)
        if not self.outsider:
            self.due.add(secret)
        may_refuse = self.outsider or author.read_once

        def end() -> bool:
            news = self._news()
            given = any(m.text == secret for m in news) and any("is below" in m.text for m in news)
            return given or (may_refuse and any(NOTHING in m.text for m in news))

        kind = (
            "outsider refused"
            if self.outsider
            else "read-once asked for"
            if may_refuse
            else "revealed"
        )
        self._await(f"Requests: {kind}", sent, end)


class FaultRun:
    def __init__(
        self, deployment: Testbed, postgres: Postgres | None, users: int, seed: int
    ) -> None:
        self.deployment, self.postgres, self.seed = deployment, postgres, seed
        self.sandbox = sandbox = deployment.sandbox
        self.bots = [sandbox.add_bot("a_bot"), sandbox.add_bot("b_bot")]
        persons = [sandbox.add_person(f"Person {number}") for number in range(users)]
        # The first is admitted, but is no member: a story that was posted is not for them.
        self.group = sandbox.add_group("Club", persons[1], [*persons[2:], *self.bots])
        self.group.promote(self.bots[0])
        deployment.settings |= {
            "allowed_chats": self.group.id,
            "allowed_users": persons[0].id,
            "api_timeout": 2,
            "requests_per_minute": 1000,
            "use_workers": bool(postgres),
        }
        for bot in self.bots:
            deployment.bot(bot, wait=False, webhook=bool(postgres))
        for _ in range(2 if postgres else 0):
            deployment.worker(wait=False)
        for process in deployment.processes:
            process.ready()
        self.users = [
            Participant(self, person, outsider=number == 0, read_once=number % 4 == 1)
            for number, person in enumerate(persons)
        ]
        self.written: dict[str, tuple[Participant, str]] = {}
        """Each story's author and secret."""
        self.figures, self.numbers = Counter[str](), itertools.count(1)
        self._striking, self._counting = threading.Lock(), threading.Lock()
        self._sent = itertools.count(1)

    def run(
        self,
        requests: int,
        model: stega_core.Model,
        requests_between_strikes: int = 25,
        outage_seconds: float = 12,
    ) -> dict[str, int]:
        """Returns the figures. Those that start with BAD must be absent."""
        self._every = requests_between_strikes
        self._strikes = strikes(self.deployment, self.postgres, Random(self.seed), outage_seconds)
        self.sandbox.faults.at_random(self.seed, API_FAULTS)
        with ThreadPoolExecutor(len(self.users)) as pool:
            list(pool.map(partial(Participant.play, count=requests // len(self.users)), self.users))
        self.sandbox.faults.clear()
        self.deployment.processes[0].wait_until(self._is_calm, "calm")
        self._audit(model)
        struck = {f"API: {fault.value}": n for fault, n in self.sandbox.faults.struck.items()}
        return dict(sorted((+self.figures | Counter(struck)).items()))

    def sent(self) -> None:
        """Strikes by the count of requests, so that one is always under way."""
        if next(self._sent) % self._every == 0:
            with self._striking:
                self.count(f"Strikes: {next(self._strikes)}")

    def count(self, figure: str) -> None:
        with self._counting:
            self.figures[figure] += 1

    def _is_calm(self) -> bool:
        def unfinished(session: Session) -> int:
            return session.query(RequestRow).count() + session.query(StoredUpdate).count()

        typed = (message for user in self.users for message in user.typed)
        idle = not any(bot.pending for bot in self.bots) and not self.deployment.query(unfinished)
        return idle and all(message.deleted or self._warned(message) for message in typed)

    def _warned(self, message: Message) -> bool:
        """Of a message in the group. One in private must be gone, since its secret was hidden."""
        chats = (self.sandbox.world.private_chat(bot, message.sender) for bot in self.bots)
        later = (m for chat in chats for m in chat.history if m.date > message.date)
        return message.chat is self.group and any("still there" in m.text for m in later)

    def _audit(self, model: stega_core.Model) -> None:
        figures, sent = self.figures, [m for m in self.sandbox.history if m.sender in self.bots]
        readers = Counter[str]()
        for user in self.users:
            own = [m for m in sent if m.chat.id == user.person.id]
            given = Counter(m.text for m in own if is_secret(m) or re.search(r"code \d", m.text))
            figures["BAD: secrets to the wrong person"] += len(given.keys() - user.due)
            figures["BAD: second copies of a secret"] += given.total() - len(given)
            readers.update(given.keys())
        posts = Counter(m.text for m in sent if m.chat is self.group)
        figures["Stories posted"] = len(posts)
        figures["BAD: stories posted twice"] = posts.total() - len(posts)
        strays = {m.text for m in sent if m.chat is self.group or is_story(m)} - self.written.keys()
        for message in (m for m in sent if m.text in strays):
            near = [m for m in message.chat.history if abs(m.id - message.id) < 8]
            print(f"Stray: {message.text}", *near, sep="\n")
        figures["BAD: stories that nobody asked for, or other words in the group"] = len(strays)
        keys = [self.deployment.key]
        wanted = set[str]().union(*(user.due for user in self.users))
        for story, (author, secret) in self.written.items():
            if author.read_once and secret in wanted:
                figures["BAD: read-once stories not read exactly once"] += readers[secret] != 1
            elif not readers[secret]:
                rows = self.deployment.query(stories.rows_with, stega_core.digests(keys, story))
                opened = stega_core.reveal(model, keys, story, rows).secret
                figures["BAD: stories without their secret"] += opened != secret.encode()
        figures["BAD: tracebacks"] = self.deployment.logs.count('  File "') > 0


if __name__ == "__main__":
    requests = int(sys.argv[2]) if sys.argv[2:] else 1000
    with standalone(postgresql=sys.argv[1] == "workers") as (deployment, postgres):
        model = stega_core.load_model(stega_core.SMALL_MODEL, threads=1)
        figures = FaultRun(deployment, postgres, users=20, seed=1).run(requests, model)
    print("\n".join(f"{count:5} {name}" for name, count in figures.items()))
    sys.exit(any(name.startswith("BAD") for name in figures))
