"""Can a classifier tell the bot's carriers from its decoys by their texts alone?

Both are stories on everyday topics, and each carrier holds an everyday secret.
"""

import secrets
from importlib import resources

from sklearn.preprocessing import StandardScaler

from stega_core import cover
from stega_lab.measure.options import corpus_of, parser
from stega_lab.study import classifiers
from stega_lab.study.corpus import KEY, SECRETS

TOPICS = resources.files(__package__).joinpath("topics.txt").read_text().splitlines()


def sizes(texts: list[str]) -> list[tuple[int, int, int]]:
    return [(len(text), len(text.split()), text.count(".")) for text in texts]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, default=150)
    options.add_argument("--print", action="store_true")
    arguments = options.parse_args()
    corpus = corpus_of(arguments)

    def write(n: int) -> tuple[str, str]:
        """An odd one is a decoy, on the topic of the carrier before it."""
        model, topic, secret = corpus.model, TOPICS[n // 2 % len(TOPICS)], SECRETS[n // 2 % 30]
        if n % 2:
            return topic, cover.decoy(model, prompt=topic)
        series = secrets.token_bytes(16)
        return topic, cover.carrier(model, KEY, secret, series, 1, prompt=topic).text

    stories = corpus.kept("carriers and decoys", 2 * arguments.pairs, write)
    if arguments.print:
        print(*(f"[{topic}]\n{text}\n" for topic, text in stories), sep="\n")
    carriers, decoys = ([text for _, text in stories[side::2]] for side in (0, 1))
    for name, score in {
        "Words": classifiers.by_words(carriers, decoys),
        "Characters": classifiers.by_characters(carriers, decoys),
        "Meaning": classifiers.by_meaning(carriers, decoys),
        "Length": classifiers.regression(StandardScaler(), sizes(carriers), sizes(decoys)),
    }.items():
        print(f"{name}: {score}")
