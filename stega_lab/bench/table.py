"""The benchmark's figures as text."""

from typing import Any

_HEADINGS = {
    "write": "Writing, tokens/s (memory: the limit that its bandwidth sets)",
    "read": "Reading a 200-token story, tokens/s",
    "one at a time": "Hides/s, one at a time",
    "eight at once": "Hides/s, eight at once",
    "start": "Seconds to the first token (transformers: to import and load)",
}
_RATIOS = {
    "writing / llama.cpp": (("write", "engine"), ("write", "llama.cpp")),
    "writing / transformers": (("write", "engine"), ("write", "transformers")),
    "writing / bandwidth limit": (("write", "engine"), ("write", "memory")),
    "writing / transformers, AVX2": (("write", "engine, AVX2"), ("write", "transformers, AVX2")),
    "reading / llama.cpp": (("read", "engine"), ("read", "llama.cpp")),
    "reading / transformers loop": (("read", "engine"), ("write", "transformers")),
    "eight hides / one": (("eight at once", "engine"), ("one at a time", "engine")),
    "start-up / transformers": (("start", "engine"), ("start", "transformers")),
}


def report(results: dict[str, Any]) -> str:
    medians = results["medians"]
    lines = ["{model} on {cpu}, {backend} back end, {threads} threads".format_map(results)]
    for task in filter(medians.__contains__, _HEADINGS):
        lines += ["", _HEADINGS[task]]
        for name, rounds in results["rounds"][task].items():
            spread = f"({min(rounds):.2f} to {max(rounds):.2f})"
            lines.append(f"  {name:<30}{medians[task][name]:8.2f}  {spread}")
    lines += ["", "The engine against the others"]
    for label, ((task, name), (other_task, other)) in _RATIOS.items():
        if other in medians.get(other_task, ()):
            lines.append(f"  {label:<30}{medians[task][name] / medians[other_task][other]:8.2f}")
    return "\n".join(lines)
