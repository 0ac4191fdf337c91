"""What the bot remembers of a conversation, and for how long."""

from typing import ClassVar

from bot.values import Label, Place, Route, Value, Writing


class Entry(Value):
    stored_as: ClassVar[str] = "{key}"
    seconds: ClassVar[int] = 3600

    @classmethod
    def load(cls, plain: bytes) -> "Entry":
        return cls.model_validate_json(plain)


class Text(Entry):
    text: str


class Talk(Entry):
    """A conversation. It is kept long after it lapses, to catch the next message."""

    stored_as, seconds = "talk {bot}.", 90 * 86400
    route: Route
    until: float | None = None
    """None while it is being set up."""


class Answer(Entry):
    """Where a reply to a secret goes, by the id of a message that showed it."""

    stored_as, seconds = "answer {bot} {key}.", 2 * 86400
    route: Route | None
    """Its first reader is the secret's author. None if they are unnamed."""


class ShownMessage(Entry):
    """A message that the bot will change or replace: a waiting secret's receipt, or a notice."""

    stored_as, seconds = "shown {bot} {key}.", 2 * 86400
    message_id: int


class Applicant(Entry):
    """Someone who has opened one of the user's invitations."""

    stored_as, seconds = "applicant {key}", 86400
    link: str
    """The invitation's name."""
    user_id: int
    name: str
    username: str | None
    locale: str | None
    bot_id: int
    """The one that they wrote to, which can answer them."""
    message_id: int
    """With which they opened the link."""
    declined: bool = False

    @property
    def key(self) -> str:
        return f"{self.link}-{self.user_id}."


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
    style: Writing
    passphrase: str | None


class StoryParts(Entry):
    """Those of a long secret that a reader has sent so far."""

    stored_as = "parts {key}"
    text: str
    numbers: frozenset[int]
