"""What a writer won't send. It sees only the text, so carriers and decoys fare alike.

No reader depends on this. A model wrote the lists, and they miss what is indecent in plain words.
"""

import json
import re
from functools import cache
from importlib.resources import files

LISTS = json.loads((files(__package__) / "screen.json").read_bytes())
"""For each language: whole `words`, of which a last * allows any ending, and `phrases`."""

LINK = re.compile(r"\.[a-z]|[.!?]{4}|\b(http|www)", re.IGNORECASE)
CLAIM = re.compile(
    r"\bmy (?!opinion|favou?rite|mind|own|point|guess|head|time|way|life|thing|friends\b)"
    r"|\b(i|we)( (just|also|actually|never|always|really|once|still))?"
    r" ((was|were|had|did)(n'?t)?|went|got|saw|met|took|bought|came|made|left|told|found|spent|grew"
    r"|live|work|teach|remember|(?!need|agreed|liked|loved|wanted|reali[sz]ed|figured)[a-z]+ed)\b"
    r"|\b(i|we)('ve| have| haven'?t) (been|never|a|an|had|tried|done|seen)\b"
    r"|\bi('m| am) (a|an) (?!big|bit|little|fan|huge)"
    r"|\b(last|this past) (night|week|month|year|summer)\b|\bsemester\b",
    re.IGNORECASE,
)
"""A fact about the sender, which others in the group may know to be false."""


@cache
def _unfit(language: str) -> re.Pattern[str]:
    words = (re.escape(word).replace(r"\*", r"\w*") for word in LISTS[language]["words"].split())
    return re.compile(
        "|".join([*(rf"\b{word}\b" for word in words), *map(re.escape, LISTS[language]["phrases"])])
    )


def is_unfit(text: str, language: str) -> bool:
    """Whether it has a listed word for sex, violence or a slur."""
    return bool(_unfit(language).search(text.lower().replace("ё", "е")))
