"""Can a member tell the answers to /story that carry a secret? `python -m stega_lab.measure.cover`.

A real bot, with STEGA_MODEL and the default delay, answers 200 in a group. For a random half, one
of the everyday secrets is waiting. Each classifier is scored by tenfold cross-validation.
"""

import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stega_core
from bot.sandbox import Window
from bot.settings import load_settings
from bot.storage import stories, waiting
from bot.values import Place, Policy
from bot.values.cover import WaitingSecret
from stega_lab.harness.testbed import standalone
from stega_lab.study.corpus import SECRETS
from stega_lab.study.detectors import Accuracy

Observation = tuple[list[Any], bool]
"""An answer's text and NUMBERS, which is all that a member sees, and whether it is a carrier."""

TOPICS = ["", "a lighthouse keeper", "a lost dog", "a rainy wedding", "an old piano"]
NUMBERS = ["words", "characters", "paragraphs", "seconds", "chat actions"]


def record(count: int, people: int = 5) -> list[Observation]:
    rng = Random(1)
    plan = [(n % 2 == 0, rng.choice(TOPICS), rng.choice(SECRETS)) for n in range(count)]
    rng.shuffle(plan)
    with standalone() as (deployment, _), ThreadPoolExecutor(people) as pool:
        sandbox, key = deployment.sandbox, deployment.key
        bot, circle = sandbox.add_bot("a_bot"), [sandbox.add_person(f"P{n}") for n in range(people)]
        group = sandbox.add_group("Club", circle[0], [*circle[1:], bot], forum=True)
        limits: dict[str, Any] = {
            "allowed_users": [p.id for p in circle],
            "stories_per_hour": count,
        }
        deployment.bot(
            bot, disguise=True, allowed_chats=group.id, model=load_settings().model, **limits
        )

        def ask(window: Window, carries: bool, topic: str, secret: bytes) -> Observation:
            """Each person has a topic of the forum, so that a chat action is known to be theirs."""

            def actions() -> int:
                assert window.topic
                calls = sandbox.calls("sendChatAction")
                return sum(c.params["message_thread_id"] == str(window.topic.id) for c in calls)

            if carries:
                kept = WaitingSecret(
                    series=secrets.token_bytes(16),
                    author_id=window.person.id,
                    ride="story",
                    place=Place(chat_id=group.id),
                    secret=secret,
                    terms=Policy(),
                    passphrase=None,
                    key_id=key.id,
                    parts=1,
                )
                deployment.query(waiting.put, bot.id, kept)
            before, asked = actions(), window.send(f"/story@a_bot {topic}")
            answer = window.expect(lambda message: message.reply_to is asked, timeout=600)
            text = answer.text
            rows = deployment.query(stories.rows_with, stega_core.digests([key], text))
            assert [row.parts for row in rows] == [1] * carries
            if carries:
                window.person.chat(bot).expect("carries your secret")
            sizes = len(text.split()), len(text), text.count("\n\n") + 1
            return [text, *sizes, answer.date - asked.date, actions() - before], carries

        def play(number: int) -> list[Observation]:
            circle[number].chat(bot).chat.started = True
            window = circle[number].chat(group, group.add_topic(f"Topic {number}"))
            return [ask(window, *entry) for entry in plan[number::people]]

        return [entry for entries in pool.map(play, range(people)) for entry in entries]


def main(count: int) -> None:
    answers, kinds = zip(*record(count), strict=True)
    seen, labels, numbers = np.array(answers, dtype=object), np.array(kinds), [1, 2, 3, 4, 5]
    for name, column in zip(NUMBERS, numbers, strict=True):
        carriers, decoys = (seen[labels == kind, column].astype(float) for kind in (True, False))
        spreads = [f"{values.mean():.1f} ± {values.std():.1f}" for values in (carriers, decoys)]
        print("{}: carriers {}, decoys {}".format(name, *spreads))
    scaled, words = (StandardScaler(), numbers), (TfidfVectorizer(ngram_range=(1, 2), min_df=2), 0)
    classifiers = {
        "Logistic regression on everything": (LogisticRegression(max_iter=1000), scaled, words),
        "Random forest on the numbers": (
            RandomForestClassifier(min_samples_leaf=5, random_state=0),
            scaled,
        ),
    }
    for name, (classifier, *features) in classifiers.items():
        pipeline = make_pipeline(make_column_transformer(*features), classifier)
        verdicts = cross_val_predict(
            pipeline, seen, labels, cv=StratifiedKFold(10, shuffle=True, random_state=0)
        )
        print(f"{name}, % right: {Accuracy(int((verdicts == labels).sum()), count)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
