"""The CPU time of a refusal, and of a reveal with 500 contacts, over that of a plain reveal.

Each figure is the ratio of two readings of one text, which are timed one after the other.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import median

from stega_core import AddressBook, Identity, errors, open_from_contacts, open_with_passphrase
from stega_core.model.shelf import Shelf
from stega_core.revealing import Models
from stega_lab.measure.options import corpus_of, parser
from stega_lab.study.corpus import PASSPHRASE, Specimen

Read = Callable[[str], object]


def seconds(read: Read, text: str) -> float:
    began = time.process_time()
    with suppress(errors.WrongPassphrase, errors.NotFromContact):
        read(text)
    return time.process_time() - began


def compare(name: str, texts: list[Specimen], plain: Read, other: Read) -> None:
    plain(texts[0].text)
    ratios = [seconds(other, one.text) / seconds(plain, one.text) for one in texts]
    print(f"{name}: {median(ratios):.1f} times at the median, and at most {max(ratios):.1f}")


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--count", type=int, default=8)
    options.add_argument("--installed", action="store_true", help="try every installed model")
    arguments = options.parse_args()
    corpus = corpus_of(arguments)
    models: Models = [corpus.model]
    if arguments.installed:
        models = Shelf([arguments.model], threads=1)
        print("Installed, and so tried:", *models.installed())

    def with_book(book: AddressBook) -> Read:
        """From the book's JSON, as the command line starts."""
        saved = book.to_json()
        return lambda text: open_from_contacts(models, AddressBook.from_json(saved), text)

    own, letters = corpus.book, corpus.texts("contact", arguments.count)
    others = {str(n): Identity.generate().card(corpus.model.fingerprint) for n in range(499)}
    for name, book in {
        "A stranger's text": AddressBook(Identity.generate(), own.contacts),
        "500 contacts": AddressBook(own.identity, {**others, **own.contacts}),
    }.items():
        compare(name, letters, with_book(own), with_book(book))
    right, wrong = (partial(open_with_passphrase, models, p) for p in (PASSPHRASE, "another one"))
    compare("A wrong passphrase", corpus.texts("passphrase", arguments.count), right, wrong)
