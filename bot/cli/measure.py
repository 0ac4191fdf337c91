"""The benchmark and the study."""

import json
from pathlib import Path
from random import SystemRandom

import click

from bot.cli import terminal
from stega_core import SMALL_MODEL

_STUDY_MODULES = ("fasttext", "matplotlib", "nltk", "scipy", "sklearn")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True)
@click.option("--quick", is_flag=True, help="Only writing and reading, against llama.cpp.")
def bench(as_json: bool, rounds: int, quick: bool) -> None:
    """Measure the engine against transformers and llama.cpp.

    The contenders take turns within each round, and each figure is the median. llama.cpp takes
    part if llama-cpp-python and gguf are installed.
    """
    from bot.settings import load_settings
    from stega_lab.bench import report, run

    results = run(load_settings(), rounds, terminal.tell, quick)
    click.echo(json.dumps(results, indent=1) if as_json else report(results))


@click.command(short_help="Run the steganalysis study.")
@click.option("--out", required=True, type=_FOLDER, metavar="DIR", help="Run again to resume.")
@click.option("--quick", is_flag=True, help="A few short stories, in a few minutes.")
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--shipped", type=click.IntRange(30), metavar="N", help="Only N real hides, and no curves."
)
@click.option(
    "--human",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Text files by people, to train detectors against.",
)
def study(out: Path, quick: bool, seed: int, shipped: int | None, human: Path | None) -> None:
    """Test whether detectors can tell carriers from ordinary stories.

    It writes results.json, table.md and plots. The model is the 135M one, unless STEGA_MODEL is
    set.
    """
    if quick and shipped:
        raise click.UsageError("Give --quick or --shipped, not both.")
    terminal.require_extra("study", *_STUDY_MODULES)
    from bot.settings import load_settings, open_model
    from stega_lab.study.experiment import run_study
    from stega_lab.study.plan import QUICK, Plan, shipped_only

    settings, plan = (
        load_settings(),
        shipped_only(shipped) if shipped else QUICK if quick else Plan(),
    )
    if "model" not in settings.model_fields_set:
        settings = settings.model_copy(update={"model": SMALL_MODEL})
    model, written = open_model(settings), 0

    def advance(count: int) -> None:
        nonlocal written
        written += count
        terminal.tell(f"{written} of {plan.stories} stories")

    run_study(model, plan, out, seed, advance, human)
    click.echo((out / "table.md").read_text(encoding="utf-8"), nl=False)


@click.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option(
    "--pairs", default=20, type=click.IntRange(0), show_default=True, help="0 only scores."
)
def preference(folder: Path, pairs: int) -> None:
    """Take the blind A/B test on a study's stories, and score it."""
    terminal.require_extra("study", *_STUDY_MODULES)
    from stega_lab.study import preference

    for pair in preference.pairs(folder, pairs, SystemRandom()):
        click.echo(f"\n{pair.prompt}\n\nA\n{pair.texts[0]}\n\nB\n{pair.texts[1]}\n")
        choices = click.Choice(["a", "b", "neither"], case_sensitive=False)
        answer = click.prompt("Which reads better?", type=choices)
        preference.record(folder, dict(zip("ab", pair.kinds, strict=True)).get(answer, answer))
    click.echo(preference.score(folder))


COMMANDS = (bench, study, preference)
