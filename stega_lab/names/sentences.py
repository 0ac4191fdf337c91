"""Sentences to speak: requests and secrets whose name slots are filled with fresh names."""

import calendar
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from textblob.en import lexicon

from stega_lab.names import names, synthesis
from stega_lab.names.clips import Clip
from stega_lab.names.names import SPLITS, split_of

_ORDER = ("train", "dev", "train", "test")  # Interleaved, so that any prefix is a corpus.
_SLOT = re.compile(r"\[(\w+) : ([^\]]*)\]")
_NAME_SLOTS = {
    **dict.fromkeys(["person", "artist", "artist_name", "audiobook_author"], "{person}"),
    **dict.fromkeys(["place_name", "city", "state", "country", "geographic_poi"], "{place}"),
}
# Titles and brands are neither clearly names nor clearly not, so their sentences aren't spoken.
_UNCLEAR_SLOT = re.compile(
    r"\[((object|movie|entity|location|restaurant|business|song|radio|game|audiobook|podcast"
    r"|playlist|app|transport)_name|playlist|album|track|service|poi|transport_agency|news_topic"
    r"|email_address|party_size_description|time_zone|cuisine) :"
)
_NEWER_THAN_LEXICON = {"email", "emails", "playlist", "podcast", "tweet", "inbox", "i", "pm"}
_FILLERS = {
    "day": list(calendar.day_name),
    "month": list(calendar.month_name)[1:],
    "hour": ["six", "seven", "nine", "ten", "eleven", "noon", "half past four", "two o'clock"],
    "colour": ["blue", "green", "red", "yellow", "black", "purple", "silver", "crimson"],
    "room": ["attic", "cellar", "kitchen", "garage", "shed", "pantry", "study", "hall"],
    "thing": [
        *("suitcase", "teapot", "ledger", "lantern", "satchel"),
        *("vase", "toolbox", "urn", "kettle", "briefcase"),
    ],
}
_DIGITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@dataclass(frozen=True)
class Templates:
    """One split's sentences, with `{person}` and `{place}` where names go."""

    named: list[str]
    nameless: list[str]
    secrets: list[str]


def synthetic_clips(data: Path, count: int) -> list[Clip]:
    templates = read_templates(data)
    clips = []
    for index in range(count):
        rng = random.Random(index)
        split = _ORDER[index % len(_ORDER)]
        voices = synthesis.VOICES[split]
        voice = rng.choices(list(voices), list(voices.values()))[0]
        reference = compose(templates[split], split, rng)
        clips.append(Clip(f"{index:05}", split, voice, reference))
    return clips


def read_templates(data: Path) -> dict[str, Templates]:
    result = {split: Templates([], [], []) for split in SPLITS}
    for marked in dict.fromkeys(_requests(data)):
        template = _SLOT.sub(lambda slot: _NAME_SLOTS.get(slot[1], slot[2]), marked)
        template = re.sub(r"(\{place\})(,? \{place\})+", r"\1", template)
        if _speakable(marked, template):
            own = result[_split_of_request(marked)]
            (own.named if "{" in template else own.nameless).append(template)
    for line in resources.files(__package__).joinpath("secrets.txt").read_text().splitlines():
        result[split_of(line)].secrets.append(line)
    return result


def domain_text(data: Path) -> list[str]:
    """Return the training split's requests as written, for learning embeddings."""
    own = (marked for marked in _requests(data) if _split_of_request(marked) == "train")
    return [_SLOT.sub(r"\2", marked) for marked in own]


def compose(templates: Templates, split: str, rng: random.Random) -> str:
    """Return a sentence with its names in square brackets."""

    def fill(slot: re.Match[str]) -> str:
        if slot[1] == "digits":
            return " ".join(rng.choices(_DIGITS, k=4))
        if slot[1] in _FILLERS:
            return rng.choice(_FILLERS[slot[1]])
        return f"[{names.draw(slot[1], split, rng)}]" + (slot[2] or "")

    kinds = [templates.named, templates.nameless, templates.secrets]
    # One clip in five has two sentences, since a note is often more than one.
    chosen = [rng.choice(k) for k in rng.choices(kinds, [4, 3, 3], k=rng.choice([1, 1, 1, 1, 2]))]
    text = " ".join(line[0].upper() + line[1:].rstrip(".?! ") + "." for line in chosen)
    return re.sub(r"\{(\w+)\}('s)?", fill, text).replace("]'s", "'s]")


def _requests(data: Path) -> Iterator[str]:
    for name in ("slurp.tsv", "snips.tsv"):
        for line in (data / "text" / name).read_text(encoding="utf-8").splitlines():
            yield line.partition("\t")[2]


def _split_of_request(marked: str) -> str:
    """Requests that differ only in what fills their slots share a split."""
    return split_of(" ".join(re.findall("[a-z]+", _SLOT.sub(" ", marked).lower())))


def _speakable(marked: str, template: str) -> bool:
    """Whether the request is short, and has no name that its marks leave out."""
    rest = re.sub(r"\{\w+\}", " ", template)
    words = re.findall("[a-z]+", re.sub(r"'\w+", "", rest.lower()))
    return (
        3 <= len(words) <= 16
        and rest.isascii()
        and not re.search(r"[\[\]{}]| [A-Z][a-z]", rest)
        and not _UNCLEAR_SLOT.search(marked)
        and all(word in lexicon or word in _NEWER_THAN_LEXICON for word in words)
    )
