"""What a request asks for, and what came of it."""

from typing import Any, Literal, Self

from bot.values import Dictation, Label, Place, Policy, Posted, Rides, Route, Value, Writing
from stega_core import StegaError


class _Asked(Value):
    topic: int | None = None
    """Of the private chat, where it was asked for."""
    disguised: bool = False
    """Whether the bot that was asked is. A worker doesn't know."""


class Hide(_Asked):
    kind: Literal["hide"] = "hide"
    secret: bytes
    label: Label | None = None
    style: Writing = Writing()
    terms: Policy = Policy()
    passphrase: str | None = None
    place: Place | None = None
    """Where to post the story without being asked again."""
    ride: Rides = False
    routed: bool = False
    """Whether its author is spared the story and its buttons, unless it can't go to that place."""
    series: bytes | None = None
    """Of the story that this one replaces."""
    remarks: tuple[str, ...] = ()
    """Codes for what its author is told with the story."""


class Reveal(_Asked):
    kind: Literal["reveal"] = "reveal"
    text: str
    series: bytes | None = None
    """None for a passphrase story, which has no row."""
    others: tuple[bytes, ...] = ()
    """Stories that start alike, any of which a damaged copy may be."""
    then: tuple[bytes, ...] = ()
    """The stories after it in the text, which are read in their turn."""
    passed: tuple[bytes, ...] = ()
    """While all of the inbox is being read: the stories that were tried, this one among them."""
    passphrase: str | None = None
    origin: Place | None = None
    """The group where it was asked for."""


class Dictate(_Asked):
    kind: Literal["dictate"] = "dictate"
    audio: bytes
    names: tuple[str, ...] = ()
    """That it may mention, the likeliest first."""
    place: Place | None = None
    route: Route | None = None


class Post(_Asked):
    kind: Literal["post"] = "post"
    series: bytes
    texts: tuple[str, ...]
    place: Place


class Exposed(_Asked):
    """A command that was typed in a group, whose sender is owed a warning."""

    kind: Literal["exposed"] = "exposed"
    secret: bytes
    """Empty if it can't be hidden."""
    label: Label | None = None
    changes: tuple[str, ...] = ()
    command: str = "hide"
    origin: Place
    message_id: int
    more_ids: tuple[int, ...] = ()
    album: bool = False


class Tell(_Asked):
    """A story that a storyteller is asked for. It is a decoy, unless a secret waits for it."""

    kind: Literal["story"] = "story"
    prompt: str | None = None
    language: str = "en"
    locale: str | None = None
    """Of the asker's app."""
    place: Place | None = None
    """None for the asker's private chat."""
    reply_to: int | None = None
    due_at: float
    carries: bytes | None = None
    """The series of that secret."""


class Fetch(_Asked):
    """Only the bot that posted a story can fetch it, so the reader's bot asks that one."""

    kind: Literal["fetch"] = "fetch"
    posts: tuple[Posted, ...]
    through: tuple[int, ...]
    """The people in whose private chats a copy may appear for a moment, the best first."""


class Notice(_Asked):
    """What someone is told without having asked."""

    kind: Literal["notice"] = "notice"
    event: Literal[
        "carried",
        "in_doubt",
        "moved",
        "stranded",
        "expired",
        "deleted",
        "kicked",
        "applied",
        "approved",
    ]
    series: bytes = b""
    title: str = ""
    name: str = ""
    """Of the group that a secret moved to, the bot that was kicked, or an applicant's entry."""
    message_id: int = 0
    """From which on an approved applicant's chat is cleared."""


Work = Hide | Reveal | Dictate | Post | Exposed | Tell | Fetch | Notice


class Failure(Value):
    """An error as a code, which is its class's name, and its parameters."""

    code: str
    parameters: dict[str, Any] = {}  # noqa: RUF012

    @classmethod
    def of(cls, error: StegaError) -> Self:
        return cls(code=type(error).__name__, parameters=error.parameters)


class Outcome(Value):
    """What the model's work came to."""

    series: bytes = b""
    stories: tuple[str, ...] = ()
    secret: bytes = b""
    label: Label | None = None
    mended: bool = False
    starts_again: bool = False
    """The secret that was to ride can't go on, for lack of the model of its earlier parts."""
    size: int = 0
    """Of a secret that will ride, once packed."""
    dictation: Dictation | None = None
    failure: Failure | None = None
