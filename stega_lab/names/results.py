"""The shipped detector's figures, as rows of Markdown tables."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from bot.voice.detector import regions
from bot.voice.fixes import fixes
from bot.voice.words import words_of
from stega_lab.markdown import table
from stega_lab.names import scoring
from stega_lab.names.clips import Clip
from stega_lab.names.corpus import name_errors
from stega_lab.names.folds import Folds
from stega_lab.names.scoring import Marks, Numbers, f_cell, lead_cell

_COLUMNS = ["System", "F", "Lead over capitals", "Misheard clips marked", "Nameless clips marked"]


def _by_speaker(folds: Folds, marks: Marks) -> Numbers:
    counts = scoring.counts(folds.split, marks)
    return np.array([counts[folds.speakers == n].sum(0) for n in range(folds.speakers.max() + 1)])


def _row(folds: Folds, marks: Marks, baseline: Marks) -> list[str]:
    """Its intervals come from resampling speakers."""
    ours, theirs = _by_speaker(folds, marks), _by_speaker(folds, baseline)
    _, marked, found, errors = scoring.counts(folds.split, marks).T
    return [
        f_cell(ours),
        lead_cell(ours, theirs),
        f"{np.mean(found[folds.learners & (errors > 0)] > 0):.1%}",
        f"{np.mean(marked[folds.learners & folds.nameless] > 0):.1%}",
    ]


def learners_table(folds: Folds, marks: Mapping[str, Marks], baseline: Marks) -> str:
    return table(_COLUMNS, *([name, *_row(folds, own, baseline)] for name, own in marks.items()))


def subsets(folds: Folds, marks: Marks) -> str:
    """The design was chosen on the even speakers. Most of the learners' names open a sentence."""
    split, counts = folds.split, _by_speaker(folds, marks)
    opens_wrong = split.clips[split.labels & (np.diff(split.clips, prepend=-1) > 0)]
    later = folds.learners & ~np.isin(np.arange(len(folds.learners)), opens_wrong)
    found, errors = scoring.counts(split, marks)[later, 2:].sum(0)
    return (
        f"Even speakers: F {f_cell(counts[::2])}. Odd speakers: F {f_cell(counts[1::2])}. "
        f"Of {errors:.0f} errors in clips that don't open with one, {found:.0f} are marked."
    )


def one_tap(clips: Sequence[Clip], folds: Folds, marks: Marks) -> Counter[str]:
    """How often a fix puts a marked name right, with twelve names known but not hinted."""
    split = folds.split
    said = [[name.title() for name in clip.names] for clip in clips]
    pool = sorted({name for index in np.flatnonzero(folds.learners) for name in said[index]})
    counts: Counter[str] = Counter()
    start = 0
    for network in split.networks:
        first, start = start, start + len(network.words)
        for region in regions(marks[first:start]):
            clip = split.clips[first]
            others = random.Random(first).sample([n for n in pool if n not in said[clip]], 12)
            counts["marks"] += 1
            counts["offer an unsaid name"] += fixes(network, region, others) != fixes(
                network, region
            )
            if not split.labels[first:start][region].any():
                continue
            counts["marks on an error"] += 1
            reference = split.references[clip]
            named = {word.key for word in compress(reference.words, reference.is_name)}
            for condition, names in (("fixed", []), ("fixed if known", (said[clip] + others)[:12])):
                for fix in map(words_of, fixes(network, region, names)):
                    words = network.words[: region.start] + fix + network.words[region.stop :]
                    wrong = name_errors(words, reference)
                    brings_name = any(word.key in named for word in fix)
                    if brings_name and not any(wrong[region.start : region.start + len(fix)]):
                        counts[condition] += 1
                        break
    return counts
