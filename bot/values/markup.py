"""Formatting as the marks that people type, for where a text can't be shown formatted."""

from bot.values import Label, Span

_MARKS = {
    "bold": "**",
    "italic": "__",
    "underline": "_",
    "strikethrough": "~~",
    "spoiler": "||",
    "code": "`",
    "pre": "```",
}


def _marks(span: Span) -> tuple[str, str]:
    if span.url:
        return "[", f"]({span.url})"
    if mark := _MARKS.get(span.style):
        return mark, mark
    return "“", "”"  # A quotation.


def as_plain(secret: bytes, label: Label | None) -> bytes:
    """A formatted text becomes `~~Thursday~~ Friday at [this place](https://example.org)`."""
    if label is None or label.kind != "text":
        return secret
    characters = list(secret.decode())
    for span in sorted(label.spans, key=lambda span: span.end - span.start):  # The innermost first.
        before, after = _marks(span)
        characters[span.start] = before + characters[span.start]
        characters[span.end - 1] += after
    return "".join(characters).encode()
