"""Each language's texts: whether copies open, and what the package `langid` takes them for."""

import textwrap
from random import Random
from statistics import median

import langid  # type: ignore[import-not-found, import-untyped, unused-ignore]

from stega_core import STYLES
from stega_core.model.pins import MULTILINGUAL_MODEL
from stega_lab.measure.options import corpus_of, parser
from stega_lab.study.corpus import Corpus

WRITTEN = ("es", "de", "fr", "pt", "zh", "ja")


def copied(text: str) -> str:
    """Under a name and time, quoted, wrapped, with CRLF and curled apostrophes."""
    lines = textwrap.wrap(text.replace("'", "’"), 60, break_on_hyphens=False)
    return "\ufeffAnn, [01.02.2026 10:31]\r\n" + "".join(f"> {line}\r\n" for line in lines)


def report(corpus: Corpus, code: str, count: int, show: bool) -> None:
    def trial(n: int) -> tuple[str, str]:
        secret, style = b"\xff" + Random(n).randbytes(3), list(STYLES)[n % len(STYLES)]
        specimen = corpus.hide("row", secret, style=style, language=code)
        return specimen.text, corpus.reveal(specimen, copied(specimen.text))

    texts, outcomes = zip(*corpus.kept(f"in {code}", count, trial), strict=True)
    unit = "characters" if code in ("zh", "ja") else "words"
    lengths = (len(text if unit == "characters" else text.split()) for text in texts)
    print(
        f"{code}: {outcomes.count('opened') + outcomes.count('mended')} of {count} copies open; "
        f"{sum(langid.classify(text)[0] == code for text in texts)} are in the language; "
        f"median {median(lengths)} {unit}",
        *(texts if show else ()),
        sep="\n\n",
        flush=True,
    )


if __name__ == "__main__":
    options = parser(__doc__, MULTILINGUAL_MODEL)
    options.add_argument("--only", action="append", choices=WRITTEN)
    options.add_argument("--count", type=int, default=20)
    options.add_argument("--print", action="store_true")
    arguments = options.parse_args()
    corpus = corpus_of(arguments)
    for code in arguments.only or WRITTEN:
        report(corpus, code, arguments.count, arguments.print)
