"""How a caller wants a text written, checked before any model work."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from stega_core import errors
from stega_core.limits import MAX_BEGIN_CHARS, clean_prompt
from stega_core.story import folding
from stega_core.story.alphabet import SCRIPTS, Position, State
from stega_core.story.languages import Language, language_named
from stega_core.story.phrases import LETTER_RUN
from stega_core.story.profiles import Profile, profile_named
from stega_core.story.styles import STYLES

MAX_BEGIN_SENTENCES = 4
_REWRITTEN = re.compile(r"--|<<|>>|<3|[:;]-?[()DP]|[\x1b\\│┃]|&#?\w+;")


@dataclass(frozen=True)
class Options:
    prompt: str | None = field(default=None, repr=False)
    """What the text is about."""
    style: str | None = None
    """By default a story if it has a row, and a message if a person is to post it."""
    begin: str | None = field(default=None, repr=False)
    """The user's own first words."""
    language: str = "en"
    profile: str = "default"

    def __post_init__(self) -> None:
        if self.style is not None and self.style not in STYLES:
            raise errors.UnknownStyle(f"There is no such style. Use one of {', '.join(STYLES)}.")
        _ = self.spoken, self.settings, self.topic, self.opening  # Each raises if it is wrong.

    @cached_property
    def spoken(self) -> Language:
        return language_named(self.language)

    @cached_property
    def settings(self) -> Profile:
        return profile_named(self.profile)

    @cached_property
    def topic(self) -> str | None:
        return None if self.prompt is None else clean_prompt(self.prompt)

    @property
    def typed(self) -> str:
        """The first words, as the story shows them."""
        return " ".join((self.begin or "").split())

    @cached_property
    def opening(self) -> str:
        """The first words, as a reader's fold leaves them."""
        return "" if self.begin is None else _coded(self.typed)


def _coded(typed: str) -> str:
    if len(typed) > MAX_BEGIN_CHARS or len(folding.fold(typed)) > MAX_BEGIN_CHARS:
        raise errors.InvalidBegin(f"The first words are over {MAX_BEGIN_CHARS} characters.")
    cleaned = folding.clean(typed)
    if not (letters := LETTER_RUN.search(cleaned)):
        raise errors.InvalidBegin("The first words have no letters. Give some words, or none.")
    start = letters.start() - cleaned[: letters.start()].endswith(('"', "("))
    coded = folding.straighten(cleaned[start:])
    state: State | None = State()
    sentences = 0
    for end, char in enumerate(coded, 1):
        outline = SCRIPTS.outline(char)
        state = SCRIPTS.advance(state, outline) if state and outline else None
        word, following = coded[:end].split(" ")[-1], coded[end : end + 1]
        sentences += SCRIPTS.ends_sentence(state, word) and following not in tuple(".!?")
    if (
        not state
        or state.position is Position.JOINT
        or _REWRITTEN.search(typed)
        or not typed[:start].isprintable()
    ):
        raise errors.InvalidBegin(
            "The first words have something that a chat may rewrite, or that no story can hold. "
            "Use words, digits and ordinary punctuation, with no @, emoticons or doubled hyphens."
        )
    if sentences + (not SCRIPTS.ends_sentence(state, word)) > MAX_BEGIN_SENTENCES:
        raise errors.InvalidBegin(f"The first words are over {MAX_BEGIN_SENTENCES} sentences.")
    return coded
