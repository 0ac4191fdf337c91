"""A fault run: users hide and reveal while processes are killed and the API and database fail.

`python -m tests.measure.faults local` has two polling bots on SQLite. `workers` has two webhook
bots and two workers on PostgreSQL. The seed fixes the dice, but not the order in which threads
throw them.
"""

import itertools
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from random import Random

import stega_core
from bot.sandbox import Fault, Message, Refused, Window
from bot.storage import stories
from bot.storage.database import Database
from bot.storage.models import Request
from tests.harness.chats import is_story
from tests.harness.deployment import standalone

API_FAULTS = {
    Fault.FLOOD: 0.02,
    Fault.BAD_GATEWAY: 0.02,
    Fault.TIMEOUT: 0.005,
    Fault.TIMEOUT_ARRIVED: 0.005,
}
REFUSALS = ("No secret for you", "I gave up", "Try again in", "couldn't check", "try again later")


@dataclass
class Asked:
    window: Window
    message: Message
    kind: str
    """Hide, reveal, or pry: to ask for a story that is not for this person."""
    secret: str | None = None
    """For a reveal it is filled in at the end, from the story that was pasted."""
    until: int | None = None
    """The id of the next request in its chat."""

    @property
    def replies(self):
        later = self.window.chat.history[self.message.id : self.until and self.until - 1]
        return [message for message in later if message.sender is not self.window.person]

    @property
    def acknowledged(self):
        return self.message.deleted or bool(self.replies)

    @property
    def refused(self):
        return any(words in reply.text for reply in self.replies for words in REFUSALS)

    def result(self):
        if self.kind == "hide":
            return next((reply for reply in self.replies if reply.button("Done")), None)
        return next((reply for reply in self.replies if reply.protected), None)


