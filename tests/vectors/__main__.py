import platform
import sys
from functools import cache, partial

from stega_core import load_model
from tests import vectors

model_named = cache(partial(load_model, backend=sys.argv[1] if sys.argv[1:] else "auto"))
failures = 0
for name, vector in vectors.load().items():
    model = model_named(vector["model"])
    passed = vectors.outcome(model, vector) == vector["expected"]
    failures += not passed
    print("ok  " if passed else "FAIL", platform.machine(), model.backend, name, flush=True)
sys.exit(failures > 0)
