"""A short reveal's time beside other callers' heaviest requests, over its idle time."""

import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pydoc_data.topics import topics
from random import Random
from statistics import median

import stega_core
from stega_core import MAX_SECRET_BYTES, MAX_TEXT_CHARS
from stega_lab.measure.corpus import KEY, PASSPHRASE, Corpus, parser

ROUNDS = 3
MANUAL = " ".join(" ".join(topics.values()).split()).encode("ascii", "ignore")


def hostile_texts():
    rng, half = Random(0), MAX_TEXT_CHARS // 2
    return {
        "a run of marks": "a" + "\u302e" * (half - 1) + "\u1b44" * half,
        "one-letter words": " ".join(rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=half)),
        "every character": "".join(map(chr, range(MAX_TEXT_CHARS))),
    }


def loads(model, row):
    """Each is a list of callers, which take a function for their progress."""

    def hides(secrets):
        return [lambda go, s=s: stega_core.hide(model, KEY, s, progress=go) for s in secrets]

    def reader(text):
        def read(go):
            stega_core.digests([KEY], text)
            with suppress(stega_core.errors.RevealError):
                stega_core.reveal(model, [KEY], text, [row], progress=go)
            with suppress(stega_core.errors.RevealError):
                stega_core.reveal_with_passphrase(model, PASSPHRASE, text, progress=go)

        return [read]

    size = MAX_SECRET_BYTES
    return {
        "eight hides of random bytes": hides(Random(n).randbytes(size) for n in range(8)),
        "eight hides of text": hides(MANUAL[n * size :][:size] for n in range(8)),
    } | {f"a text of {name}": reader(text) for name, text in hostile_texts().items()}


def beside(callers, timed):
    """The callers repeat their requests until the rounds are over."""
    over = threading.Event()

    def go(share=0):
        if over.is_set():
            raise CancelledError

    def repeat(caller):
        while True:
            go()
            caller(go)

    with ThreadPoolExecutor(8) as pool:
        for caller in callers:
            pool.submit(repeat, caller)
        time.sleep(0.3)
        seconds = [timed() for _ in range(ROUNDS)]
        over.set()
    return seconds


if __name__ == "__main__":
    corpus = Corpus(parser(__doc__).parse_args())
    [story] = corpus.with_rows("rows", 1)

    def timed():
        began = time.perf_counter()
        stega_core.reveal(corpus.model, [KEY], story.text, [story.row])
        return time.perf_counter() - began

    timed()
    for name, callers in loads(corpus.model, story.row).items():
        idle, busy = median(beside([], timed)), beside(callers, timed)
        print(f"Beside {name}: at most {max(busy) / idle:.1f} times {idle:.2f} s", flush=True)
