"""The results as Markdown tables and a DET plot."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import DetCurveDisplay

from stega_lab.markdown import table
from stega_lab.names import scoring
from stega_lab.names.corpus import Split
from stega_lab.names.experiment import Result
from stega_lab.names.scoring import Numbers

Splits = Mapping[str, Split]


def _counts(splits: Splits, result: Result, split: str) -> Numbers:
    return scoring.counts(splits[split], result.scores[split] >= result.threshold)


def _cells(splits: Splits, result: Result) -> list[str]:
    scored = (scoring.f_cell(_counts(splits, result, split)) for split in ("test", "human"))
    return [f"{result.dev:.1f}", *scored]


def sizes(splits: Splits) -> str:
    rows = [
        [name, len(s.references), len(s.labels), int(scoring.counts(s, s.labels).sum(0)[3])]
        for name, s in splits.items()
    ]
    return table(["Split", "Clips", "Slots", "Name-error regions"], *rows)


def summary(splits: Splits, results: Mapping[str, Result]) -> str:
    """The last result is the one that the others are compared with."""
    last = _counts(splits, list(results.values())[-1], "test")
    rows = []
    for name, result in results.items():
        counts = _counts(splits, result, "test")
        gap = scoring.lead_cell(last, counts)
        shares = "{:.0f} / {:.0f}".format(*scoring.precision_and_recall(counts.sum(0)))
        marked = f"{np.mean(result.scores['test'] >= result.threshold):.0%}"
        rows.append([name, *_cells(splits, result), shares, marked, gap])
    on_test = ["Precision / recall", "Words marked", "Last row's lead"]
    return table(["System", "Dev", "Test", "Human", *on_test], *rows)


def grid(splits: Splits, results: Mapping[str, tuple[Result, Result]], *, classes: bool) -> str:
    """Each row with the paper's features, and then with Whisper's too."""
    rows = []
    for name, (plain, rich) in results.items():
        weights = plain.detector.factors[0].weights if plain.detector else {}
        lexical = sum(":" in feature for feature in weights)
        size = f"{plain.class_size:.0f}" if classes else lexical
        rows.append([name, size, *_cells(splits, plain), *_cells(splits, rich)])
    columns = ["Dev", "Test", "Human", "Dev +W", "Test +W", "Human +W"]
    return table(["Cues", "Mean class" if classes else "Features", *columns], *rows)


def plot(splits: Splits, results: Mapping[str, Result], path: Path) -> None:
    figure = Figure(figsize=(5.6, 4.4), layout="constrained")
    axes = figure.add_subplot()
    for name, result in results.items():
        labels, scores = splits["test"].labels, result.scores["test"]
        DetCurveDisplay.from_predictions(labels, scores, name=name, ax=axes)
    axes.set(xlabel="False alarms, of other slots", ylabel="Misses, of name-error slots")
    axes.set(xlim=(-3.1, 0), ylim=(-2.6, 1.3))
    axes.grid(alpha=0.25)
    axes.legend(fontsize="small", loc="upper right")
    figure.savefig(path, dpi=110)