class FaultRun:
    def __init__(self, deployment, postgres, users, seed):
        self.deployment, self.postgres, self.seed = deployment, postgres, seed
        self.sandbox = sandbox = deployment.sandbox
        self.bots = [sandbox.add_bot("a_bot"), sandbox.add_bot("b_bot")]
        self.people = [sandbox.add_person(f"Person {number}") for number in range(users)]
        # The first is admitted, but is no member: a story that was posted is not for them.
        self.group = sandbox.add_group("Club", self.people[1], [*self.people[2:], *self.bots])
        deployment.settings |= {
            "allowed_chats": self.group.id,
            "allowed_users": self.people[0].id,
            "api_timeout": 2,
            "use_workers": bool(postgres),
        }
        for bot in self.bots:
            deployment.bot(bot, wait=False, webhook=bool(postgres))
        for _ in range(2 if postgres else 0):
            deployment.worker(wait=False)
        for process in deployment.processes:
            process.ready()
        self.asked, self.stories, self.figures = [], set(), Counter()

    def run(self, requests, model, requests_between_kills=16):
        """Returns the figures. Those that start with BAD must be absent."""
        self._every, self._strikes = requests_between_kills, self._chaos()
        self._lock, self._sent = threading.Lock(), itertools.count(1)
        self.sandbox.faults.at_random(self.seed, API_FAULTS)
        with ThreadPoolExecutor(len(self.people)) as pool:
            list(pool.map(partial(self._use, requests // len(self.people)), self.people))
        self.sandbox.faults.clear()
        with closing(Database(self.deployment.settings["database_url"])) as database:
            self.deployment.processes[0].wait_until(
                lambda: not database.run(lambda session: session.query(Request).count()), "calm"
            )
            self._audit(database, model)
        struck = {f"API: {fault.value}": n for fault, n in self.sandbox.faults.struck.items()}
        return dict(sorted((+self.figures | Counter(struck)).items()))

    def _chaos(self):
        rng = Random(self.seed)
        victims = [*self.deployment.processes, *filter(None, [self.postgres])]
        while True:
            for victim in rng.sample(victims, len(victims)):
                if victim is self.postgres:
                    victim.restart(rng.choice(["fast", "immediate"]))
                    self.figures["PostgreSQL restarts"] += 1
                else:
                    assert victim.running, victim.log
                    victim.kill()
                    victim.start().ready()
                    self.figures[f"SIGKILLs of a {victim.command}"] += 1
                yield

    def _use(self, count, person):
        rng, seen, last = Random(f"{self.seed} {person.name}"), set(), {}
        for number in range(count):
            window, outsider = person.chat(rng.choice(self.bots)), person is self.people[0]
            known = {m.text for m in self.group.messages} if outsider else self.stories
            unread = sorted(known - seen)
            if number % 2 and unread:
                seen.add(story := rng.choice(unread))
                asked = Asked(window, window.send(story), "pry" if outsider else "reveal")
            else:
                secret = f"code {person.id % 100} and {number}."
                asked = Asked(window, window.send(f"/hide {secret}"), "hide", secret)
            if window.chat in last:
                last[window.chat].until = asked.message.id
            last[window.chat] = asked
            self.asked.append(asked)
            if next(self._sent) % self._every == 0:
                with self._lock:
                    next(self._strikes)
            self._follow(asked, rng)

    def _follow(self, asked, rng):
        try:
            self.sandbox.wait(lambda: asked.acknowledged, "a reply", 40)
        except TimeoutError:  # Telegram's update died with the process that had fetched it.
            return
        self.sandbox.wait(lambda: asked.result() or asked.refused, f"an end to {asked}", 600)
        if asked.kind == "hide" and (panel := asked.result()):
            self.stories |= {reply.text for reply in asked.replies if is_story(reply)}
            if rng.random() < 0.5:
                with suppress(Refused):
                    asked.window.tap(panel, "Post to")

    def _audit(self, database, model):
        figures, keys = self.figures, [stega_core.MasterKey.parse(self.deployment.master_key)]

        def opened(text):
            rows = database.run(stories.rows_with, stega_core.digests(keys, text))
            with suppress(stega_core.StegaError):
                return stega_core.reveal(model, keys, text, rows).secret.decode()

        sent = [m for m in self.sandbox.history if m.sender in self.bots]
        texts = list({message.text for message in sent if is_story(message)})
        with ThreadPoolExecutor(8) as pool:
            hidden = dict(zip(texts, pool.map(opened, texts), strict=True))
        for asked in self.asked:
            if asked.kind == "reveal":
                asked.secret = hidden[asked.message.text]
        own = {(a.window.chat, a.secret) for a in self.asked if a.kind == "hide"}
        due = {(a.window.chat, a.secret) for a in self.asked if a.kind == "reveal"}
        told = Counter((m.chat, hidden[m.text]) for m in sent if is_story(m))
        given = Counter((m.chat, m.text) for m in sent if m.protected or "code " in m.text[:5])
        figures["BAD: stories without their secret"] = sum(
            secret is None or (chat is not self.group and (chat, secret) not in own)
            for chat, secret in told
        )
        figures["BAD: secrets to the wrong person"] = len(given.keys() - due)
        for chat, secret in given.keys() - due:
            print(f"Not asked for: {secret}", *chat.history, sep="\n")
        panels = Counter(m.chat for m in sent if m.button("Done"))
        figures["Duplicate button messages"] = (panels - Counter(chat for chat, _ in own)).total()
        for (chat, _), copies in told.items():
            figures[f"Duplicate {'posts' if chat is self.group else 'stories'}"] += copies - 1
        figures["Duplicate secrets"] = given.total() - len(given)
        for asked in self.asked:
            done = told if asked.kind == "hide" else given
            if (asked.window.chat, asked.secret) in done:
                figures[f"Requests: {asked.kind} done"] += 1
            elif asked.refused:
                figures[f"Requests: refused {'clearly' if asked.secret else 'rightly'}"] += 1
            elif asked.acknowledged:
                figures["BAD: lost"] += 1
                print(f"Lost: {asked.message}", *asked.window.chat.history, sep="\n")
            else:
                figures["Requests: never acknowledged"] += 1


if __name__ == "__main__":
    with standalone(postgresql=sys.argv[1] == "workers") as (deployment, postgres):
        model = stega_core.load_model(stega_core.SMALL_MODEL, threads=1)
        figures = FaultRun(deployment, postgres, users=20, seed=1).run(200, model)
    print("\n".join(f"{count:5} {name}" for name, count in figures.items()))
    sys.exit(any(name.startswith("BAD") for name in figures))
