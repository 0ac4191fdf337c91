"""Runs a study from start to finish, or from where it stopped."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from stega_core.errors import InvalidInput
from stega_core.formats import CURRENT
from stega_core.model import Model
from stega_core.story.alphabet import outline
from stega_core.story.profiles import PROFILES
from stega_lab.study import report
from stega_lab.study.detectors import (
    Detector,
    Samples,
    accuracy,
    detectors,
    stock_phrases,
    trained,
)
from stega_lab.study.generation import Author
from stega_lab.study.humans import passages
from stega_lab.study.plan import Plan
from stega_lab.study.samples import Sample, cached

_SIGNATURES: dict[str, Detector] = {"stock phrases": stock_phrases, "trained on words": trained}


def run_study(
    model: Model,
    plan: Plan,
    out: Path,
    seed: int = 0,
    advance: Callable[[int], object] = int,
    human: Path | None = None,
) -> dict[str, Any]:
    """Writes results.json, table.md and the plots. `advance` gets each batch's size.

    `human` is a folder of texts by people, for the detectors that are trained against them.
    """
    if human:
        passages(human, [plan.words], Random(seed))  # Fails now, and not after the writing.
    settings = {
        "fingerprint": model.fingerprint,
        "format": CURRENT.version,
        "seed": seed,
        "plan": asdict(plan),
    }
    _claim(out, json.dumps(settings))
    author, paper, count = Author(model, seed, plan.words), PROFILES["paper"], plan.curve_stories

    def stories(name: str, count: int, write: Callable[[range], list[Sample]]) -> list[Sample]:
        return cached(out / "stories" / name, count, write, advance)

    shipped = stories("shipped", plan.shipped_stories, author.shipped)
    twins = {
        name: stories(name, len(shipped), partial(author.controls, shipped, unfiltered=unfiltered))
        for name, unfiltered in (
            ("same-sampler", False),
            ("unfiltered", True),
        )
    }
    corpus, control = (
        stories(name, size, partial(author.curve, name, paper, coded=False))
        for name, size in (("corpus", plan.corpus_stories), ("control", count))
    )
    curves = {
        point: stories(
            point.name, count, partial(author.curve, point.name, point.profile, coded=True)
        )
        for point in plan.conditions
    }

    wardens, strangers = detectors(corpus), {"same-sampler": twins["same-sampler"]}
    if human:
        texts = passages(human, [len(sample.text.split()) for sample in shipped], Random(seed))
        pairs = zip(shipped, texts, strict=False)
        strangers["human"] = [Sample(twin.prompt, "", text) for twin, text in pairs]
    results = {
        "model": model.name,
        **settings,
        "control": _describe(control) if control else None,
        "curves": [
            asdict(point) | _describe(carriers) | _detect(wardens, carriers, control)
            for point, carriers in curves.items()
        ],
        "shipped": _describe(shipped),
        "shipped_against": {
            name: _describe(others) | _detect(wardens, shipped, others, len(wardens))
            for name, others in twins.items()
        },
        "signature_against": {
            name: _detect(_SIGNATURES, shipped[: len(others)], others, len(_SIGNATURES))
            for name, others in strangers.items()
        },
    }
    (out / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    (out / "table.md").write_text(report.table(results), encoding="utf-8")
    if curves:
        report.plot(results, out)
    return results


def _claim(out: Path, settings: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    path = out / "settings.json"
    if path.exists() and path.read_text() != settings:
        raise InvalidInput(
            f"{out} holds a study with another model, format, seed or size. Use a new folder."
        )
    path.write_text(settings)


def _describe(samples: Samples) -> dict[str, Any]:
    words = sum(sample.carrier_words for sample in samples)
    return {
        "stories": len(samples),
        "mean_words": fmean(len(sample.text.split()) for sample in samples),
        "bits_per_word": sum(sample.bits for sample in samples) / max(words, 1),
        "outside_alphabet": fmean(not outline(" ".join(sample.text.split())) for sample in samples),
        "perplexity": math.exp(fmean(x for sample in samples for x in sample.surprisals)),
    }


def _detect(
    wardens: dict[str, Detector], carriers: Samples, controls: Samples, comparisons: int = 1
) -> dict[str, Any]:
    scores = {name: accuracy(detector, carriers, controls) for name, detector in wardens.items()}
    return {
        "detection": {
            name: {"accuracy": s.share, "interval": s.interval(comparisons), "tested": s.tested}
            for name, s in scores.items()
        }
    }
