"""Each failure a user can meet. A message names the cause and the next step, never user data."""

from collections.abc import Iterable
from typing import Any, ClassVar

LOOK_ALIKES = (
    "Keyboards differ in ى and ی, in е and ё, in a space and a half-space, "
    "and in the marks ، ؟ 。 and 、. Type it as its writer did."
)
_NOT_THE_KEY = {
    "no story": "No story was found in this text. Copy the whole story, and check that its "
    "writer's model is installed.",
    "changed": "No story in this text is whole. One seems changed or cut short, or written with a "
    "model that isn't installed. Ask for an exact copy.",
    "beginning": "This story seems to lack its beginning. Copy it again, from its first letter. "
    "If it does start so, it is for someone else.",
}


class StegaError(Exception):
    """An expected failure, whose message is fit to show to a user.

    `type(error)(**error.parameters)` words it again, and the parameters are JSON values.
    """

    message = "Something went wrong."
    causes: ClassVar[dict[str, str]] = {}
    """Other messages, which the parameter `cause` chooses."""

    def __init__(self, message: str | None = None, **parameters: Any) -> None:
        self.parameters = parameters | ({"message": message} if message else {})
        template = self.causes.get(parameters.get("cause", ""), self.message)
        if "part" in parameters and parameters["parts"] > 1:
            template = "Part {part} of {parts}: " + template
        super().__init__(message or template.format(**parameters))


class InvalidInput(StegaError):
    """A request that is refused before any model work."""


class EmptySecret(InvalidInput):
    message = "The secret is empty. Give at least one byte to hide."


class SecretTooLarge(InvalidInput):
    """The secret is over the stated limit."""


class TextTooLarge(InvalidInput):
    """The text to read is over the stated limit."""


class InvalidPrompt(InvalidInput):
    """The prompt is blank, too long or not text."""


class UnknownProfile(InvalidInput):
    """No profile has this name."""


class UnknownStyle(InvalidInput):
    """No style has this name."""


class UnknownLanguage(InvalidInput):
    message = "There is no such language. Use one of {codes}."


class LanguageUnavailable(InvalidInput):
    message = (
        "No model here writes {language}. Install one with `stega models download {model}`, "
        "and write with that."
    )
    causes: ClassVar = {
        "other": "No model here writes {language}. Set STEGA_MODEL to one that does, such as "
        "{model}. The reader needs the same model."
    }


class InvalidBegin(InvalidInput):
    """A story can't start with these words."""


class EmptyPassphrase(InvalidInput):
    message = "The passphrase is empty. Use several random words."


class InvalidPassphrase(InvalidInput):
    message = "The passphrase is not valid text. Check that the terminal uses UTF-8."


class InvalidSecret(InvalidInput):
    message = "The secret is neither bytes nor valid text."


class InvalidRow(InvalidInput):
    message = "That is not a row. Give the JSON that `Row.to_json` wrote, with all its fields."


class InvalidCard(InvalidInput):
    message = "This text has no card. A card is one line that starts with stega1."
    causes: ClassVar = {
        "damaged": "This card is damaged or cut short. Ask for it again, and copy the whole line.",
        "several": "This text has several cards. Give one at a time.",
        "long": "This text is far too long for a card. Give only the line that starts with stega1.",
        "unsafe": "This card's key is not safe to use. Ask its owner for a new card.",
        "encoding": "This card is saved as UTF-16. Save it as UTF-8, or paste its line.",
        "own": "This card is your own. Give it to your contact, and add theirs.",
    }


class InvalidName(InvalidInput):
    message = "A name has 1 to {limit} characters, some of them visible, and no control characters."


class InvalidIdentity(InvalidInput):
    message = "That is not an identity's key, which has 32 bytes."


class UnknownContact(InvalidInput):
    message = "No contact has that name. List your contacts, or add their card first."


class ContactConflict(InvalidInput):
    message = (
        "That name, or one that looks like it, has another key. Someone may be posing as your "
        "contact: ask them, by another route, whether their card has changed. Only then replace it."
    )
    causes: ClassVar = {
        "key": "You have this card under another name. Remove that contact first.",
        "ambiguous": "Several contacts have a name that looks like this one. List your contacts, "
        "and give the name with the # and digits shown after it.",
        "full": "There is room for {limit:,} contacts. Remove one first.",
    }


class InvalidRoom(InvalidInput):
    message = "The room's record is damaged."
    causes: ClassVar = {
        "unknown": "You are in no room of that name.",
        "name": "You are in another room whose name looks like that. Leave it, or rename this.",
        "full": "You can be in {limit} rooms. Leave one first.",
        "days": "A room keeps its keys for 1 to {limit} days.",
    }


