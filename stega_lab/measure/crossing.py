"""Hides random secrets on this CPU's fastest kernels, and reveals them on another path.

The reader is another process: the torch reference, held to AVX2. It gets the text and the rows.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from stega_core import SMALL_MODEL, MasterKey, hide, load_model
from stega_lab.bench.isa import ISA_LIMITS
from stega_lab.study.everyday import everyday_secrets
from tests import vectors


def cross(model, count):
    """How many came back."""
    rng, key = Random(0), MasterKey.generate()
    words = b" ".join(everyday_secrets()).split()
    secrets = [
        rng.randbytes(rng.randint(1, 14)) if n % 2 else b" ".join(rng.sample(words, 4))
        for n in range(count)
    ]
    with ThreadPoolExecutor(12) as pool:
        stories = [story for [story] in pool.map(partial(hide, model, key), secrets)]
    sent = [
        {"text": s.text, "rows": [vectors.dump_row(s.row)], "key": key.encode()} for s in stories
    ]
    read = subprocess.run(
        [sys.executable, "-m", "stega_lab.measure.crossing", "read"],
        input=json.dumps(sent).encode(),
        stdout=subprocess.PIPE,
        env=os.environ | ISA_LIMITS["avx2"],
        cwd=Path(__file__).parents[2],
        check=True,
    )
    return sum(a.hex() == b for a, b in zip(secrets, json.loads(read.stdout), strict=True))


if __name__ == "__main__" and sys.argv[1:] == ["read"]:
    read = partial(vectors.outcome, load_model(SMALL_MODEL, backend="reference", threads=1))
    with ThreadPoolExecutor(12) as pool:
        json.dump(list(pool.map(read, json.load(sys.stdin))), sys.stdout)
elif __name__ == "__main__":
    model = load_model(SMALL_MODEL, threads=1)
    exact = cross(model, 200)
    print(f"{exact} of 200, written on {model.backend} and read on the reference held to AVX2")
    sys.exit(exact != 200)
