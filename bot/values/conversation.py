"""What the bot remembers of a conversation, and for how long."""

from typing import ClassVar, Literal

from bot.values import Dictation, Label, Place, Route, Style, Value


class Entry(Value):
    stored_as: ClassVar[str] = "{key}"
    seconds: ClassVar[int] = 3600


class Text(Entry):
    text: str


class Step(Entry):
    """What the user's next message is for. It lapses soon, so as not to take an unrelated one."""

    stored_as, seconds = "step {bot}.", 900
    awaits: Literal[
        "secret", "prompt", "begin", "lock", "readers", "passphrase", "parts", "approval", "slots"
    ]
    series: bytes | None = None
    """The story that it concerns. For a style or readers, None means the user's defaults."""
    place: Place | None = None
    route: Route | None = None
    """Of the secret that it awaits, if that is a reply or part of a conversation."""
    picking: Literal["only", "also", "except", "nor"] = "only"
    """A new list of readers, or more of them; a new list to leave out, or more of those."""
    for_talk: bool = False
    """Whether the readers that it awaits are a conversation's."""
    then: tuple[bytes, ...] = ()
    """The stories to be read after the one that it concerns."""
    text: str = ""
    passphrase: str | None = None
    dictation: Dictation | None = None
    retyping: bool = False
    message_id: int | None = None
    """A message that goes with the step, such as a transcript."""
    nonce: int = 0
    """Ties a picker or a button to this step, so that an older one does nothing."""


class Talk(Entry):
    """A conversation. It is kept long after it lapses, to catch the next message."""

    stored_as, seconds = "talk {bot}.", 90 * 86400
    route: Route
    until: float | None = None
    """None while it is being set up."""


class Answer(Entry):
    """The way back to the author of a secret, by the id of a message that showed it."""

    stored_as, seconds = "answer {bot} {key}.", 2 * 86400
    route: Route | None
    """None if the author is unnamed."""


class Handoff(Entry):
    """Something begun in a group or put off, which a deep link or a button takes up."""

    stored_as = "errand {key}."
    kind: Literal["hide", "reveal", "exposed", "passphrase", "lapsed", "changed"]
    origin: Place | None = None
    text: str = ""
    secret: bytes = b""
    label: Label | None = None
    route: Route | None = None
    deleted: bool = False
    album: bool = False
    command: str = "hide"
    changes: tuple[str, ...] = ()
    """Codes for how the secret may differ from what was typed."""
    message_ids: tuple[int, ...] = ()
    """The user's own, which stay until they have decided."""


class Panel(Entry):
    """The buttons that are on show under a story."""

    stored_as, seconds = "draft {key}", 7 * 86400
    message_ids: tuple[int, ...]
    """The story's own. There are none if it went by a route."""
    places: tuple[Place, ...]
    panel_id: int | None = None


class StoryTexts(Entry):
    """What posting a story takes. Beside its salt it is as good as the secret, so it goes soon."""

    stored_as = "copy {key}"
    texts: tuple[str, ...]


class StorySecret(Entry):
    """What writing another story takes."""

    stored_as = "source {key}"
    secret: bytes
    label: Label | None = None
    style: Style
    passphrase: str | None


class StoryParts(Entry):
    """Those of a long secret that a reader has sent so far."""

    stored_as = "parts {key}"
    text: str
    numbers: frozenset[int]
