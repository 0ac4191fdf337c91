"""What the layers pass to each other. A `Value` is stored as JSON, and never prints itself."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from stega_core import Row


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
    protected: bool | None = None
    """Whether the secret can't be copied or saved. Until the author chooses, as `read_once`."""

    @property
    def is_protected(self) -> bool:
        return self.read_once if self.protected is None else self.protected


class Style(Value):
    """How a story is written."""

    prompt: str | None = None
    profile: str = "default"
    kind: str = "story"
    begin: str | None = None

    def options(self) -> dict[str, Any]:
        """As the library names them."""
        return {
            "prompt": self.prompt,
            "profile": self.profile,
            "style": self.kind,
            "begin": self.begin,
        }

    def within(self, version: int) -> "Style":
        """Without what format 1 can't write."""
        return self if version > 1 else Style(prompt=self.prompt, profile=self.profile)


class Preferences(Value):
    style: Style = Style()
    terms: Terms = Terms()


class Doubt(Value):
    """Characters of a transcript that may be a misheard name."""

    start: int
    end: int
    alternatives: tuple[str, ...]


class Dictation(Value):
    text: str
    doubts: tuple[Doubt, ...]


@dataclass(frozen=True)
class StoredStory:
    """A story as its readers and its author may know it."""

    series: bytes
    author_id: int | None
    created_at: float
    expires_at: float | None
    terms: Terms
    locked: bool
    ended: str | None
    groups: frozenset[int]
    read_by: tuple[int, ...]
    rows: tuple[Row, ...]


class Standing(NamedTuple):
    place: int
    """In the queue, from 1."""
    progress: float | None
    """None until its work begins."""


class BotAccount(NamedTuple):
    username: str
    sees_all_group_messages: bool
    public: dict[str, str]
    """What anyone can see of it, by where."""
