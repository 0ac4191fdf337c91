"""Measures what hints do to a transcript: `python -m stega_lab.names.hinting DATA`."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from bot.voice import states
from bot.voice.audio import RATE, Samples
from bot.voice.detector import Detector
from bot.voice.network import Network
from bot.voice.whisper import load_whisper
from bot.voice.words import align, words_of
from stega_lab.markdown import table
from stega_lab.names import clips, names, sentences
from stega_lab.names.clips import Clip
from stega_lab.names.corpus import MarkedText

_HINTS = 10
_COLUMNS = ("names wrong", "unmarked", "right names marked", "false hints", "other words wrong")


def hint_lists(clip: Clip) -> dict[str, list[str]]:
    """Ten names for each condition. The others come from the same pools as the spoken ones."""
    rng = random.Random(clip.name)
    spoken = list(dict.fromkeys(clip.names))
    said = {word.key for name in spoken for word in words_of(name)}
    drawn = (names.draw(rng.choice(["person", "place"]), clip.split, rng) for _ in range(2000))
    others = [n for n in dict.fromkeys(drawn) if said.isdisjoint(w.key for w in words_of(n))]

    def nearest(name: str) -> str:
        return max(others, key=lambda other: SequenceMatcher(None, name, other).ratio())

    def filled(first: list[str]) -> list[str]:
        return rng.sample(list(dict.fromkeys(first + others))[:_HINTS], _HINTS)

    return {
        "None": [],
        "With the spoken names": filled(spoken),
        "Other names only": filled([]),
        "With look-alikes": filled([nearest(name) for name in spoken]),
    }


def score(
    said: str, network: Network | None, hints: Sequence[str], detector: Detector
) -> Counter[str]:
    """Count words. A false hint is a hinted word that was written and not said.

    There is no network where Whisper heard no speech.
    """
    reference, words = MarkedText.parse(said), network.words if network else []
    regions = detector.regions(network) if network else []
    marked = {index for region in regions for index in region}
    places = align(words, reference.words) if words else [[] for _ in reference.words]
    counts: Counter[str] = Counter()
    for word, is_name, slots in zip(reference.words, reference.is_name, places, strict=True):
        kind = "names" if is_name else "other words"
        wrong = all(words[index].key != word.key for index in slots)
        counts[kind] += 1
        counts[f"{kind} wrong"] += wrong
        counts["unmarked"] += is_name and wrong and marked.isdisjoint(slots)
        counts["right names marked"] += is_name and not wrong and not marked.isdisjoint(slots)
    unsaid = {w.key for w in words_of(" ".join(hints))} - {w.key for w in reference.words}
    counts["false hints"] = sum(word.key in unsaid for word in words)
    return counts


def noises() -> Iterator[Samples]:
    """Three seconds each of hiss, rumble, hum and clicks, faint and loud."""
    rng, time = np.random.default_rng(0), np.arange(3 * RATE) / RATE
    hiss = rng.standard_normal(len(time))
    rumble = np.convolve(hiss, np.ones(50), "same")
    for sound in (hiss, rumble, np.sin(2 * np.pi * 120 * time), hiss * (time % 0.5 < 0.04)):
        for level in (0.003, 0.1):
            yield (sound / sound.std() * level).clip(-1, 1).astype(np.float32)


def report(scores: dict[str, list[Counter[str]]]) -> str:
    """Brackets hold the 95% interval of the change from no hints, from resampling clips."""
    counts = {n: np.array([[c[k] for k in _COLUMNS] for c in rows]) for n, rows in scores.items()}
    plain = counts["None"]
    draws = np.random.default_rng(0).integers(len(plain), size=(2000, len(plain)))
    totals = sum(scores["None"], Counter[str]())
    lines = [["Hints", *_COLUMNS]]
    for name, rows in counts.items():
        lows, highs = np.percentile((rows - plain)[draws].sum(1), [2.5, 97.5], axis=0)
        cells = [
            f"{total}" + (f" ({low:+.0f} to {high:+.0f})" if low or high else "")
            for total, low, high in zip(rows.sum(0), lows, highs, strict=True)
        ]
        lines.append([name, *cells])
    sizes = f"{len(plain)} clips, {totals['names']} words of names, {totals['other words']} others"
    return f"{sizes}\n\n{table(*lines)}"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--clips", "count", type=click.IntRange(1), default=50, show_default=True)
@click.option("--show", is_flag=True, help="Print each transcript too.")
def measure(data: Path, count: int, show: bool) -> None:
    """Decode held-out clips with names, in flite's voices, with and without hints."""
    corpus = [
        clip
        for clip in sentences.synthetic_clips(data, 1200)
        if clip.split == "test" and clip.voice.startswith("flite") and "[" in clip.reference
    ][:count]
    whisper = load_whisper(clips.WHISPER_MODEL)
    detector = Detector.shipped(states.fingerprint(whisper))
    scores: dict[str, list[Counter[str]]] = {}
    for clip in tqdm(corpus, "Decoding", disable=None):
        samples = clip.samples()
        encoded = whisper.encode(samples)
        if show:
            click.echo(clip.reference)
        for condition, hints in hint_lists(clip).items():
            heard = whisper.search(encoded, len(samples), hints)
            network = states.network(whisper, encoded, heard) if heard.is_speech else None
            counts = score(clip.reference, network, hints, detector)
            scores.setdefault(condition, []).append(counts)
            if show:
                click.echo(f"  {condition}: {heard.hypotheses[0].text} {dict(+counts)}")
    click.echo(report(scores))

    hints = hint_lists(corpus[0])["Other names only"]
    in_noise = [(whisper.encode(noise), len(noise)) for noise in noises()]
    searched = [(encoded, whisper.search(encoded, length, hints)) for encoded, length in in_noise]
    taken = [states.network(whisper, audio, heard) for audio, heard in searched if heard.is_speech]
    echoes = sum(score("", network, hints, detector)["false hints"] > 0 for network in taken)
    click.echo(f"\n{len(in_noise)} noises: {len(taken)} taken for speech, {echoes} echo a hint")


if __name__ == "__main__":
    measure()
