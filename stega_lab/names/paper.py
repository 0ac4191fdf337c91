"""The tables of Marin, Ostendorf and He, on synthetic speech: `python -m stega_lab.names.paper`."""

from pathlib import Path

import click

from bot.voice.words import words_of
from stega_lab.names import classes, clips, experiment, report, seeds, sentences
from stega_lab.names.corpus import Split
from stega_lab.names.experiment import WHISPER, Experiment
from stega_lab.names.wordnet import WORDNET

_EXISTING = click.Path(exists=True, file_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_EXISTING)
@click.option("--out", type=_FOLDER, default="build/voice", show_default=True)
@click.option("--clips", "count", type=click.IntRange(200), default=1200, show_default=True)
@click.option("--wordnet", type=_EXISTING, default=WORDNET, show_default=True)
def reproduce(data: Path, out: Path, count: int, wordnet: Path) -> None:
    """Train each configuration of the paper's tables 3 and 5, and write paper.md and det.png.

    docs/voice.md says what DATA holds. Decoded clips are kept, so running it again resumes.
    """
    corpus = clips.human(data) + sentences.synthetic_clips(data, count)
    heard = clips.recognise(corpus, out / "clips")
    splits = {
        name: Split(
            [(c.reference, h) for c, h in zip(corpus, heard, strict=True) if c.split == name]
        )
        for name in ("train", "dev", "test", "human")
    }
    words, accuracy = seeds.auto_words(splits["train"], splits["dev"])
    seed_sets = {
        "Written": seeds.written_patterns(),
        "Auto words": words,
        "Auto patterns": seeds.auto_patterns(splits["train"], words),
    }
    click.echo("Expanding the classes", err=True)
    seed_words = sorted({w for patterns in seed_sets.values() for p in patterns for w in p.split()})
    text = [[word.key for word in words_of(line)] for line in sentences.domain_text(data)]
    expansions = list(classes.expansions(seed_words, text, wordnet))

    click.echo("Training", err=True)
    lab = Experiment(splits)
    table_3, table_5 = (
        {n: (lab.best(n, cues, ()), lab.best(n, cues, WHISPER)) for n, cues in rows.items()}
        for rows in (
            experiment.contexts(splits["train"], words),
            experiment.expanded(seed_sets, expansions),
        )
    )
    pairs = [*table_3.values(), *table_5.values()]
    winner = max((result for pair in pairs for result in pair), key=lambda result: result.dev)
    detector = winner.detector
    assert detector
    cues, seeds_only = [detector.cues], detector.cues.model_copy(update={"classes": {}})
    systems = lab.baselines() | {
        "Best of the paper's features": max((pair[0] for pair in pairs), key=lambda r: r.dev),
        "No lexical cues, Whisper's features": table_3["No lexical features"][1],
        "Winner's cues, not expanded": lab.best("", [seeds_only], detector.extras),
        "Winner's cues alone": lab.best("", cues, ()),
        "Winner's cues, capitals": lab.best("", cues, ("capitals",)),
        "Winner's cues, token features": lab.best("", cues, ("tokens",)),
        "Winner": winner,
    }
    sections = [
        report.sizes(splits),
        f"The sentence-level name classifier is right on {accuracy:.0%} of dev.",
        f"Winner: {detector.name}; extras: {', '.join(detector.extras) or 'none'}.",
        report.summary(splits, systems),
        report.grid(splits, table_3, classes=False),
        report.grid(splits, table_5, classes=True),
    ]
    (out / "paper.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    plotted = {n: result for n, result in systems.items() if "cues" not in n and "Every" not in n}
    report.plot(splits, plotted, out / "det.png")
    click.echo("\n\n".join(sections))


if __name__ == "__main__":
    reproduce()
