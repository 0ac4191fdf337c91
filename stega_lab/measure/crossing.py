"""Hides random secrets on this CPU's fastest kernels, and reveals them on another path.

The reader is another process: the torch reference, held to AVX2. It gets the text and the rows.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from stega_core import SMALL_MODEL, Model, load_model
from stega_lab.bench.isa import ISA_LIMITS
from stega_lab.study.corpus import SECRETS, Corpus, Specimen


def cross(model: Model, count: int) -> int:
    """How many came back."""
    rng, words = Random(0), b" ".join(SECRETS).split()
    secrets = [
        rng.randbytes(rng.randint(1, 14)) if n % 2 else b" ".join(rng.sample(words, 4))
        for n in range(count)
    ]
    with ThreadPoolExecutor(12) as pool:
        sent = json.dumps(list(pool.map(partial(Corpus(model).hide, "row"), secrets)))
    command = [sys.executable, "-m", "stega_lab.measure.crossing", "read"]
    read = subprocess.check_output(
        command, input=sent, text=True, env=os.environ | ISA_LIMITS["avx2"]
    )
    return read.split().count("opened")


if __name__ == "__main__" and sys.argv[1:] == ["read"]:
    corpus = Corpus(load_model(SMALL_MODEL, backend="reference", threads=1))
    with ThreadPoolExecutor(12) as pool:
        print(*pool.map(corpus.reveal, map(Specimen._make, json.load(sys.stdin))))
elif __name__ == "__main__":
    model = load_model(SMALL_MODEL, threads=1)
    exact = cross(model, 200)
    print(f"{exact} of 200, written on {model.backend} and read on the reference held to AVX2")
    sys.exit(exact != 200)
