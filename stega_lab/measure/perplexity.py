"""Each format's mean perplexity under a larger model, which sees the text alone."""

import math
from statistics import fmean, stdev

import numpy as np

from stega_core import load_model
from stega_core.model.engine import Feed
from stega_core.model.pins import LARGE_MODEL
from stega_lab.measure.corpus import SECRETS, Corpus, parser


def perplexity(judge, text):
    tokens = judge.encode(" ".join(text.split()))
    start = judge.tokenizer.token_to_id("<|endoftext|>")
    logits = yield Feed([start, *tokens[:-1]], len(tokens), prefix=())
    logits = logits - logits.max(axis=1, keepdims=True)
    surprisals = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(tokens)), tokens]
    return math.exp(surprisals.mean())


def scores(corpus, judge, name, version):
    stories = corpus.with_rows(name, len(SECRETS), version=version)
    return corpus.kept(
        f"perplexity of {name}",
        len(stories),
        lambda n: judge.engine.run([perplexity(judge, stories[n].text)])[0],
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--judge", default=LARGE_MODEL)
    arguments = options.parse_args()
    corpus, judge = Corpus(arguments), load_model(arguments.judge, threads=1)
    for name, version in (("rows", 2), ("format 1", 1)):
        found = scores(corpus, judge, name, version)
        error = stdev(found) / math.sqrt(len(found))
        print(
            f"Format {version}: {fmean(found):.2f}, with a standard error of {error:.2f}",
            flush=True,
        )
