"""The forms that a text can take. Each has a voice in every language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    name: str
    summary: str


STYLES = {
    style.name: style
    for style in (
        Style("story", "a short story"),
        Style("message", "a message to friends"),
        Style("review", "a customer's review"),
        Style("diary", "a diary entry"),
    )
}
