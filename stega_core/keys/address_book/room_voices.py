"""A room's own voice: messages from the chat that it hides in, which its texts then sound like."""

import re
import unicodedata

from stega_core import errors
from stega_core.keys.address_book.names import UNSHOWABLE
from stega_core.story.languages import LANGUAGES

FEWEST_LINES, MOST_LINES = 3, 16
MAX_LINE_CHARS = 200
MAX_BYTES = 1200
"""So that an invitation fits a QR code."""
MAX_COPY_CHARS = 100_000

_CLOCK = r"\d{1,2}[:：]\d\d(?::\d\d)?(?: ?[AaPp]\.? ?[Mm]\b\.?)?"
_NAME = r"[^\s:：<>]{1,24}(?: [^\s:：<>]{1,24}){0,2}"
_STAMP = re.compile(rf"[\[(]?[\d./,年月日 -]{{0,16}}{_CLOCK}[\d./, -]{{0,12}}[\])]? ?(?:[-–—] )?")
_HEADER = re.compile(rf".{{0,48}}{_CLOCK}[\])]?:?")
"""A line with only a name and a time. A short message that ends in a time is lost with them."""
_SPEAKER = re.compile(rf"<{_NAME}> |{_NAME}(?:,? [\[(][^\])]{{0,24}}{_CLOCK}[\])])?(?:: |：)")
_NOT_WORDS = re.compile(r"https?://\S+|www\.\S+|@\w+|^[\[<][^\]>]*[\]>]$|^> ?")
_QUOTED_BYTES = 28
"""About six English words, or nine Chinese characters."""


def _plain(line: str) -> str:
    shown = "".join(c for c in line if unicodedata.category(c) != "Cf" or c in "\u200c\u200d")
    return " ".join(UNSHOWABLE.sub(" ", unicodedata.normalize("NFC", shown[:2000])).split())


def messages_in(copied: str) -> list[str]:
    """As people copy them from a chat, but with no names, times, links or mentions."""
    if len(copied) > MAX_COPY_CHARS:
        raise errors.InvalidVoice(cause="long", limit=MAX_COPY_CHARS)
    lines = [line for line in map(_plain, copied.splitlines()) if line]
    lines = [line[stamp.end() :] if (stamp := _STAMP.match(line)) else line for line in lines]
    lines = [line for line in lines if _SPEAKER.match(line) or not _HEADER.fullmatch(line)]
    speakers = [_SPEAKER.match(line) for line in lines]
    if 2 * sum(map(bool, speakers)) > len(lines):  # Or else the colons are the messages' own.
        lines = [line[found.end() :] for line, found in zip(lines, speakers, strict=True) if found]
    cleaned = (" ".join(_NOT_WORDS.sub(" ", line).split()) for line in lines)
    return list(dict.fromkeys(line for line in cleaned if any(map(str.isalpha, line))))


def chosen(messages: list[str]) -> tuple[str, ...]:
    """The latest that fit."""
    voice, room = list[str](), MAX_BYTES
    for line in reversed(messages):
        size = len(line.encode())
        if len(line) <= MAX_LINE_CHARS and size <= room and len(voice) < MOST_LINES:
            voice.insert(0, line)
            room -= size
    if len(voice) < FEWEST_LINES:
        raise errors.InvalidVoice(cause="short", fewest=FEWEST_LINES, chars=MAX_LINE_CHARS)
    return tuple(voice)


def check(voice: tuple[str, ...], language: str) -> None:
    """Whoever made an invitation may not have used this code."""
    if language not in LANGUAGES:
        raise errors.InvalidVoice(cause="language")
    unfit = any(not 0 < len(line) <= MAX_LINE_CHARS or UNSHOWABLE.search(line) for line in voice)
    if unfit or len(voice) > MOST_LINES or len("".join(voice).encode()) > MAX_BYTES:
        raise errors.InvalidVoice(lines=MOST_LINES, chars=MAX_LINE_CHARS, size=MAX_BYTES)


def quotes(voice: tuple[str, ...], text: str) -> bool:
    """Whether a text repeats a stretch of the voice, which the chat's members might recognise."""

    def letters(words: str) -> bytes:
        return "".join(filter(str.isalnum, words.lower())).encode()

    written = letters(text)
    for line in map(letters, voice):
        width = min(len(line), _QUOTED_BYTES)  # A very short line is anyone's, such as "ok".
        stretches = (line[at : at + width] for at in range(len(line) - width + 1))
        if 2 * width >= _QUOTED_BYTES and any(stretch in written for stretch in stretches):
            return True
    return False
