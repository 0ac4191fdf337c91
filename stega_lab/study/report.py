"""The study's table, and the paper's figures 3 to 7."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stega_lab import markdown

Results = dict[str, Any]

_CODERS = {"flc": ("FLC", "o", "C0"), "vlc": ("VLC", "s", "C1"), "ac": ("AC", "^", "C2")}
_RATE = "Embedding rate (bits/word)"


def table(results: Results) -> str:
    names = list(results["shipped_against"]["same-sampler"]["detection"])

    def row(label: str, figures: Results) -> list[str]:
        cells = [_cell(figures.get("detection", {}).get(name)) for name in names]
        return [label, f"{figures['bits_per_word']:.2f}", f"{figures['perplexity']:.2f}", *cells]

    stories = markdown.table(
        ["Stories", "Bits/word", "Perplexity", *(f"{name}, %" for name in names)],
        *([row("Control, T = 0.8", results["control"])] if results["control"] else []),
        *(row(_label(point), point) for point in results["curves"]),
        row("Shipped profile", results["shipped"]),
        *(row(f"Its {name} control", f) for name, f in results["shipped_against"].items()),
    )
    found = {label: f["detection"] for label, f in results["signature_against"].items()}
    signatures = markdown.table(
        ["Shipped profile against", *(f"{name}, %" for name in found["same-sampler"])],
        *([label, *map(_cell, scores.values())] for label, scores in found.items()),
    )
    return f"{stories}\n\n{signatures}\n"


def _cell(score: Results | None) -> str:
    shares = (score["accuracy"], *score["interval"]) if score else ()
    return "{:.1f} ({:.0f}–{:.0f})".format(*(100 * x for x in shares)) if score else ""


def _label(point: Results) -> str:
    name, setting = _CODERS[point["coder"]][0], point["setting"]
    if point["coder"] == "ac":
        return f"{name}, T = {setting}"
    return f"{name}, threshold {setting}" if setting else f"{name}, unfiltered"


def plot(results: Results, out: Path) -> None:
    points = {c: [p for p in results["curves"] if p["coder"] == c] for c in _CODERS}
    figures: dict[str, Figure] = {}

    def axes(name: str, x: str, y: str) -> Axes:
        figures[name] = Figure(figsize=(4.8, 3.4), layout="constrained")
        return figures[name].add_subplot(xlabel=x, ylabel=y)

    def draw(on: Axes, coder: str, x: list[Any], y: list[float], errors: Any = None) -> None:
        label, marker, colour = _CODERS[coder]
        on.errorbar(
            x, y, errors, marker=marker, color=colour, label=label, capsize=2, elinewidth=0.7
        )

    rates = {c: [p["bits_per_word"] for p in points[c]] for c in _CODERS}
    on = axes("figure-3-rate-by-threshold", "KL threshold (bits)", _RATE)
    for coder in ("flc", "vlc"):
        draw(on, coder, [str(p["setting"] or "none") for p in points[coder]], rates[coder])
    on = axes("figure-4-rate-by-temperature", "Temperature", _RATE)
    draw(on, "ac", [p["setting"] for p in points["ac"]], rates["ac"])
    on = axes("figure-5-perplexity", _RATE, "Perplexity")
    on.axhline(results["control"]["perplexity"], color="grey", linestyle=":", label="Control")
    for coder in _CODERS:
        draw(on, coder, rates[coder], [p["perplexity"] for p in points[coder]])
    files = ("figure-6-perplexity-svm", "figure-7-fasttext", "figure-8-model-aware")
    for file, detector in zip(files, results["curves"][0]["detection"], strict=True):
        on = axes(file, _RATE, f"Detected by {detector} (%)")
        on.axhline(50, color="grey", linestyle=":", label="Chance")
        on.set_ylim(35, 102)
        for coder in _CODERS:
            scores = [p["detection"][detector] for p in points[coder]]
            errors = [[100 * abs(s["interval"][i] - s["accuracy"]) for s in scores] for i in (0, 1)]
            draw(on, coder, rates[coder], [100 * s["accuracy"] for s in scores], errors)
    for name, figure in figures.items():
        figure.axes[0].grid(alpha=0.25)
        figure.axes[0].legend(fontsize="small")
        figure.savefig(out / f"{name}.png", dpi=110)
