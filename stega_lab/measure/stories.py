"""The length and form of stories. `--print STYLE` shows 20 texts of a style instead."""

from statistics import median

import stega_core
from stega_core.story.layout import sentences
from stega_lab.measure.corpus import KEY, PASSPHRASE, SECRETS, Corpus, parser
from stega_lab.study.phrases import commonest, edges


def lengths(corpus):
    model, count = corpus.model, len(SECRETS)
    stories, texts = corpus.with_rows("rows", count), corpus.with_passphrase("passphrase", count)
    letters, book = corpus.to_bob("contact", count)
    readers = {
        "row": lambda n: stega_core.reveal(model, [KEY], stories[n].text, [stories[n].row]).secret,
        "passphrase": lambda n: stega_core.reveal_with_passphrase(model, PASSPHRASE, texts[n]),
        "contact": lambda n: stega_core.open_from_contacts(model, book, letters[n]).secret,
    }
    for (name, read), some in zip(
        readers.items(), ([s.text for s in stories], texts, letters), strict=True
    ):
        exact = corpus.kept(f"exact {name}", count, lambda n, read=read: read(n) == SECRETS[n])
        words = median(len(text.split()) for text in some)
        print(f"With a {name}: median {words} words, {sum(exact)} of {count} exact", flush=True)
    short = [len(story.text.split()) for story in corpus.with_rows("ok", 24, b"ok")]
    print(f'"ok", {len(short)} times: {min(short)} to {max(short)} words', flush=True)


def form(corpus):
    texts = [story.text for story in corpus.with_rows("rows", 120)]
    for side, name in enumerate(("first", "last")):
        pairs = [edges(text)[side] for text in texts]
        learned = commonest(pairs[:60])
        matched = sum(pair in learned for pair in pairs[60:])
        print(f"The 14 commonest pairs that begin the {name} sentence match {matched} of 60 others")
    whole = sum(text.rstrip('")').endswith((".", "!", "?")) for text in texts)
    repeats = sum(len(set(sentences(text))) < len(sentences(text)) for text in texts)
    print(f"Of 120: {whole} end on a full sentence, and {repeats} repeat one")


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--print", choices=stega_core.STYLES)
    arguments = options.parse_args()
    corpus = Corpus(arguments)
    if style := arguments.print:
        for story in corpus.with_rows("rows" if style == "story" else style, 20, style=style):
            print(f"[{story.row.topic}]\n{story.text}\n")
    else:
        lengths(corpus)
        form(corpus)
