"""Each language's texts, or with --packing the size of secrets. It needs the package `langid`."""

import textwrap
from pathlib import Path
from random import Random
from statistics import median

import stega_core
from stega_core import DEFAULT_MODEL, STYLES, Row, hiding
from stega_core.compression import BY_LANGUAGE, ENGLISH_ONLY, pack
from stega_core.model.pins import MULTILINGUAL_MODEL
from stega_lab.measure.corpus import KEY, SECRETS, Corpus, parser

WRITTEN = ("es", "de", "fr", "pt", "zh", "ja")
NOISE_BYTES = 4
"""With its mark and the tag, such a secret takes 14 bytes."""


def packing(corpus):
    """secrets.tsv has everyday secrets, model-translated. The contexts were written apart."""
    secrets, model = {"en": SECRETS}, corpus.model
    for line in Path(__file__).with_name("secrets.tsv").read_text().splitlines():
        code, text = line.split("\t")
        secrets.setdefault(code, []).append(text.encode())
    for code, some in secrets.items():

        def sizes(n, some=some):
            jobs = (pack(model, some[n], packing=way) for way in (ENGLISH_ONLY, BY_LANGUAGE))
            return list(map(len, model.engine.run(jobs)))

        pairs = corpus.kept(f"packed {code}", len(some), sizes)
        older, newer = map(sum, zip(*pairs, strict=True))
        print(
            f"{code}: {older / len(some):.1f} bytes in format 1, {newer / len(some):.1f} in "
            f"format 2, {1 - newer / older:.0%} smaller; {sum(b > a for a, b in pairs)} of "
            f"{len(some)} larger",
            flush=True,
        )


def copied(text):
    """Under a name and time, quoted, wrapped, with CRLF and curled apostrophes."""
    lines = textwrap.wrap(text.replace("'", "’"), 60, break_on_hyphens=False)
    return "\ufeffAnn, [01.02.2026 10:31]\r\n" + "".join(f"> {line}\r\n" for line in lines)


def texts(corpus, code, count, show):
    import langid

    def make(n):
        rng, style = Random(f"{code} {n}"), list(STYLES)[n % len(STYLES)]
        secret = b"\xff" + rng.randbytes(NOISE_BYTES - 1)
        [story] = hiding.hide_with(rng, corpus.model, KEY, secret, style=style, language=code)
        return story.text, story.row.to_json(), secret.hex()

    def opens(n):
        text, row, secret = written[n]
        try:
            found = stega_core.reveal(corpus.model, [KEY], copied(text), [Row.from_json(row)])
        except stega_core.errors.RevealError:
            return False
        return found.secret.hex() == secret

    written = corpus.kept(f"in {code}", count, make)
    opened, lines = corpus.kept(f"opened {code}", count, opens), [text for text, *_ in written]
    length, unit = (
        (len, "characters") if code in ("zh", "ja") else (lambda t: len(t.split()), "words")
    )
    print(
        f"{code}: {sum(opened)} of {count} copies open; "
        f"{sum(langid.classify(line)[0] == code for line in lines)} are in the language; "
        f"median {median(map(length, lines))} {unit}",
        *(lines if show else ()),
        sep="\n\n",
        flush=True,
    )


if __name__ == "__main__":
    options = parser(__doc__, model=None)
    options.add_argument("--packing", action="store_true")
    options.add_argument("--only", action="append", choices=WRITTEN)
    options.add_argument("--count", type=int, default=20)
    options.add_argument("--print", action="store_true")
    arguments = options.parse_args()
    arguments.model = arguments.model or (
        DEFAULT_MODEL if arguments.packing else MULTILINGUAL_MODEL
    )
    corpus = Corpus(arguments)
    if arguments.packing:
        packing(corpus)
    else:
        for code in arguments.only or WRITTEN:
            texts(corpus, code, arguments.count, arguments.print)
