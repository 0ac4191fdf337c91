"""The long lists by which the page judges names and passphrases as stega_core does.

They are apart from `data`, so that the worker, which needs few of them, doesn't carry them all.
`web/src/lists.d.ts` has the types.
"""

from typing import Any

from zxcvbn.adjacency_graphs import ADJACENCY_GRAPHS
from zxcvbn.frequency_lists import FREQUENCY_LISTS
from zxcvbn.matching import L33T_TABLE

from stega_core.keys import passphrase
from stega_core.keys.address_book import names


def shared_lists() -> dict[str, Any]:
    return {
        "LOOK_ALIKES": names.look_alikes(),
        "UNSEEN": names.UNSEEN,
        "WORDS": {name: ",".join(words) for name, words in FREQUENCY_LISTS.items()},
        "KEYBOARDS": ADJACENCY_GRAPHS,
        "LEET": L33T_TABLE,
        "GUESSING": {
            name: getattr(passphrase, name)
            for name in ("CONSONANTS", "VOWELS", "ENOUGH_GUESSES", "LOOKED_AT")
        },
    }
