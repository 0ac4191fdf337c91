"""What the layers pass to each other. A `Value` is stored as JSON, and never prints itself."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict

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


Rides = Annotated[bool, BeforeValidator(bool)]
"""Whether a secret waits for a storyteller's next story. The second release stored a word here."""


class Quote(Value):
    """The message that a reply answers."""

    series: bytes
    sealed: bytes | None = None
    """Its first words, under its own salt, so that they end when it does."""


class Audience(Value):
    readers: tuple[int, ...] | None = None
    """If set, only these people and the author."""
    excluded: tuple[int, ...] = ()

    @property
    def people(self) -> tuple[int, ...]:
        """Those whom it names, either way."""
        return (*(self.readers or ()), *self.excluded)


class Route(Audience):
    """Whom a secret is for, and how it gets to them with no further question."""

    place: Place | None = None
    """None if its author passes it on."""
    ride: Rides = False
    answers: Quote | None = None


class Policy(Audience):
    """Who may read a story, for how long, and what they learn of it."""

    unnamed: bool = False
    lifetime: int = 0
    """In seconds. 0 is for ever."""
    read_once: bool = False
    protected: bool | None = None
    """Whether the secret can't be copied or saved. Until the author chooses, as `read_once`."""

    @property
    def is_protected(self) -> bool:
        return self.read_once if self.protected is None else self.protected


class Writing(Value):
    """How a story is written."""

    prompt: str | None = None
    profile: str = "default"
    kind: str = "story"
    begin: str | None = None
    language: str | None = None
    """Until the author chooses, their group's."""

    def options(self) -> dict[str, Any]:
        """As the library names them."""
        return {
            "prompt": self.prompt,
            "profile": self.profile,
            "style": self.kind,
            "begin": self.begin,
            "language": self.language or "en",
        }


class Preferences(Value):
    style: Writing = Writing()
    terms: Policy = Policy()
    listed: tuple[int, ...] = ()
    """The readers that they last named."""
    locale: str | None = None
    """The language of the bot's own words. Until they choose, their Telegram app's."""


class Span(Value):
    """Characters that are formatted or linked. `style` is Telegram's name for the entity."""

    style: str
    start: int
    end: int
    url: str | None = None


class Label(Value):
    """What a secret was, beside the bytes that its story carries."""

    kind: Literal["text", "file", "location", "contact"]
    name: str | None = None
    caption: str = ""
    spans: tuple[Span, ...] = ()
    """Of a text, or of a file's caption."""
    cuts: tuple[int, ...] = ()
    """Where several messages share the story: the offsets of the line breaks that join them."""
    answers: Quote | None = None


class Doubt(Value):
    """Characters of a transcript that may be a misheard name."""

    start: int
    end: int
    alternatives: tuple[str, ...]


class Dictation(Value):
    text: str
    doubts: tuple[Doubt, ...]


class Posted(NamedTuple):
    """The message that one part of a story became."""

    part: int
    chat_id: int
    topic_id: int | None
    bot_id: int
    message_id: int | None
    """None if it can't be fetched."""
    at: float


@dataclass(frozen=True)
class StoredStory:
    """A story as its readers and its author may know it."""

    series: bytes
    author_id: int | None
    created_at: float
    shared_at: float
    """It opens only for those who had come by then."""
    for_circle: bool
    expires_at: float | None
    terms: Policy
    locked: bool
    ended: str | None
    groups: frozenset[int]
    read_by: tuple[int, ...]
    rows: tuple[Row, ...]
    posts: tuple[Posted, ...] = ()
    label: bytes | None = None
    """Sealed."""

    @property
    def has_members(self) -> bool:
        """Whether it is for certain people of the circle, whichever groups they are in."""
        return self.for_circle and self.terms.readers is not None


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
