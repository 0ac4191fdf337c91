"""The options that the measurements of texts have in common."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from stega_core import DEFAULT_MODEL, load_model
from stega_lab.study.corpus import Corpus


def parser(description: str | None, model: str = DEFAULT_MODEL) -> ArgumentParser:
    options = ArgumentParser(description=description)
    options.add_argument("--keep", type=Path, help="a folder for the texts and the results")
    options.add_argument("--model", default=model)
    return options


def corpus_of(arguments: Namespace) -> Corpus:
    return Corpus(load_model(arguments.model, threads=1), arguments.keep)
