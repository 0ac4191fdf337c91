"""The length and form of texts on each route. `--print STYLE` shows some of a style instead."""

from statistics import median

from stega_core import STYLES
from stega_lab.measure.options import corpus_of, parser
from stega_lab.study.corpus import ROUTES, Corpus


def report(corpus: Corpus, route: str, count: int) -> None:
    texts = corpus.texts(route, count)
    outcomes = corpus.kept(f"opened {route}", count, lambda n: corpus.reveal(texts[n]))
    short = [specimen.words for specimen in corpus.texts(route, count, b"ok")]
    print(
        f"With a {route}: median {median(specimen.words for specimen in texts)} words, "
        f"{outcomes.count('opened')} of {count} exact. "
        f'"ok" takes {min(short)} to {max(short)}, with a median of {median(short)}.',
        flush=True,
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--print", choices=STYLES)
    options.add_argument("--count", type=int, default=30)
    options.add_argument("--route", action="append", choices=ROUTES)
    arguments = options.parse_args()
    corpus = corpus_of(arguments)
    for route in arguments.route or ROUTES:
        if arguments.print:
            texts = corpus.texts(route, arguments.count, style=arguments.print)
            print(*(specimen.text for specimen in texts), sep="\n\n\n", end="\n\n\n")
        else:
            report(corpus, route, arguments.count)
