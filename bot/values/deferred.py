"""What was begun in a group or put off, until a link or a button takes it up."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bot.values import Label, Place, Route
from bot.values.conversation import Entry


class Deferred(Entry):
    stored_as = "errand {key}."

    @classmethod
    def load(cls, plain: bytes) -> "Deferred":
        return _DEFERRED.validate_json(plain)


class HideInGroup(Deferred):
    kind: Literal["hide"] = "hide"
    origin: Place


class RevealInGroup(Deferred):
    kind: Literal["reveal"] = "reveal"
    origin: Place
    text: str = ""


class UnopenedText(Deferred):
    """No story was found in it, but it may have a passphrase."""

    kind: Literal["passphrase"] = "passphrase"
    text: str


class HeldSecret(Deferred):
    """It is hidden once its author agrees."""

    kind: Literal["lapsed", "held"] = "held"
    secret: bytes
    label: Label | None = None
    origin: Place | None = None
    route: Route | None = None
    message_ids: tuple[int, ...] = ()
    """The author's own, which stay until they have decided."""


class OwedWarning(Deferred):
    """Of a command that was seen in a group."""

    kind: Literal["exposed"] = "exposed"
    origin: Place
    command: str = "hide"
    deleted: bool
    album: bool
    secret: bytes
    label: Label | None = None
    changes: tuple[str, ...] = ()


FromGroup = HideInGroup | RevealInGroup | OwedWarning
_DEFERRED: TypeAdapter[Deferred] = TypeAdapter(
    Annotated[FromGroup | UnopenedText | HeldSecret, Field(discriminator="kind")],
    config=Entry.model_config,
)