class InvalidInvitation(InvalidInput):
    message = "This text has no invitation. Give the line that starts with stegaroom1."
    causes: ClassVar = {
        "cut": "This invitation is cut short. Copy the whole line.",
        "damaged": "This invitation is changed or cut short. Ask for an exact copy.",
        "several": "This text has several invitations. Give one at a time.",
        "long": "This text is far too long for an invitation. Give only its line.",
        "encoding": "This invitation is saved as UTF-16. Save it as UTF-8, or paste its line.",
        "unfit": "This invitation can't be used. {reason}",
        "old": "This invitation is from before the room's key was renewed. You have a newer key.",
        "rival": "Two members have renewed this room at once. One of you must renew it again, "
        "and invite everyone.",
        "stale": "This invitation doesn't follow from the key that you have. Ask for a new one.",
        "other": "This invitation is called {theirs}, but would replace your key to {ours}. If "
        "that is meant, give that name with --room.",
        "future": "This invitation is dated {day}, so your clock or its maker's is wrong.",
    }


class InvalidVoice(InvalidInput):
    message = (
        "A voice has at most {lines} lines of {chars} characters, {size:,} bytes in all, and no "
        "control characters."
    )
    causes: ClassVar = {
        "short": "A voice needs at least {fewest} messages of up to {chars} characters.",
        "long": "That is over {limit:,} characters. A voice needs only a dozen messages.",
        "language": "Its language is not one that this release knows.",
    }


class WrongClock(StegaError):
    causes: ClassVar = {
        "ahead": "The clock says {today}, long after this room was last used. Put it right, or "
        "read a new story of the room's, or confirm that date (`stega rooms confirm`).",
        "behind": "The clock says {today}, before this room's oldest key. Put it right. If it was "
        "ahead and is right now, ask for a new invitation, or renew the room.",
    }


class InvalidAddressBook(InvalidInput):
    message = "That is not a file of contacts, or it is damaged. Use the file as it was saved."
    causes: ClassVar = {
        "passphrase": "The contacts don't open with that passphrase.",
        "typing": f"The contacts don't open with that passphrase. {LOOK_ALIKES}",
        "encoding": "This export is saved as UTF-16. Save it as UTF-8.",
        "damaged": "This export is cut short or changed. Use a whole copy of it.",
        "several": "This text has several exports. Give one at a time.",
    }


class InvalidKey(StegaError):
    message = "That is not a master key. Copy all of it, or make one with `stega keygen`."


class ModelError(StegaError):
    """The language model can't be used."""


class ModelUnavailable(ModelError):
    """The model's files can't be found, fetched or stored."""


class UnsupportedModel(ModelError):
    """The exact forward pass doesn't cover this model."""


class BackendUnavailable(ModelError):
    """A back end is missing on this machine, or failed its self-test."""


class WritingFailed(StegaError):
    message = "The model couldn't write a story that holds the secret. Try another prompt."
    causes: ClassVar = {"packing": "The secret didn't read back exactly. Run `stega doctor`."}


class RevealError(StegaError):
    """A text gave no secret."""


class NoStory(RevealError):
    message = (
        "No secret was found in this text. It is an ordinary text, its beginning is missing, "
        "or this database has no open story like it. Copy the whole story and try again."
    )


class WrongKey(RevealError):
    message = "This story was written under another master key. Use its writer's key."


class WrongModel(RevealError):
    message = "This story was written with another language model. Use its writer's model."


class NewerFormat(RevealError):
    message = "This story was written by a newer release. Upgrade stega-bot to read it."


class StoryChanged(RevealError):
    message = "This story was changed after it was written. Ask for an exact copy."
    causes: ClassVar = {
        "beginning": "The beginning of this story is changed or missing. Ask for an exact copy."
    }


class StoryCutShort(RevealError):
    message = "This story is cut short. Copy it again, to its end."


class SeveralSecrets(RevealError):
    message = "This text holds the stories of several secrets. Reveal one secret at a time."


class WrongPassphrase(RevealError):
    message = (
        "This text doesn't open with that passphrase. Check the passphrase, and that the copy "
        "is exact from its first character to its last."
    )
    causes: ClassVar = _NOT_THE_KEY | {
        "typing": f"This text doesn't open with that passphrase. {LOOK_ALIKES}"
    }


class NotFromContact(RevealError):
    message = (
        "This text has no story between you and a contact. Check that you have each other's "
        "cards, and that the copy is exact from its first character to its last."
    )
    causes: ClassVar = _NOT_THE_KEY | {
        "none": "You have no contacts yet. Add the writer's card first."
    }


class NotInRoom(RevealError):
    message = (
        "This text has no story from your rooms or contacts. A room's story doesn't open if it is "
        "from before your invitation or the room's window, or if the key has been renewed since."
    )
    causes: ClassVar = _NOT_THE_KEY


class UnreadableSecret(RevealError):
    message = "This story opens, but what it holds is not a secret that stega-bot packed."


class MissingParts(RevealError):
    """A long secret came in several stories, and some are absent."""

    def __init__(self, missing: Iterable[int], parts: int) -> None:
        self.missing = tuple(sorted(missing))
        self.parts = parts
        numbers = ", ".join(map(str, self.missing))
        absent = f"part {numbers} is" if len(self.missing) == 1 else f"parts {numbers} are"
        super().__init__(
            f"This secret is in {parts} stories, and {absent} missing. "
            "Look for the rest in the chat, or ask the writer. Then give all the stories "
            "together, in any order."
        )
        self.parameters = {"missing": list(self.missing), "parts": parts}
