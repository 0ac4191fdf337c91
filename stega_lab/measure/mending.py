"""How many damaged copies open, and what a refusal costs beside a clean reading."""

import time
from collections import Counter
from functools import partial
from random import Random

import stega_core
from stega_core import hiding, passphrase
from stega_lab.measure import damage
from stega_lab.measure.corpus import KEY, PASSPHRASE, SECRETS, Corpus, parser
from stega_lab.measure.tiny import tiny_model


def with_row(model, row, text):
    """The row is fetched by the text's digests, as the bot fetches it."""
    found = {row.digest, row.spare_digest} & stega_core.digests([KEY], text)
    return stega_core.reveal(model, [KEY], text, [row] if found else [])


def tried(read, text, secret):
    """The outcome, and its CPU seconds."""
    began = time.process_time()
    try:
        revealed = read(text)
        outcome = (
            "wrong" if revealed.secret != secret else "mended" if revealed.mended else "opened"
        )
    except stega_core.errors.RevealError:
        outcome = "refused"
    return outcome, time.process_time() - began


def report(name, results, clean):
    """`clean(n)` times the undamaged story of trial n."""
    counts = Counter(outcome for outcome, _ in results)
    refusals = [
        (n, seconds) for n, (outcome, seconds) in enumerate(results) if outcome == "refused"
    ]
    worst = max((seconds / clean(n) for n, seconds in refusals), default=0)
    print(
        f"{name}: {counts['opened'] + counts['mended']} of {len(results)} open, "
        f"{counts['mended']} of them mended; {counts['wrong']} wrong secrets"
        + (f"; the dearest refusal took {worst:.1f} clean readings" if refusals else ""),
        flush=True,
    )


def trials(corpus, name, count, copies, harm):
    """Trial n damages copy n, round and round. A copy is a reader, a text and its secret."""

    def trial(n):
        read, text, secret = copies[n % len(copies)]
        return tried(read, harm(Random(f"{name} {n}"), text), secret)

    results = corpus.kept(name, count, trial, at_once=1)
    timed = {}

    def clean(n):
        n %= len(copies)
        return timed.get(n) or timed.setdefault(n, tried(*copies[n])[1])

    report(name, results, clean)


def real(corpus, kinds, share):
    model = corpus.model
    rows = [
        (partial(with_row, model, story.row), story.text, SECRETS[n % len(SECRETS)])
        for n, story in enumerate(corpus.with_rows("rows", 120))
    ]
    read = partial(stega_core.open_with_passphrase, model, PASSPHRASE)
    texts = corpus.with_passphrase("passphrase", len(SECRETS))
    rowless = [(read, text, secret) for text, secret in zip(texts, SECRETS, strict=True)]
    plan = [("typo", "row", rows, 200), ("typo", "passphrase", rowless, 30)]
    plan += [(name, "row", rows, 30) for name in damage.BREAKS]
    plan += [(name, "passphrase", rowless, 10) for name in damage.BREAKS]
    plan += [(name, "row", rows, 10) for name in damage.SLIPS if name != "typo"]
    for harm, kind, copies, count in plan:
        if not kinds or harm in kinds:
            trials(
                corpus,
                f"{harm}, {kind}",
                round(share * count),
                copies,
                (damage.SLIPS | damage.BREAKS)[harm],
            )


def anything(corpus, share):
    """Random damage of every kind. Each passphrase trial costs an Argon2id, so there are fewer."""
    model, rows, rowless = corpus.model, [], []
    for n in range(40):
        secret, version = Random(n).randbytes(n % 8 + 1), 1 if n % 4 == 3 else 2
        [story] = hiding.hide_with(Random(n), model, KEY, secret, version=version)
        rows.append((partial(with_row, model, story.row), story.text, secret))
        if n < 8:
            [text] = passphrase.hide_with(Random(n), model, PASSPHRASE, secret, version=version)
            read = partial(stega_core.open_with_passphrase, model, PASSPHRASE)
            rowless.append((read, text, secret))
    trials(corpus, "any damage, row", round(share * 10_000), rows, damage.anything)
    trials(corpus, "any damage, passphrase", round(share * 60), rowless, damage.anything)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tiny", action="store_true", help="10,000 trials on the tiny model")
    options.add_argument("--only", action="append", choices=[*damage.SLIPS, *damage.BREAKS])
    options.add_argument("--share", type=float, default=1, help="of the trials, such as 0.5")
    arguments = options.parse_args()
    if arguments.tiny:
        anything(Corpus(arguments, tiny_model()), arguments.share)
    else:
        real(Corpus(arguments), arguments.only, arguments.share)
