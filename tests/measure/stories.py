"""The length, rate and form of stories. With `print`, it prints the 50 that it checks."""

import math
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import stega_core
from bot.settings import load_settings, open_model
from stega_core.story.layout import sentences
from stega_core.story.paste import fold
from stega_core.story.reader import Reading, read
from stega_core.study.everyday import everyday_secrets
from stega_core.versions import FORMAT_1

PASSPHRASE = "four words of passphrase"
REMARK = re.compile(r"\b(story|title|prompt|chapter|here is|as an ai|the end\.)|[:#*]", re.I)


class Account(Reading):
    """Adds up the entropy of the tables that the payload's tokens came from."""

    entropy = 0.0

    def __init__(self, *arguments):
        super().__init__(*arguments)
        follow = self.extractor.follow

        def counting(weights, index):
            total = sum(weights)
            self.entropy -= sum(w / total * math.log2(w / total) for w in weights)
            return follow(weights, index)

        self.extractor.follow = counting


def payload(model, story):
    """Its bits, the entropy of its tables, and its words."""
    row, tokens = story.row, model.encode(fold(story.text))
    profile = stega_core.PROFILES[row.profile]
    account = Account(model, FORMAT_1, profile, tokens[: row.lead], row.bit_length // 8)
    model.engine.run([read(model, FORMAT_1, row.prompt, tokens, row.lead, [account])])
    words = len(account.draft.text.split()) - len(model.decode(tokens[: row.lead]).split())
    return row.bit_length, account.entropy, words


def main():
    model, key = open_model(load_settings()), stega_core.MasterKey.generate()
    secrets = everyday_secrets()

    def with_row(secret):
        [story] = stega_core.hide(model, key, secret)
        return story, stega_core.reveal(model, [key], story.text, [story.row]).secret == secret

    def with_passphrase(secret):
        [text] = stega_core.hide_with_passphrase(model, PASSPHRASE, secret)
        return text, stega_core.reveal_with_passphrase(model, PASSPHRASE, text) == secret

    with ThreadPoolExecutor(12) as pool:
        stories, exact = zip(*pool.map(with_row, (secrets * 2)[:50]), strict=True)
        rowless, also_exact = zip(*pool.map(with_passphrase, secrets), strict=True)
    texts = [story.text for story in stories]
    if sys.argv[1:] == ["print"]:
        for secret, text in zip(secrets * 2, texts, strict=False):
            print(f"{secret.decode()}\n\n{text}\n\n")
    for name, some, right in (("row", texts[:30], exact), ("passphrase", rowless, also_exact)):
        words = median(len(text.split()) for text in some)
        print(f"With a {name}: median {words} words, {sum(right[:30])} of 30 exact")
    bits, entropy, words = map(sum, zip(*(payload(model, s) for s in stories), strict=True))
    print(f"Payloads: {bits / words:.2f} bits/word, {bits / entropy:.1%} of the tables' entropy")
    openings = Counter(tuple(text.split()[:4]) for text in texts)
    repeats = sum(len(set(sentences(text))) < len(sentences(text)) for text in texts)
    print(
        f"Of 50: {sum(n for n in openings.values() if n > 1)} share their first four words, "
        f"{sum(bool(REMARK.search(text)) for text in texts)} have a title or a remark, "
        f"{repeats} repeat a sentence, "
        f"{sum(text.rstrip(chr(34))[-1] in '.!?' for text in texts)} end on a full sentence"
    )


if __name__ == "__main__":
    main()
