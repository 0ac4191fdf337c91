"""Texts that are written on each route, and kept so that measurements can share them and resume.

Only the library's documented names are used, so this also runs on an earlier commit's.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import stega_core
from stega_core import MasterKey, Model, Row
from stega_lab.study.everyday import everyday_secrets

T = TypeVar("T")

ROUTES = ("row", "passphrase", "contact")
KEY = MasterKey(bytes(32))
PASSPHRASE = "four words of passphrase"
SECRETS = everyday_secrets()
ANN, BOB = (stega_core.Identity(bytes([n]) * 32) for n in (1, 2))


class Specimen(NamedTuple):
    """A text, with all that it takes to open it and to check the secret."""

    route: str
    text: str
    secret: str
    """In hexadecimal."""
    rows: list[str]

    @property
    def words(self) -> int:
        return len(self.text.split())


class Corpus:
    def __init__(self, model: Model, folder: Path | None = None) -> None:
        self.model = model
        self.book = stega_core.AddressBook(BOB).adding("Ann", ANN.card(model.fingerprint))
        self._folder = folder

    def hide(self, route: str, secret: bytes, **options: Any) -> Specimen:
        model, rows = self.model, []
        if route == "row":
            stories = stega_core.hide(model, KEY, secret, **options)
            texts, rows = [s.text for s in stories], [s.row.to_json() for s in stories]
        elif route == "passphrase":
            texts = stega_core.hide_with_passphrase(model, PASSPHRASE, secret, **options)
        else:
            card = BOB.card(model.fingerprint)
            texts = stega_core.hide_for_contact(model, ANN, card, secret, **options)
        return Specimen(route, "\n\n\n".join(texts), secret.hex(), rows)

    def reveal(self, specimen: Specimen, copy: str | None = None) -> str:
        """Says whether the text, or a copy of it, is "opened", "mended", "refused" or "wrong"."""
        model, text = self.model, specimen.text if copy is None else copy
        found: Any
        try:
            if specimen.route == "row":  # The rows are fetched by digest, as the bot fetches them.
                digests = stega_core.digests([KEY], text)
                rows = map(Row.from_json, specimen.rows)
                fetched = [row for row in rows if {row.digest, row.spare_digest} & digests]
                found = stega_core.reveal(model, [KEY], text, fetched)
            elif specimen.route == "passphrase":
                found = stega_core.open_with_passphrase(model, PASSPHRASE, text)
            else:
                found = stega_core.open_from_contacts(model, self.book, text)
        except stega_core.errors.RevealError:
            return "refused"
        if found.secret.hex() != specimen.secret:
            return "wrong"
        return "mended" if found.mended else "opened"

    def texts(
        self, route: str, count: int, secret: bytes | None = None, **options: str
    ) -> list[Specimen]:
        """Text n hides `secret`, or else everyday secret n, round and round."""

        def write(n: int) -> Specimen:
            return self.hide(route, secret or SECRETS[n % len(SECRETS)], **options)

        name = " ".join([route, *options.values(), *([secret.hex()] if secret else [])])
        return [Specimen(*fields) for fields in self.kept(name, count, write)]

    def kept(self, name: str, count: int, make: Callable[[int], T], at_once: int = 16) -> list[T]:
        """`make(0)` to `make(count - 1)`, as JSON gives them back. Each is made only once."""
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="stega-measure-"))
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{name}.jsonl"
        with ThreadPoolExecutor(at_once) as pool, path.open("a") as file:
            for value in pool.map(make, range(path.read_text().count("\n"), count)):
                print(json.dumps(value), file=file, flush=True)
        return [json.loads(line) for line in path.read_text().splitlines()[:count]]


if __name__ == "__main__":
    folder, count, *routes = sys.argv[1:]
    for route in routes:
        Corpus(stega_core.load_model(), Path(folder)).texts(route, int(count), style="message")
