from functools import partial
from pathlib import Path

import click
import numpy as np

from bot.voice.detector import DETECTORS, Detector
from bot.voice.features import Cues
from bot.voice.states import fingerprint
from bot.voice.whisper import load_whisper
from stega_lab.markdown import table
from stega_lab.names import clips, evidence, prose, results, scoring, seeds, sentences
from stega_lab.names.corpus import Split
from stega_lab.names.folds import Folds
from stega_lab.names.training import System
from stega_lab.names.wordnet import WORDNET

_CUES, _STATES = "Marin et al.'s cue words", "Whisper's states"
_EXISTING = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_EXISTING)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="build/voice")
@click.option("--clips", "count", type=click.IntRange(200), default=1200, show_default=True)
@click.option("--wordnet", type=_EXISTING, default=WORDNET, show_default=True)
def train(data: Path, out: Path, count: int, wordnet: Path) -> None:
    """Train the name-error detector, and write detector.json and results.md.

    docs/voice.md says what DATA holds. Decoded clips are kept, so running it again resumes.
    """
    corpus = clips.learners(data) + sentences.synthetic_clips(data, count) + clips.human(data)
    corpus += prose.prose_clips(wordnet, count // 3)
    heard = clips.recognise(corpus, out / "clips")
    whisper = load_whisper(clips.WHISPER_MODEL)
    found = evidence.gather(whisper, corpus, heard, out / "clips")
    pairs = [(clip.reference, windows) for clip, windows in zip(corpus, heard, strict=True)]
    split, kinds = Split(pairs), np.array([clip.split for clip in corpus])
    sizes = np.cumsum([len(network.words) for network in split.networks])
    for network, states in zip(split.networks, np.split(found["states"], sizes), strict=False):
        network.states = states.astype(np.float32)
    folds = Folds(corpus, split)
    synthetic = (Split([pairs[i] for i in np.flatnonzero(kinds == k)]) for k in ("train", "dev"))
    systems = {
        "Confidence and capitals": System(folds, Cues()),
        _CUES: System(folds, Cues(patterns=seeds.auto_words(*synthetic)[0])),
        "A masked model": System(folds, Cues(), found["masked model"]),
        "How known names fit": System(folds, Cues(), found["name fit"]),
        "A tagger": System(folds, Cues(), found["tagger"], found["tagger's states"]),
        "States and a tagger": System(folds, Cues(), found["tagger"], found["states"]),
        _STATES: System(folds, Cues(), states=found["states"]),
    }

    slots = [(network, i) for network in split.networks for i in range(len(network.words))]
    capitals = np.array([n.capitalised(i) * (1 - n.confidence(i)) for n, i in slots])
    baseline, _ = folds.validate([lambda _: capitals], folds.best_f, unseen_names=False)
    marks, unseen, settings = {"Capital, low confidence": baseline}, {}, {}
    for name, system in systems.items():
        click.echo(f"Validating: {name}", err=True)
        validate = partial(folds.validate, system.trainers, folds.few_false_marks)
        # A shipped model has met every name, so its scores are like those by speaker alone.
        marks[name], settings[name] = validate(unseen_names=False)
        unseen[name], _ = validate(unseen_names=True)
    detectors = [
        systems[name].detector(name, folds.trainable[split.clips], settings[name], checkpoint)
        for name, checkpoint in ((_STATES, fingerprint(whisper)), (_CUES, None))
    ]

    def untouched(detector: Detector) -> list[str]:
        scores = np.concatenate([detector.scores(network) for network in split.networks])
        counts = scoring.counts(split, scores >= detector.threshold)
        return [detector.name, *(scoring.f_cell(counts[kinds == k]) for k in ("human", "test"))]

    sections = [
        "By speaker:",
        results.learners_table(folds, marks, baseline),
        results.subsets(folds, marks[_STATES]),
        "By speaker and by name:",
        results.learners_table(folds, unseen, baseline),
        results.subsets(folds, unseen[_STATES]),
        table(["Detector", "LibriSpeech", "Synthetic test"], *map(untouched, detectors)),
        f"Fixes offered: {dict(results.one_tap(corpus, folds, marks[_STATES]))}",
    ]
    (out / "results.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    (out / "detector.json").write_bytes(DETECTORS.dump_json(detectors) + b"\n")
    click.echo("\n\n".join(sections))


train()
