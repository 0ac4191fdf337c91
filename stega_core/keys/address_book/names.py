"""What a name may be, and which look alike, by the skeletons and data of Unicode's UTS #39."""

import re
import unicodedata
from functools import cache

from stega_core.errors import InvalidName
from stega_core.story import characters

UNSEEN = (
    "00AD 034F 061C 0640 115F-1160 17B4-17B5 180B-180F 200B-200F 202A-202E 2060-206F 2800 3164 "
    "FE00-FE0F FEFF FFA0 FFF0-FFF8 1BCA0-1BCA3 1D173-1D17A E0000-E0FFF"
)
"""Unicode's default ignorable characters, the Arabic tatweel and the blank of Braille."""

UNSHOWABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Characters that would steer a terminal, or turn the text around them."""

_UNSEEN = re.compile(f"[{characters.pattern(UNSEEN)}]")
_TOLD_APART = "\u0131\u05df\u067e"
"""Unicode's data would merge Turkish's two i's, Hebrew's final nun and vav, and peh and theh."""
_ASIAN = range(0x0900, 0x1200)
"""Here it merges letters of one alphabet, such as Thai's, which their readers tell apart."""


def clean_name(name: str, limit: int, room_for_label: int = 0) -> str:
    name = unicodedata.normalize("NFC", " ".join(name[: 16 * limit].split()))
    if not 0 < len(name) <= limit + room_for_label or UNSHOWABLE.search(name):
        raise InvalidName(limit=limit)
    return name


@cache
def look_alikes() -> dict[str, str]:
    """What each character passes for. ASCII stays as it is, so Marnie is not Mamie."""
    from confusable_homoglyphs.confusables import confusables_data

    similar = {
        text.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for text, others in confusables_data.items()
    }
    table = {}
    for char, others in similar.items():
        if len(char) != 1 or char.isascii() or char in _TOLD_APART:
            continue
        # The data has each pair both ways, so a prototype is the one that most others point to.
        usual = min([char, *others], key=lambda text: (-len(similar[text]), -len(text), text))
        if usual != char and (usual.isascii() or ord(char) not in _ASIAN):
            table[char] = "I" if usual == "l" and char.isupper() else usual
    return table


def skeletons(name: str) -> set[str]:
    """Two names look alike if they share one. It is empty for a name that shows nothing.

    There are two, because Cyrillic's capital ve passes for B, and its small one is no b.
    """
    visible = unicodedata.normalize("NFD", _UNSEEN.sub("", name))
    found = _plain(_caseless(visible)), _caseless(_plain(visible))
    return {" ".join(text.split()) for text in found} - {""}


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold().lower())


def _plain(text: str) -> str:
    if text.isascii():
        return text
    table = look_alikes()
    return unicodedata.normalize("NFKD", "".join(table.get(char, char) for char in text))
