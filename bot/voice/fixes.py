"""What to offer for a marked region: known names that sound like it, then other hearings."""

import re
from collections.abc import Iterator, Sequence

import jellyfish

from bot.voice.hints import plain_names
from bot.voice.network import Network
from bot.voice.words import words_of

_FIXES = 3
_KNOWN = 2
_LONGEST = 3  # The most words that a name is taken to have been heard as.
_ALIKE = 0.7
_POSSESSIVE = re.compile("['’]s$")


def fixes(network: Network, region: range, names: Sequence[str] = ()) -> tuple[str, ...]:
    """Each is a text for the whole region, the likeliest first."""
    heard = network.paths[0].spelling(region)
    ranked = sorted(_sound_alikes(network, region, names), key=lambda found: -found[0])
    known = [fix for fix in dict.fromkeys(fix for _, fix in ranked) if fix != heard]
    return tuple(dict.fromkeys(known[:_KNOWN] + network.alternatives(region)))[:_FIXES]


def _sound_alikes(
    network: Network, region: range, names: Sequence[str]
) -> Iterator[tuple[float, str]]:
    """A name, or one word of it, replaces only the words that it is most like in any hearing."""
    spans = [
        region[start : start + size]
        for size in range(1, _LONGEST + 1)
        for start in range(len(region) - size + 1)
    ]
    hearings = dict.fromkeys(
        (_letters(_POSSESSIVE.sub("", path.spelling(span))), span)
        for span in spans
        for path in network.paths
    )
    parts = (part for name in plain_names(names) for part in (name, *name.split()))
    for name in dict.fromkeys(parts):
        letters = _letters(name)
        likeness, span = max(
            ((_likeness(letters, heard), span) for heard, span in hearings), key=lambda m: m[0]
        )
        if likeness >= _ALIKE:
            yield likeness, _replaced(network, region, span, name)


def _letters(text: str) -> str:
    return "".join(word.key for word in words_of(text))


def _likeness(name: str, heard: str) -> float:
    """From 0 to 1. Metaphone drops vowels, so the spelling counts as much as the consonants do."""
    ours, theirs = jellyfish.metaphone(name), jellyfish.metaphone(heard)
    sound = 1 - jellyfish.levenshtein_distance(ours, theirs) / max(len(ours), len(theirs), 1)
    return (sound + jellyfish.jaro_similarity(name, heard)) / 2


def _replaced(network: Network, region: range, span: range, name: str) -> str:
    text, words = network.text, network.words
    start, end = words[span[0]].start, words[span[-1]].end
    end = start + len(_POSSESSIVE.sub("", text[start:end])) if not _POSSESSIVE.search(name) else end
    return text[words[region[0]].start : start] + name + text[end : words[region[-1]].end]
