"""What Telegram's servers and apps do to text on its way through them."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

MAX_TEXT = 4096
MAX_CAPTION = 1024
MAX_QUOTE = 1024

_DELETED = re.compile("[\r\u2028-\u202e\u030a\u0333\u033f]")
_SPACED = re.compile("[\x00-\x09\x0b-\x1f]")
_LINKS = re.compile(
    r"(?P<url>https?://\S+|(?<![\w@/.])[A-Za-z0-9-]+(?:\.[A-Za-z]{2,})+\b(?:/\S*)?)"
    r"|(?P<bot_command>(?<![\w/<>])/[A-Za-z0-9_]{1,64}(?:@[A-Za-z0-9_]{3,32})?(?![\w/<>]))"
    r"|(?P<mention>(?<!\w)@[A-Za-z0-9_]{3,32}\b)"
    r"|(?P<hashtag>(?<!\w)#\w+)"
)
_REWRITES = {"--": "—", "<<": "«", ">>": "»"}
_EMOTICONS = {":)": "🙂", ":-)": "🙂", ":(": "😞", ";)": "😉", ":D": "😀", "<3": "❤"}
_MARKERS = {
    "```": "pre",
    "`": "code",
    "**": "bold",
    "__": "italic",
    "~~": "strikethrough",
    "||": "spoiler",
}
_PAIRED = re.compile(f"({'|'.join(map(re.escape, _MARKERS))})(.+?)\\1", re.DOTALL)


@dataclass(frozen=True)
class Entity:
    """A formatted stretch of text. Positions count code points; only the wire counts UTF-16."""

    type: str
    start: int
    end: int
    url: str | None = None


@dataclass(frozen=True)
class Formatted:
    text: str = ""
    entities: tuple[Entity, ...] = ()


def utf16_offsets(text: str) -> list[int]:
    """The UTF-16 offset of each position in the text, its end included."""
    return list(accumulate((2 if char > "\uffff" else 1 for char in text), initial=0))


def as_stored(sent: Formatted) -> Formatted:
    """The text as the server keeps it: cleaned, trimmed, and with its links marked."""
    spaced = _SPACED.sub(" ", _DELETED.sub("", sent.text))
    text = spaced.strip(" \n")
    trimmed = len(spaced) - len(spaced.lstrip(" \n"))

    def moved(position: int) -> int:
        kept = position - len(_DELETED.findall(sent.text, 0, position))
        return min(max(kept - trimmed, 0), len(text))

    entities = [replace(e, start=moved(e.start), end=moved(e.end)) for e in sent.entities]
    code = [e for e in entities if e.type in ("code", "pre")]
    for link in _LINKS.finditer(text):
        if not any(e.start < link.end() and link.start() < e.end for e in code):
            entities.append(Entity(str(link.lastgroup), *link.span()))
    kept = [e for e in dict.fromkeys(entities) if e.start < e.end]
    return Formatted(text, tuple(sorted(kept, key=lambda e: (e.start, -e.end))))


def as_typed(text: str) -> Formatted:
    """What an app sends when a person types or pastes the text."""
    result, entities, position = "", [], 0
    for pair in _PAIRED.finditer(text):
        result += _rewritten(text[position : pair.start()])
        start = len(result)
        result += pair[2] if "`" in pair[1] else _rewritten(pair[2])
        entities.append(Entity(_MARKERS[pair[1]], start, len(result)))
        position = pair.end()
    return Formatted(result + _rewritten(text[position:]), tuple(entities))


def _rewritten(text: str) -> str:
    for typed, shown in _REWRITES.items():
        text = text.replace(typed, shown)
    return re.sub(r"\S+", lambda word: _EMOTICONS.get(word[0], word[0]), text)


def split(text: str) -> list[str]:
    """Cut a long text into messages as an app does: at a line break or space where it can."""
    pieces = []
    while len(text) > MAX_TEXT:
        breaks = (text.rfind(gap, MAX_TEXT // 2, MAX_TEXT) + 1 for gap in ("\n", " "))
        cut = next(filter(None, breaks), MAX_TEXT)
        pieces.append(text[:cut])
        text = text[cut:]
    return [*pieces, text]
