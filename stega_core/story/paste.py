"""Undoes what copying does to a story. Each rule changes only what the alphabet can't spell."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ′´`‹›", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | {">": " "}
)
_INVISIBLE = ("Cf", "Mn")


def fold(text: str) -> str:
    """The text as one line with single spaces, as the story was coded."""
    text = text.translate(_LOOK_ALIKES)
    invisible = {ord(c): None for c in set(text) if unicodedata.category(c) in _INVISIBLE}
    # A lone surrogate is no character, and the tokenizer refuses it.
    text = text.translate(invisible).encode(errors="replace").decode()
    line = " ".join(unicodedata.normalize("NFKC", text).split())
    line = line.replace("- ", "-")  # A line was wrapped at a hyphen.
    line = re.sub(r"(?<=[.!?])(?=[A-Za-z])", " ", line)  # A paragraph break was lost.
    if line.startswith(('"', "'")):  # No story starts with one.
        line = line.strip("\"' ")
    return line
