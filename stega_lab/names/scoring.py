"""Region F-scores, with intervals from resampling clips."""

import numpy as np
from numpy.typing import NDArray

from stega_lab.names.corpus import Split

Marks = NDArray[np.bool_]
Numbers = NDArray[np.float64]

_RESAMPLES = 2000


def _overlaps(split: Split, marks: Marks, others: Marks) -> list[Numbers]:
    """For each clip: its regions of `marks` that overlap `others`, and all its regions."""
    starts = marks & ~(np.roll(marks, 1) & (np.diff(split.clips, prepend=-1) == 0))
    region, clips = np.cumsum(starts) - 1, split.clips[starts]
    hit = clips[np.unique(region[marks & others])]
    return [np.bincount(c, minlength=len(split.references)).astype(float) for c in (hit, clips)]


def counts(split: Split, marks: Marks) -> Numbers:
    """A row for each clip: right detections, detections, errors found, and errors."""
    return np.stack(
        [*_overlaps(split, marks, split.labels), *_overlaps(split, split.labels, marks)], axis=1
    )


def precision_and_recall(totals: Numbers) -> tuple[Numbers, Numbers]:
    shares = 100 * totals[..., ::2] / np.maximum(totals[..., 1::2], 1)
    return shares[..., 0], shares[..., 1]


def f_score(totals: Numbers) -> Numbers:
    precision, recall = precision_and_recall(totals)
    return np.asarray(2 * precision * recall / np.maximum(precision + recall, 1e-9))


def resampled(by_clip: Numbers) -> Numbers:
    """Every call draws the same clips, so the difference of two results is paired."""
    size = len(by_clip)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    return f_score(draws @ by_clip)


def f_cell(counts: Numbers) -> str:
    """The F-score and its 95% interval."""
    low, high = np.percentile(resampled(counts), [2.5, 97.5])
    return f"{f_score(counts.sum(0)):.1f} ({low:.0f}–{high:.0f})"


def lead_cell(ours: Numbers, theirs: Numbers) -> str:
    """The 95% interval of the difference in F, or nothing if there is none."""
    lead = resampled(ours) - resampled(theirs)
    return "{:+.1f} to {:+.1f}".format(*np.percentile(lead, [2.5, 97.5])) if lead.any() else ""


def best_threshold(split: Split, scores: Numbers) -> tuple[float, float]:
    """The best F-score, and its threshold. Region F rewards marking a whole sentence, which helps
    nobody, so a threshold may mark at most a third of the slots."""
    quantiles = np.unique(np.quantile(scores, np.linspace(0.7, 0.995, 60)))
    thresholds = [t for t in quantiles if np.mean(scores >= t) <= 1 / 3]
    return max((float(f_score(counts(split, scores >= t).sum(0))), float(t)) for t in thresholds)
