"""A story with what the model thought of each of its tokens, and a cache of them on disk."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from stega_core.files import replacing
from stega_core.model.arithmetic import Floats

_BATCH = 48


@dataclass
class Sample:
    prompt: str
    opening: str
    text: str = ""
    bits: int = 0
    carrier_tokens: int = 0
    carrier_words: int = 0
    surprisals: list[float] = field(default_factory=list)
    """In nats, under the model's whole distribution at temperature 1."""
    entropies: list[float] = field(default_factory=list)
    ranks: list[int] = field(default_factory=list)

    def observe(self, logits: Floats, token: int) -> None:
        shifted = logits - logits.max()
        odds = np.exp(shifted)
        total = float(odds.sum())
        self.surprisals.append(round(float(np.log(total) - shifted[token]), 3))
        self.entropies.append(round(float(np.log(total) - (odds * shifted).sum() / total), 3))
        self.ranks.append(int(np.count_nonzero(logits > logits[token])))


def cached(
    folder: Path,
    count: int,
    write: Callable[[range], list[Sample]],
    advance: Callable[[int], object],
) -> list[Sample]:
    """Samples 0 to `count`. Each batch is saved whole, so an interrupted study resumes."""
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, count, _BATCH):
        batch = range(start, min(start + _BATCH, count))
        if not (path := folder / f"{start:05}.json").exists():
            with replacing(path, 0o666) as draft:
                draft.write_text(json.dumps([asdict(sample) for sample in write(batch)]))
        advance(len(batch))
    return load(folder)


def load(folder: Path) -> list[Sample]:
    files = sorted(folder.glob("*.json"))
    return [Sample(**fields) for path in files for fields in json.loads(path.read_bytes())]
