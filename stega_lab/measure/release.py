"""Whole hides and reveals by this tree and by an earlier commit, which take turns in one run.

Each has a process of its own with its default model and settings, and reads its own texts.
"""

import argparse
import json
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from random import Random
from subprocess import Popen

from stega_core import load_model
from stega_lab.study.commits import running
from stega_lab.study.corpus import ROUTES, SECRETS, Corpus


def serve(threads: int) -> None:
    """Answers each line of a route and a secret with its figures."""
    corpus = Corpus(load_model(threads=threads or None))
    clock = time.process_time if threads == 1 else time.perf_counter
    for route, secret in map(str.split, sys.stdin):
        began = clock()
        specimen = corpus.hide(route, bytes.fromhex(secret))
        hidden = clock()
        if corpus.reveal(specimen) != "opened":
            sys.exit("A secret didn't come back.")
        figures = {"hide, s": hidden - began, "reveal, s": clock() - hidden}
        print(json.dumps(figures | {"words": specimen.words}), flush=True)


def round_trip(worker: Popen[str], route: str, secret: bytes) -> dict[str, float]:
    assert worker.stdin and worker.stdout
    print(route, secret.hex(), file=worker.stdin, flush=True)
    return dict(json.loads(worker.stdout.readline()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--route", action="append", choices=ROUTES, help="default: row, contact")
    parser.add_argument("--secrets", type=int, default=16, help="how many of the 30 everyday ones")
    parser.add_argument("--bytes", type=int, help="one secret of this many random bytes instead")
    parser.add_argument("--threads", type=int, default=0, help="with 1, CPU time is counted")
    options = parser.parse_args()
    secrets = [Random(0).randbytes(options.bytes)] if options.bytes else SECRETS[: options.secrets]
    print(f"Mean of {len(secrets):<12} {options.commit:>10.10} {'this tree':>10} {'ratio':>10}")
    with ExitStack() as stack:
        workers = [
            stack.enter_context(running(commit, __spec__.name, "--serve", options.threads))
            for commit in (options.commit, None)
        ]
        for route in options.route or ("row", "contact"):
            totals: defaultdict[Popen[str], Counter[str]] = defaultdict(Counter)
            for worker in workers:
                round_trip(worker, route, b"warm up")
            for secret in secrets:
                for worker in workers:
                    totals[worker].update(round_trip(worker, route, secret))
            for figure in totals[workers[0]]:
                old, new = (totals[worker][figure] / len(secrets) for worker in workers)
                print(f"{route:8} {figure:11} {old:10.2f} {new:10.2f} {new / old:10.2f}")


if __name__ == "__main__" and sys.argv[1:2] == ["--serve"]:
    serve(int(sys.argv[2]))
elif __name__ == "__main__":
    main()
