"""The questions that the bot asks. A user's next message answers the one that is open."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bot.values import Dictation, Place, Route
from bot.values.conversation import Entry


class Question(Entry):
    """It lapses soon, so as not to take an unrelated message for its answer."""

    stored_as, seconds = "step {bot}.", 900

    @classmethod
    def load(cls, plain: bytes) -> "AnyQuestion":
        return _QUESTIONS.validate_json(plain)


class AskSecret(Question):
    awaits: Literal["secret"] = "secret"
    place: Place | None = None
    route: Route | None = None
    """If the secret is a reply, or part of a conversation."""


class AskApproval(Question):
    """Of a voice note's transcript."""

    awaits: Literal["approval"] = "approval"
    dictation: Dictation
    place: Place | None = None
    route: Route | None = None
    nonce: int
    """Ties the buttons to this transcript, so that an older one's do nothing."""
    retyping: bool = False
    message_id: int | None = None


class AskWords(Question):
    awaits: Literal["prompt", "begin"]
    series: bytes | None = None
    """None for the user's defaults."""


class AskLock(Question):
    """For a new passphrase on a story."""

    awaits: Literal["lock"] = "lock"
    series: bytes
    message_id: int | None = None
    """The question's own, which suggests one."""


class AskReaders(Question):
    awaits: Literal["readers"] = "readers"
    series: bytes | None = None
    """None for the user's defaults, or their conversation."""
    for_talk: bool = False
    picking: Literal["only", "also", "except", "nor"] = "only"
    """A new list of readers, or more of them; a new list to leave out, or more of those."""
    nonce: int
    """Ties Telegram's picker to this question."""


class AskPassphrase(Question):
    awaits: Literal["passphrase"] = "passphrase"
    text: str
    series: bytes | None = None
    """None for a story with no row."""
    then: tuple[bytes, ...] = ()
    """The stories to be read after this one."""
    passed: tuple[bytes, ...] = ()
    """As in `Reveal`."""


class AskParts(Question):
    """For the rest of a long secret, whose passphrase has opened a part."""

    awaits: Literal["parts"] = "parts"
    text: str
    passphrase: str | None


class AskTimes(Question):
    """Of a group's daily stories."""

    awaits: Literal["slots"] = "slots"
    place: Place


AnyQuestion = (
    AskSecret | AskApproval | AskWords | AskLock | AskReaders | AskPassphrase | AskParts | AskTimes
)
_QUESTIONS: TypeAdapter[AnyQuestion] = TypeAdapter(
    Annotated[AnyQuestion, Field(discriminator="awaits")], config=Entry.model_config
)


def route_of(question: Question | None) -> Route | None:
    """Where its answer would go, if that is a secret whose readers are settled."""
    return question.route if isinstance(question, AskSecret | AskApproval) else None
