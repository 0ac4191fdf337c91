"""The paper's blind preference test: a carrier and an ordinary story on the same prompt."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

from scipy.stats import binomtest

from stega_core.errors import InvalidInput
from stega_lab.study.samples import load

VERDICTS = ("carrier", "ordinary", "neither")


@dataclass(frozen=True)
class Pair:
    prompt: str
    texts: tuple[str, str]
    kinds: tuple[str, str]


def pairs(study: Path, count: int, rng: Random) -> list[Pair]:
    """Pairs from a study's folder, each in a random order."""
    twins = list(
        zip(*(load(study / "stories" / n) for n in ("shipped", "same-sampler")), strict=False)
    )
    if not twins:
        raise InvalidInput(f"{study} has no stories. Run `stega study --out` there first.")
    chosen = []
    for carrier, ordinary in rng.sample(twins, min(count, len(twins))):
        first, second = rng.sample([(carrier.text, "carrier"), (ordinary.text, "ordinary")], 2)
        chosen.append(Pair(carrier.prompt, (first[0], second[0]), (first[1], second[1])))
    return chosen


def record(study: Path, verdict: str) -> None:
    with (study / "preferences.txt").open("a") as file:
        file.write(f"{verdict}\n")


def score(study: Path) -> str:
    """All the answers so far, and a sign test on those that chose a side."""
    path = study / "preferences.txt"
    counts = Counter(path.read_text(errors="replace").split() if path.exists() else [])
    if not counts or set(counts) - set(VERDICTS):
        raise InvalidInput(f"{path} must have one of {', '.join(VERDICTS)} on each line.")
    shares = ", ".join(f"{name} {counts[name] / counts.total():.1%}" for name in VERDICTS)
    decided = counts["carrier"] + counts["ordinary"]
    p = binomtest(counts["carrier"], decided).pvalue if decided else 1
    return f"Preferred in {counts.total()} pairs: {shares}. Two-sided sign test: p = {p:.3f}."
