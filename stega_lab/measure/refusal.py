"""What refusing a story costs, over opening one's own, with every pinned model installed.

Each figure is the ratio of two readings of one story, which are timed one after the other.
"""

import time
from functools import partial
from statistics import median

from stega_core import AddressBook, Identity, errors, open_from_contacts, open_with_passphrase
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf
from stega_lab.measure.corpus import ANN, PASSPHRASE, Corpus, parser

LIMIT = 4


def timed(read, shelf, opens):
    began = time.perf_counter()
    try:
        read(shelf)
        opened = True
    except (errors.WrongPassphrase, errors.NotFromContact):
        opened = False
    assert opened == opens
    return time.perf_counter() - began


def compare(corpus, name, count, own, other, new_shelf):
    """`own(n)` reads story n with its key, and `other(n)` with another."""

    def trial(n):
        return timed(own(n), new_shelf(), True), timed(other(n), new_shelf(), False)

    pairs = corpus.kept(name, count, trial, at_once=1)
    ratios = [refusing / opening for opening, refusing in pairs]
    print(
        f"{name}: {median(ratios):.1f} times as long at the median, and at most {max(ratios):.1f}; "
        f"{sum(ratio > LIMIT for ratio in ratios)} of {count} over {LIMIT}. "
        f"Opening takes {median(opening for opening, _ in pairs):.1f} s.",
        flush=True,
    )


def main():
    options = parser(__doc__)
    options.add_argument("--stories", type=int, default=8)
    options.add_argument("--threads", type=int)
    arguments = options.parse_args()
    corpus, count = Corpus(arguments), arguments.stories
    new_shelf = partial(Shelf, [arguments.model], threads=arguments.threads)
    if absent := set(PINS) - set(new_shelf().installed()):
        raise SystemExit(f"First run `stega models download` for {', '.join(sorted(absent))}.")
    locked = corpus.with_passphrase("passphrase", count)
    letters, book = corpus.to_bob("contact", count)
    stranger = AddressBook(Identity(bytes([3]) * 32), {"Ann": ANN.card(corpus.model.fingerprint)})

    def with_passphrase(passphrase):
        return lambda n: lambda shelf: open_with_passphrase(shelf, passphrase, locked[n])

    def with_book(book):
        return lambda n: lambda shelf: open_from_contacts(shelf, book, letters[n])

    cases = {
        "a stranger's story": (with_book(book), with_book(stranger)),
        "a wrong passphrase": (with_passphrase(PASSPHRASE), with_passphrase(f"{PASSPHRASE}s")),
    }
    loaded = new_shelf()
    open_from_contacts(loaded, book, letters[0])
    open_with_passphrase(loaded, PASSPHRASE, locked[0])
    for name, (own, other) in cases.items():
        compare(corpus, f"{name}, from a cold start", count, own, other, new_shelf)
        compare(corpus, f"{name}, with the model loaded", count, own, other, lambda: loaded)


if __name__ == "__main__":
    main()
