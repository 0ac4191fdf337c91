"""Pools of common and rare names, each word of which belongs to one split only."""

import importlib
import random
import re
import unicodedata
import zlib
from functools import cache

SPLITS = ("train", "dev", "test")
COMMON_SHARE = 0.4  # Names that Whisper mostly gets right, so that a capital alone proves nothing.

_RARE_PEOPLE = "en_IE en_IN en_KE en_NZ en_PK de_DE es_ES fr_FR it_IT nl_NL sv_SE tr_TR yo_NG"
_RARE_PLACES = "en_GB en_IE en_IN en_BD da_DK de_DE fi_FI id_ID it_IT nl_NL pl_PL pt_PT ro_RO"
_SOURCES = {  # Faker's provider and lists, and the locales of common and of rare names.
    "first": ("person", ["first_names"], "en_US", _RARE_PEOPLE),
    "last": ("person", ["last_names"], "en_US", _RARE_PEOPLE),
    "place": ("address", ["cities", "counties", "states"], "en_US", _RARE_PLACES),
}


def split_of(key: str) -> str:
    """Assign a name or a sentence to a split, 50:25:25, by its spelling alone."""
    return ("train", "train", "dev", "test")[zlib.crc32(key.lower().encode()) % 4]


def draw(kind: str, split: str, rng: random.Random) -> str:
    """Return the name of a `person` or a `place`."""
    common = rng.random() < COMMON_SHARE
    shapes = [["first"], ["first"], ["last"], ["first", "last"]]
    parts = ["place"] if kind == "place" else rng.choice(shapes)
    return " ".join(rng.choice(rng.choice(_pools(part, common, split))) for part in parts)


@cache
def _pools(part: str, common: bool, split: str) -> list[list[str]]:
    provider, lists, common_locales, rare_locales = _SOURCES[part]
    if common and part == "place":
        lists = [*lists, "countries"]
    pools = []
    for locale in (common_locales if common else rare_locales).split():
        source = importlib.import_module(f"faker.providers.{provider}.{locale}").Provider
        entries = (entry for name in lists for entry in getattr(source, name, ()))
        names = {_unaccented(entry) for entry in entries if isinstance(entry, str)}
        words = (name for name in sorted(names) if re.fullmatch("[A-Z][a-z]{2,11}", name))
        pools.append([word for word in words if split_of(word) == split])
    return [pool for pool in pools if pool]


def _unaccented(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
