"""Can a group's owner tell which stories carry a secret, or who is in the circle?

`python -m stega_lab.measure.cover`. A real bot, with STEGA_MODEL and the default delay, serves
groups of thirty, each with a circle of five. A third of the members like to ask for stories,
whether or not they are in it. Before a random half of the stories, one of the five sends an
everyday secret. With `--control`, they then type /story themselves.
"""

import argparse
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import stega_core
from bot.sandbox import Bot, Group, Person, Window
from bot.settings import load_settings
from bot.storage import stories
from stega_lab.harness.testbed import Testbed, standalone
from stega_lab.study.corpus import SECRETS
from stega_lab.study.detectors import Accuracy

MEMBERS, CIRCLE, ASKERS = 30, 5, 10
TOPICS = ["", "a lighthouse keeper", "a lost dog", "a rainy wedding", "an old piano"]
NUMBERS = ["words", "characters", "paragraphs", "seconds", "chat actions", "gap", "topic"]
_PATIENCE = 900
_GO_ON = ("Hide it", "Send it")
"""The bot asks first if an app may have changed the text, or the conversation has lapsed."""


class Answer(NamedTuple):
    """All that the group's owner sees of a story, and whether it carries."""

    asker: int
    text: str
    numbers: list[float]
    carries: bool


class Club(NamedTuple):
    group: Group
    members: list[Person]
    circle: list[Person]
    answers: list[Answer]


def _start_talking(bot: Bot, person: Person, circle: list[Person]) -> Window:
    (window := person.chat(bot)).send("/talk")
    window.tap(window.expect(button="Named people", timeout=_PATIENCE), "Named people")
    window.expect("Use the button", timeout=_PATIENCE)
    window.pick_users(*(other for other in circle if other is not person))
    window.expect("From now on", timeout=_PATIENCE)
    return window


def _play(testbed: Testbed, bot: Bot, count: int, hurried: bool, club: Club) -> None:
    """Each secret is sent while the story before is written, so that sending delays no /story."""
    rng, sandbox = Random(club.group.id), testbed.sandbox
    askers, habits = rng.sample(club.members, ASKERS), [rng.expovariate(1) for _ in range(ASKERS)]
    authors = cycle([_start_talking(bot, person, club.circle) for person in club.circle])
    plan = iter(rng.sample([number % 2 == 0 for number in range(count)], count))

    def actions() -> int:
        return sum(
            c.params["chat_id"] == str(club.group.id) for c in sandbox.calls("sendChatAction")
        )

    def send_next() -> Person | None:
        if not next(plan, False):
            return None
        (author := next(authors)).send(rng.choice(SECRETS).decode(), raw=True)
        shown = author.expect(
            lambda m: any(map(m.button, ["Withdraw", *_GO_ON])), timeout=_PATIENCE
        )
        if label := next(filter(shown.button, _GO_ON), None):
            author.tap(shown, label)
            author.expect(button="Withdraw", timeout=_PATIENCE)
        return author.person

    author, last = send_next(), time.time()
    for _ in range(count):
        time.sleep(rng.uniform(3, 6))
        asker = author if author and hurried else rng.choices(askers, habits)[0]
        topic, before, window = rng.choice(TOPICS), actions(), asker.chat(club.group)
        asked = window.send(f"/story@{bot.username} {topic}")
        sandbox.wait(lambda: actions() > before, "the bot to begin", _PATIENCE)  # noqa: B023
        author = send_next()
        told = window.expect(lambda m: m.reply_to is asked, since=asked, timeout=_PATIENCE)  # noqa: B023
        text, times = told.text, [told.date - asked.date, actions() - before, asked.date - last]
        sizes = [len(text.split()), len(text), text.count("\n\n") + 1]
        rows = testbed.query(stories.rows_with, stega_core.digests([testbed.key], text))
        club.answers.append(Answer(asker.id, text, [*sizes, *times, len(topic)], bool(rows)))
        last = told.date


