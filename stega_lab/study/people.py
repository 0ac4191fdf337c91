"""Can a detector tell our messages from people's? `python -m stega_lab.study.people FILE`."""

from collections.abc import Callable
from dataclasses import astuple
from functools import cache, partial
from pathlib import Path

import click
from sklearn.preprocessing import StandardScaler

from stega_core import StegaError, load_model
from stega_core.formats import CURRENT
from stega_core.model.pins import OLDER_MODEL
from stega_lab.markdown import table
from stega_lab.study import classifiers, keyless, messages
from stega_lab.study.commits import running
from stega_lab.study.corpus import ROUTES, Corpus
from stega_lab.study.detectors import Accuracy

_LAST_OF_FORMAT_2 = "cd727ba"
_WHOLE_TEXTS = 100
"""Whole texts are dearer to score than openings, so fewer are."""


class Comparison:
    """Each figure is kept in the corpus's folder, so that a run can resume."""

    def __init__(self, corpus: Corpus, version: int, people: list[str]) -> None:
        self._corpus, self._version, self._people = corpus, version, people
        self._evidence = cache(self._examine)

    def _examine(self, text: str) -> keyless.Evidence:
        model = self._corpus.model
        return model.engine.run([keyless.examine(model, self._version, text)])[0]

    def by_tables(self, ours: list[str], theirs: list[str]) -> Accuracy:
        """A text is taken for ours if it stays in the tables. Nothing is learned."""
        caught = sum(self._evidence(text).in_tables for text in ours)
        cleared = sum(not self._evidence(text).in_tables for text in theirs)
        return Accuracy(caught + cleared, len(ours) + len(theirs))

    def by_rarest_token(self, ours: list[str], theirs: list[str]) -> Accuracy:
        """The same test with a floor that it learns, for tables that have none."""
        sides = ([[self._evidence(text).rarest] for text in side] for side in (ours, theirs))
        return classifiers.regression(StandardScaler(), *sides)

    def by_likelihood(self, ours: list[str], theirs: list[str]) -> Accuracy:
        sides = ([self._evidence(text).features for text in side] for side in (ours, theirs))
        return classifiers.regression(StandardScaler(), *sides)

    def scores(self, route: str, count: int, skip: tuple[str, ...] = ()) -> dict[str, Accuracy]:
        ours = [specimen.text for specimen in self._corpus.texts(route, count, style="message")]
        openings = messages.openings(ours, self._people)
        whole = messages.matched(ours[:_WHOLE_TEXTS], self._people)
        trials: dict[str, Callable[[], Accuracy]] = {
            f"{view}, {name}": partial(classifier, *sets)
            for view, sets in (("openings", openings), ("whole", whole))
            for name, classifier in classifiers.SIMPLE.items()
        }
        trials["openings, DistilBERT"] = partial(classifiers.by_fine_tuning, *openings)
        trials["keyless, tables"] = partial(self.by_tables, *whole)
        trials["keyless, rarest token"] = partial(self.by_rarest_token, *whole)
        trials["keyless, likelihood"] = partial(self.by_likelihood, *whole)
        return {
            name: self._kept(f"{route}, {name}, {count}", trial)
            for name, trial in trials.items()
            if not any(word in name for word in skip)
        }

    def _kept(self, name: str, trial: Callable[[], Accuracy]) -> Accuracy:
        [(right, tested)] = self._corpus.kept(name, 1, lambda _: astuple(trial()))
        return Accuracy(right, tested)


def report(scores: dict[str, dict[str, Accuracy]]) -> str:
    """A column for each route."""
    names = next(iter(scores.values()))
    rows = ([name, *(column[name] for column in scores.values())] for name in names)
    return table(["Right, %", *scores], *rows)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--format-2", "old", is_flag=True, help="Its texts instead. This needs a clone.")
@click.option("--route", "routes", multiple=True, default=ROUTES, type=click.Choice(ROUTES))
@click.option("--count", default=200, type=click.IntRange(10), show_default=True)
@click.option("--skip", multiple=True, metavar="TEXT", help="Leave out detectors with this name.")
def main(
    file: Path, out: Path, old: bool, routes: tuple[str, ...], count: int, skip: tuple[str, ...]
) -> None:
    """Compare our messages with those in FILE, which has one on each line. Run again to resume."""
    try:
        people = messages.read_messages(file, count)
    except StegaError as error:
        raise click.ClickException(str(error)) from error
    version = 2 if old else CURRENT.version
    folder = out.resolve() / f"format-{version}"
    if old:
        with running(_LAST_OF_FORMAT_2, "stega_lab.study.corpus", folder, count, *routes) as writer:
            if writer.wait():
                raise click.ClickException("Format 2's texts could not be written.")
    model = load_model(OLDER_MODEL) if old else load_model()
    comparison = Comparison(Corpus(model, folder), version, people)
    click.echo(report({route: comparison.scores(route, count, skip) for route in routes}))


if __name__ == "__main__":
    main()
