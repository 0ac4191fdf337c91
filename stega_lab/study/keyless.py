"""A detector that has our code and our model, but no key. It reads a text as a reader would."""

from typing import NamedTuple

import numpy as np

from stega_core.formats.v2.context import AnswerContext, continuation
from stega_core.formats.v3.context import VoiceContext
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story import folding
from stega_core.story.alphabet import SCRIPTS, Position
from stega_core.story.context import Context, Predictor
from stega_core.story.profiles import PROFILES
from stega_core.story.vocabulary import vocabulary_of
from stega_core.story.voices import VOICES

_TOKENS = 48
"""How far it reads."""
_FIRST = 16
"""The table test looks at this many choices, which every message spends on its secret."""


class Evidence(NamedTuple):
    in_tables: bool
    """Whether each of its first tokens is one that the writer could have chosen."""
    rarest: float
    """The log-probability, in the writer's table, of its least likely token."""
    features: list[float]


def _public_context(model: Model, version: int, line: str) -> tuple[Context, int]:
    """That of a message with no row, and how many tokens come before the first table."""
    if version == 3:
        return VoiceContext(model, VOICES["en", "message"]), 0
    vocabulary, tokens = vocabulary_of(model, SCRIPTS), model.encode(line)[:_TOKENS]
    ends = vocabulary.sentence_ends(tokens, 1, Position.SPACE)
    prompt = continuation(vocabulary.text(tokens[: ends[0]]) if ends else "")
    return AnswerContext(model, prompt), min(*ends, len(tokens) - 1) if ends else 1


def examine(model: Model, version: int, text: str) -> Job[Evidence]:
    """How likely each token is in the writer's table, and to the model alone."""
    line = folding.straighten(folding.clean(text))
    context, lead = _public_context(model, version, line)
    tokens = context.encode(line)[:_TOKENS]
    draft = context.draft(PROFILES["default"], tokens[:lead])
    logits = yield from Predictor().logits(context, tokens[:-1], len(tokens) - lead)
    rows = []
    for row, token in zip(logits, tokens[lead:], strict=True):
        offered, share = False, 0.0
        if draft:
            table = draft.table(row)
            if (index := table.index(token)) is not None:
                draft.choose(table, index)
                offered, share = draft.is_plausible, 2 ** -draft.surprisals[-1]
            elif not draft.extend([token]):
                draft = None
        logs = row - row.max()
        logs -= np.log(np.exp(logs).sum())
        rank, entropy = np.count_nonzero(row >= row[token]), -np.exp(logs) @ logs
        rows.append([offered, np.log(share + 1e-9), logs[token], np.log(rank), entropy])
    steps = np.array(rows, float)
    in_tables = bool(steps[:_FIRST, 0].all())
    features = [in_tables, *steps.mean(0), *steps.min(0), *steps.std(0)]
    return Evidence(in_tables, steps[:, 1].min(), features)
