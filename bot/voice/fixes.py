"""What to offer for a marked region: known names that sound like it, then other hearings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import jellyfish

from bot.voice.hints import plain_names
from bot.voice.network import Network
from bot.voice.words import words_of

_FIXES = 3
_KNOWN = 2
_LONGEST = 3  # The most words that a name is taken to have been heard as.
_ALIKE = 0.7
_LIKELY = 0.1  # The least posterior of a hearing that a name is compared with.
_NO_NAMES = frozenset(
    [
        "a",
        "an",
        "and",
        "at",
        "for",
        "in",
        "is",
        "it",
        "my",
        "of",
        "on",
        "our",
        "the",
        "to",
        "we",
        "with",
    ]
)
_POSSESSIVE = re.compile("['’]s$")
_metaphone = cache(jellyfish.metaphone)


def fixes(network: Network, region: range, names: Sequence[str] = ()) -> tuple[str, ...]:
    """Each is a text for the whole region, the likeliest first."""
    heard = network.paths[0].spelling(region)
    ranked = sorted(_sound_alikes(network, region, names), key=lambda found: -found[0])
    known = [fix for fix in dict.fromkeys(fix for _, fix in ranked) if fix != heard]
    return tuple(dict.fromkeys(known[:_KNOWN] + network.alternatives(region)))[:_FIXES]


def _sound_alikes(
    network: Network, region: range, names: Sequence[str]
) -> Iterator[tuple[float, str]]:
    """A name, or a word of it, replaces only the words that it is most like in a likely hearing."""
    spans = [
        region[start : start + size]
        for size in range(1, _LONGEST + 1)
        for start in range(len(region) - size + 1)
    ]
    hearings = dict.fromkeys(
        (_letters(_POSSESSIVE.sub("", path.spelling(span))), span)
        for span in spans
        for path in network.paths
        if path is network.paths[0] or network.arcs(span)[path.key(span)] >= _LIKELY
    )
    for name in dict.fromkeys(_parts(names)):
        letters = _letters(name)
        # Of equals the widest, since a hearing that joins two words leaves a slot empty.
        likeness, span = max(
            ((_likeness(letters, heard), span) for heard, span in hearings),
            key=lambda match: (match[0], len(match[1])),
        )
        adds_words = " " in name and network.paths[0].key(span) in map(_letters, name.split())
        if likeness >= _ALIKE and not adds_words:
            yield likeness, _replaced(network, region, span, name)


def _parts(names: Sequence[str]) -> Iterator[str]:
    for name in plain_names(names):
        for part in (name, *name.split()):
            if part.lower() not in _NO_NAMES:
                yield part[0].upper() + part[1:]


def _letters(text: str) -> str:
    return "".join(word.key for word in words_of(text))


def _likeness(name: str, heard: str) -> float:
    """From 0 to 1. Metaphone drops vowels, so the spelling counts as much as the consonants do."""
    ours, theirs = _metaphone(name), _metaphone(heard)
    sound = 1 - jellyfish.levenshtein_distance(ours, theirs) / max(len(ours), len(theirs), 1)
    return (sound + jellyfish.jaro_similarity(name, heard)) / 2


def _replaced(network: Network, region: range, span: range, name: str) -> str:
    text, words = network.text, network.words
    start, end = words[span[0]].start, words[span[-1]].end
    end = start + len(_POSSESSIVE.sub("", text[start:end])) if not _POSSESSIVE.search(name) else end
    return text[words[region[0]].start : start] + name + text[end : words[region[-1]].end]
