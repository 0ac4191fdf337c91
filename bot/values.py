"""Values that are stored sealed, as JSON. None of them can be printed by accident."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(
        frozen=True, ser_json_bytes="base64", val_json_bytes="base64", hide_input_in_errors=True
    )

    def __repr__(self) -> str:
        return type(self).__name__

    __str__ = __repr__

    def dump(self) -> bytes:
        return self.model_dump_json().encode()


class Place(Value):
    """A group, or one of its topics."""

    chat_id: int
    topic_id: int | None = None
    title: str = ""


class Terms(Value):
    """Who may read a story, and for how long."""

    readers: tuple[int, ...] | None = None
    """If set, only these people and the author."""
    lifetime: int = 0
    """In seconds. 0 is for ever."""
    read_once: bool = False


class Style(Value):
    prompt: str | None = None
    profile: str = "default"


class Preferences(Value):
    style: Style = Style()
    terms: Terms = Terms()


class Hide(Value):
    kind: Literal["hide"] = "hide"
    secret: bytes
    style: Style = Style()
    terms: Terms = Terms()
    passphrase: str | None = None
    place: Place | None = None
    """Where to post the story without being asked again."""
    series: bytes | None = None
    """Of the story that this one replaces."""
    remark: str = ""


class Reveal(Value):
    kind: Literal["reveal"] = "reveal"
    text: str
    series: bytes | None = None
    """None for a passphrase story, which has no row."""
    passphrase: str | None = None
    origin: Place | None = None
    """The group where it was asked for."""


class Dictate(Value):
    kind: Literal["dictate"] = "dictate"
    audio: bytes
    place: Place | None = None


class Post(Value):
    kind: Literal["post"] = "post"
    series: bytes
    texts: tuple[str, ...]
    place: Place


class Exposed(Value):
    """A secret that was typed in a group, whose sender is owed a warning."""

    kind: Literal["exposed"] = "exposed"
    secret: bytes
    """Empty if it can't be hidden."""
    origin: Place
    message_id: int


Work = Hide | Reveal | Dictate | Post | Exposed


class Doubt(Value):
    """Characters of a transcript that may be a misheard name."""

    start: int
    end: int
    alternatives: tuple[str, ...]


class Dictation(Value):
    text: str
    doubts: tuple[Doubt, ...]


class Outcome(Value):
    """What the model's work came to."""

    series: bytes = b""
    stories: tuple[str, ...] = ()
    secret: bytes = b""
    dictation: Dictation | None = None
    error: str = ""
    remedy: Literal["", "passphrase", "parts"] = ""
    """What the user can send to get past the error."""
