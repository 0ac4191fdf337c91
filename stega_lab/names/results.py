"""The shipped detector's figures, as rows of Markdown tables."""

import random
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bot.voice.detector import regions
from bot.voice.fixes import fixes
from bot.voice.words import words_of
from stega_lab.names import scoring
from stega_lab.names.clips import Clip
from stega_lab.names.folds import Folds
from stega_lab.names.scoring import Marks, Numbers

LEARNERS = ["System", "F", "Lead over capitals", "Misheard clips marked", "Nameless clips marked"]


def _by_speaker(folds: Folds, marks: Marks) -> Numbers:
    counts = scoring.counts(folds.split, marks)
    return np.array([counts[folds.speakers == n].sum(0) for n in range(folds.speakers.max() + 1)])


def f_cell(counts: Numbers) -> str:
    low, high = np.percentile(scoring.resampled(counts), [2.5, 97.5])
    return f"{scoring.f_score(counts.sum(0)):.1f} ({low:.0f}–{high:.0f})"


def learners_row(folds: Folds, marks: Marks, baseline: Marks) -> list[str]:
    """Its intervals come from resampling speakers."""
    ours, theirs = _by_speaker(folds, marks), _by_speaker(folds, baseline)
    lead = np.percentile(scoring.resampled(ours) - scoring.resampled(theirs), [2.5, 97.5])
    _, marked, found, errors = scoring.counts(folds.split, marks).T
    return [
        f_cell(ours),
        "{:+.1f} to {:+.1f}".format(*lead) if lead.any() else "",
        f"{np.mean(found[folds.learners & (errors > 0)] > 0):.1%}",
        f"{np.mean(marked[folds.learners & folds.nameless] > 0):.1%}",
    ]


def halves(folds: Folds, marks: Marks) -> str:
    counts = _by_speaker(folds, marks)
    return f"Even speakers: F {f_cell(counts[::2])}. Odd speakers: F {f_cell(counts[1::2])}."


def one_tap(clips: Sequence[Clip], folds: Folds, marks: Marks) -> Counter[str]:
    """How often a mark on a learner's misheard name offers that name, when it is among twelve."""
    said = [re.findall(r"\[(.*?)(?:'S)?\]", clip.reference) for clip in clips]
    pool = sorted({name.title() for i in np.flatnonzero(folds.learners) for name in said[i]})
    counts: Counter[str] = Counter()
    start = 0
    for network in folds.split.networks:
        first, start = start, start + len(network.words)
        for region in regions(marks[first:start]):
            if not folds.split.labels[first:start][region].any():
                continue
            spoken = [name.title() for name in said[folds.split.clips[first]]]
            others = random.Random(first).sample([n for n in pool if n not in spoken], 12)
            wanted = {w.key for w in words_of(" ".join(spoken))} - {w.key for w in network.words}
            plain = fixes(network, region)
            conditions = {"no names": [], "its name known": (spoken + others)[:12]}
            counts["marks"] += 1
            counts["others offered"] += fixes(network, region, others) != plain
            for condition, names in conditions.items():
                offered = re.sub("'s", "", " ".join(fixes(network, region, names)))
                counts[condition] += not wanted.isdisjoint(w.key for w in words_of(offered))
    return counts
