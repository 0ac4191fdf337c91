"""How many damaged copies open, and what a refusal costs beside a clean reading."""

import time
from collections import Counter
from random import Random

from stega_lab.measure import damage
from stega_lab.measure.options import corpus_of, parser
from stega_lab.measure.tiny import tiny_model
from stega_lab.study.corpus import ROUTES, SECRETS, Corpus

DAMAGES = damage.SLIPS | damage.BREAKS | {"anything": damage.anything}


def report(corpus: Corpus, route: str, harm: str, count: int) -> None:
    """Trial n damages text n, round and round."""
    texts, name = corpus.texts(route, min(count, 2 * len(SECRETS))), f"{harm}, {route}"

    def trial(n: int) -> tuple[str, float]:
        """The outcome and, for a refusal, its CPU time over that of the undamaged text."""
        specimen, began = texts[n % len(texts)], time.process_time()
        outcome = corpus.reveal(specimen, DAMAGES[harm](Random(f"{name} {n}"), specimen.text))
        if outcome != "refused":
            return outcome, 0
        refused = time.process_time()
        corpus.reveal(specimen)
        return outcome, (refused - began) / (time.process_time() - refused)

    outcomes, costs = zip(*corpus.kept(name, count, trial, at_once=1), strict=True)
    counts = Counter(outcomes)
    print(
        f"{name}: {counts['opened'] + counts['mended']} of {count} open, "
        f"{counts['mended']} of them mended; {counts['wrong']} wrong secrets"
        + (f"; the dearest refusal took {max(costs):.1f} clean readings" if any(costs) else ""),
        flush=True,
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--tiny", action="store_true", help="on a tiny model, for many trials")
    options.add_argument("--only", action="append", choices=DAMAGES)
    options.add_argument("--route", action="append", choices=ROUTES)
    options.add_argument("--count", type=int, default=30, help="of each damage on each route")
    arguments = options.parse_args()
    corpus = Corpus(tiny_model(), arguments.keep) if arguments.tiny else corpus_of(arguments)
    for harm in arguments.only or DAMAGES:
        for route in arguments.route or ROUTES:
            report(corpus, route, harm, arguments.count)
