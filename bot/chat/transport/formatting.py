"""A text's formatting, to and from Telegram's entities, and signs that an app changed the text."""

import re
from collections.abc import Iterable, Iterator

from telegram import Message, MessageEntity

from bot.values import Span

_MARKED = ("bold", "italic", "strikethrough", "spoiler", "code", "pre")
"""Apps make these from marks such as ** and `, which they take out."""
_KEPT = (*_MARKED, "underline", "blockquote", "expandable_blockquote", "text_link", "text_mention")

_QUOTED = re.compile(r"«(?=\S)[^«»]*(?<=\S)»|«\s[^«»]*\s»")
_REWRITTEN = re.compile(r"[«»]|— ?[!-~]|[A-Za-z0-9] ?—")
"""Apps make these from <<, >> and --. A dash between words of another script is the writer's."""
_INSIDE_A_WORD = re.compile("[A-Za-z0-9]{2}")


def spans_in(message: Message, shift: int) -> Iterator[Span]:
    """Counted in characters, from `shift`. Telegram counts in UTF-16."""
    encoded = (message.text or message.caption or "").encode("utf-16-le")

    def position(offset: int) -> int:
        return shift + len(encoded[: 2 * offset].decode("utf-16-le", "ignore"))

    for entity in message.entities or message.caption_entities:
        if entity.type in _KEPT:
            url = f"tg://user?id={entity.user.id}" if entity.user else entity.url
            start, end = position(entity.offset), position(entity.offset + entity.length)
            yield Span(style="text_link" if url else entity.type, start=start, end=end, url=url)


def within(spans: Iterable[Span], start: int, end: int) -> tuple[Span, ...]:
    """As they fall in that slice of their text."""
    cut = (
        span.model_copy(
            update={"start": max(span.start, start) - start, "end": min(span.end, end) - start}
        )
        for span in spans
    )
    return tuple(span for span in cut if span.start < span.end)


def entities(text: str, spans: Iterable[Span]) -> list[MessageEntity]:
    found = [MessageEntity(s.style, s.start, s.end - s.start, url=s.url) for s in spans]
    return list(MessageEntity.adjust_message_entities_to_utf_16(text, found))


def covered(text: str, spans: Iterable[Span]) -> list[MessageEntity]:
    """With one spoiler over the whole text."""
    others = (span for span in spans if span.style != "spoiler")
    return entities(text, [Span(style="spoiler", start=0, end=len(text)), *others]) if text else []


def lost_marks(text: str, spans: Iterable[Span]) -> bool:
    """Formatting that begins or ends inside a word was probably part of a password."""
    edges = (at for span in spans if span.style in _MARKED for at in (span.start, span.end))
    return any(at and _INSIDE_A_WORD.fullmatch(text[at - 1 : at + 1]) for at in edges)


def looks_rewritten(text: str, spans: Iterable[Span]) -> bool:
    """Apps leave code alone."""
    for span in spans:
        if span.style in ("code", "pre"):
            text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    return bool(_REWRITTEN.search(_QUOTED.sub(lambda quote: f" {quote[0][1:-1]} ", text)))