def record(groups: int, count: int, hurried: bool) -> list[Club]:
    rng = Random(1)
    with standalone() as (testbed, _), ThreadPoolExecutor(groups) as pool:
        sandbox, clubs = testbed.sandbox, list[Club]()
        bot = sandbox.add_bot("a_bot")
        for number in range(groups):
            members = [sandbox.add_person(f"P{number}.{n}") for n in range(MEMBERS)]
            group = sandbox.add_group(f"Club {number}", members[0], [*members[1:], bot])
            clubs.append(Club(group, members, rng.sample(members[1:], CIRCLE), []))
        testbed.bot(
            bot,
            disguise=True,
            model=load_settings().model,
            stories_per_hour=count,
            allowed_chats=[club.group.id for club in clubs],
            allowed_users=[person.id for club in clubs for person in club.circle],
        )
        list(pool.map(partial(_play, testbed, bot, count, hurried), clubs))
    return clubs


def _classifiers() -> dict[str, Any]:
    return {
        "logistic regression": LogisticRegression(max_iter=1000),
        "random forest": RandomForestClassifier(min_samples_leaf=3, random_state=0),
    }


def which_carry(clubs: list[Club]) -> dict[str, Accuracy]:
    """By tenfold cross-validation, so it may even learn each asker's record."""
    answers = [answer for club in clubs for answer in club.answers]
    asks = Counter(answer.asker for answer in answers)
    seen = np.array([[a.text, a.asker, asks[a.asker], *a.numbers] for a in answers], dtype=object)
    labels, scores = np.array([answer.carries for answer in answers]), {}
    features = make_column_transformer(
        (TfidfVectorizer(ngram_range=(1, 2), min_df=2, max_features=300), 0),
        (OneHotEncoder(handle_unknown="ignore"), [1]),
        (StandardScaler(), slice(2, None)),
    )
    for name, classifier in _classifiers().items():
        folds = StratifiedKFold(10, shuffle=True, random_state=0)
        verdicts = cross_val_predict(make_pipeline(features, classifier), seen, labels, cv=folds)
        scores[f"Which stories carry, by {name}"] = Accuracy(
            int((verdicts == labels).sum()), len(labels)
        )
    return scores


def who_is_in(clubs: list[Club]) -> dict[str, Accuracy]:
    """It learns from the other groups, and names the five that it suspects most in each."""
    rng, rows, labels, scores = np.random.default_rng(0), [], [], {}
    for club in clubs:
        for person in club.members:
            own = [answer.numbers for answer in club.answers if answer.asker == person.id]
            rows.append([len(own), bool(own), *np.mean(own or [[0] * len(NUMBERS)], axis=0)])
            labels.append(person in club.circle)
    groups, truth = np.repeat(range(len(clubs)), MEMBERS), np.reshape(labels, (-1, MEMBERS))
    for name, classifier in _classifiers().items():
        pipeline, folds = make_pipeline(StandardScaler(), classifier), LeaveOneGroupOut()
        odds = cross_val_predict(
            pipeline, rows, labels, groups=groups, cv=folds, method="predict_proba"
        )
        suspicion = odds[:, 1].reshape(truth.shape) + rng.uniform(0, 1e-9, truth.shape)
        named = np.take_along_axis(truth, np.argsort(-suspicion)[:, :CIRCLE], axis=1)
        scores[f"Who is in the circle, by {name}"] = Accuracy(int(named.sum()), named.size)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=8)
    parser.add_argument("--stories", type=int, default=24, help="in each group")
    parser.add_argument("--control", action="store_true", help="each author types /story")
    chosen = parser.parse_args()
    clubs = record(chosen.groups, chosen.stories, chosen.control)
    for kind, carries in (("carriers", True), ("decoys", False)):
        seen = np.array([a.numbers for c in clubs for a in c.answers if a.carries == carries])
        spreads = zip(NUMBERS, seen.mean(axis=0), seen.std(axis=0), strict=True)
        print(f"{len(seen)} {kind}", *(f"{n} {m:.1f} ± {s:.1f}" for n, m, s in spreads), sep=", ")
    for name, accuracy in (which_carry(clubs) | who_is_in(clubs)).items():
        print(f"{name}, % right: {accuracy}")
    print(f"Chance is 50 for a story, and {100 * CIRCLE / MEMBERS:.1f} for a suspect.")


if __name__ == "__main__":
    main()
