"""The stories that the measurements share. They are seeded, and kept so that a run can resume."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from stega_core import (
    DEFAULT_MODEL,
    AddressBook,
    Identity,
    MasterKey,
    Row,
    Story,
    hiding,
    load_model,
    passphrase,
)
from stega_core.contacts import letters
from stega_lab.study.everyday import everyday_secrets

KEY = MasterKey(bytes(32))
PASSPHRASE = "four words of passphrase"
SECRETS = everyday_secrets()
ANN, BOB = (Identity(bytes([n]) * 32) for n in (1, 2))


def parser(description, model=DEFAULT_MODEL):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--keep", type=Path, help="a folder for the stories and the results")
    options.add_argument("--model", default=model)
    return options


class Corpus:
    def __init__(self, arguments, model=None):
        self.model = model or load_model(arguments.model, threads=1)
        self._folder = arguments.keep or Path(tempfile.mkdtemp(prefix="stega-measure-"))
        self._folder.mkdir(parents=True, exist_ok=True)

    def kept(self, name, count, make, at_once=12):
        """`make(0)` to `make(count - 1)`, which must be JSON values."""
        path = self._folder / f"{name}.jsonl"
        done = [*map(json.loads, path.read_text().splitlines())] if path.exists() else []
        with ThreadPoolExecutor(at_once) as pool, path.open("a") as file:
            for value in pool.map(make, range(len(done), count)):
                done.append(value)
                print(json.dumps(value), file=file, flush=True)
        return done[:count]

    def with_rows(self, name, count, secret=None, **options):
        """Story n hides `secret`, or else the everyday secret n, round and round."""

        def make(n):
            rng, hidden = Random(n), secret or SECRETS[n % len(SECRETS)]
            [story] = hiding.hide_with(rng, self.model, KEY, hidden, **options)
            return story.text, story.row.to_json()

        return [Story(text, Row.from_json(row)) for text, row in self.kept(name, count, make)]

    def with_passphrase(self, name, count, **options):
        def make(n):
            rng, hidden = Random(n), SECRETS[n % len(SECRETS)]
            return passphrase.hide_with(rng, self.model, PASSPHRASE, hidden, **options)[0]

        return self.kept(name, count, make)

    def to_bob(self, name, count):
        """The texts, and a book that opens them."""
        ann, bob = (identity.card(self.model.fingerprint) for identity in (ANN, BOB))

        def make(n):
            return letters.hide_with(Random(n), self.model, ANN, bob, SECRETS[n % len(SECRETS)])[0]

        return self.kept(name, count, make), AddressBook(BOB).adding("Ann", ann)
