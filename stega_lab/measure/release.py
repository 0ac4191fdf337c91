"""Whole hides and reveals by this tree and by an earlier release, which take turns in one run.

Each has a process of its own with its default settings, and reads its own stories.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

from stega_lab.study.everyday import everyday_secrets

ROOT = Path(__file__).parents[2]

WORKER = """
import json, sys, time
from stega_core import MasterKey, hide, load_model, reveal
from stega_core.model.backend import Step

threads, path = int(sys.argv[1]) or None, sys.argv[2]
model, key = load_model(threads=threads, backend=path or "auto"), MasterKey(bytes(32))
backend, clock = model.engine.backend, time.process_time if threads == 1 else time.perf_counter
for line in sys.stdin:
    secret, began = bytes.fromhex(line), clock()
    if path:
        backend.forward([Step(backend.new_cache(), 0, range(500, 564), 64)])
        print(json.dumps({"64 tokens, s": clock() - began}), flush=True)
        continue
    stories = hide(model, key, secret)
    text, hidden = "\\n\\n\\n".join(story.text for story in stories), clock()
    assert reveal(model, [key], text, [story.row for story in stories]).secret == secret
    figures = {"Hide, s": hidden - began, "Reveal, s": clock() - hidden}
    print(json.dumps(figures | {"Words": len(text.split())}), flush=True)
"""


def checkout(release, scratch):
    """A folder is used as it is. A commit is exported. Either gets its kernels built."""
    folder = Path(release).resolve()
    if not folder.is_dir():
        folder, archive = scratch, subprocess.check_output(["git", "archive", release], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    if not any(folder.glob("stega_core/model/_kernels*")):
        build = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
        subprocess.run(build, cwd=folder, check=True)
    return folder


def start(folder, options):
    return subprocess.Popen(
        [sys.executable, "-c", WORKER, str(options.threads), options.kernel],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def round_trip(worker, secret):
    print(secret.hex(), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="its folder or commit")
    parser.add_argument("--secrets", type=int, default=30, help="how many of the everyday ones")
    parser.add_argument("--bytes", type=int, help="one secret of this many random bytes instead")
    parser.add_argument("--threads", type=int, default=0, help="with 1, CPU time is counted")
    parser.add_argument("--kernel", default="", help="only time this back end's reading")
    options = parser.parse_args()
    secrets = everyday_secrets()[: options.secrets]
    secrets = [Random(0).randbytes(options.bytes)] if options.bytes else secrets
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folders = {"release": checkout(options.release, scratch), "this tree": ROOT}
        workers = {n: stack.enter_context(start(f, options)) for n, f in folders.items()}
        totals = {name: Counter() for name in workers}
        for worker in workers.values():
            round_trip(worker, b"warm up")
        for secret in secrets:
            for name, worker in workers.items():
                totals[name].update(round_trip(worker, secret))
    print(f"Mean of {len(secrets):<4}", *(f"{name:>10}" for name in (*totals, "ratio")))
    for figure in totals["release"]:
        old, new = (total[figure] / len(secrets) for total in totals.values())
        print(f"{figure:12} {old:10.2f} {new:10.2f} {old / new:10.2f}")


if __name__ == "__main__":
    main()
