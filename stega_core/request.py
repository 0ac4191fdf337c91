"""What a caller asks to have written, checked before any model work."""

import re
from dataclasses import dataclass, field

from stega_core import errors
from stega_core.limits import FORMAT_VERSION, MAX_BEGIN_CHARS, clean_prompt, secret_bytes
from stega_core.story.alphabet import Place, State
from stega_core.story.format import Format
from stega_core.story.languages import ENGLISH, Language, language_named
from stega_core.story.phrases import LETTER_RUN
from stega_core.story.profiles import OTHER_LANGUAGES, Profile, profile_named
from stega_core.story.styles import STYLES, Style
from stega_core.versions import FORMATS

_REWRITTEN = re.compile(r"--|<<|>>|<3|[:;]-?[()DP]|[\x1b\\│┃]|&#?\w+;")


@dataclass(frozen=True, repr=False)
class Begin:
    """The user's own first words."""

    typed: str = ""
    """As the story shows them."""
    coded: str = ""
    """As a reader's fold leaves them."""


@dataclass(frozen=True)
class Request:
    secret: bytes = field(repr=False)
    topic: str | None = field(repr=False)
    profile: Profile
    style: Style
    begin: Begin
    form: Format
    language: Language

    def begin_of(self, part: int) -> Begin:
        """Several stories with the same first words would stand out, so only the first has them."""
        return Begin() if part else self.begin


def check_request(
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    style: str = "story",
    begin: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
) -> None:
    """Raises what `hide` would for these arguments, with no model to check the language against."""
    request_for(secret, prompt, profile, style, begin, version, language)


def request_for(
    secret: bytes | str,
    prompt: str | None,
    profile: str,
    style: str,
    begin: str | None,
    version: int,
    language: str = "en",
) -> Request:
    data, settings = secret_bytes(secret), profile_named(profile)
    if type(version) is not int or version not in FORMATS:
        raise errors.UnknownVersion(
            f"There is no such format. Use {' or '.join(map(str, FORMATS))}."
        )
    form = FORMATS[version]
    if style not in STYLES:
        raise errors.UnknownStyle(f"There is no such style. Use one of {', '.join(STYLES)}.")
    if style not in form.manner.styles:
        raise errors.UnknownStyle(
            f"Format {version} writes only stories. Use format {FORMAT_VERSION}."
        )
    spoken = language_named(language)
    if spoken != ENGLISH and version < OTHER_LANGUAGES.since:
        raise errors.UnknownLanguage(cause="format")
    if spoken != ENGLISH and profile == "default":
        settings = OTHER_LANGUAGES
    if version < settings.since:
        raise errors.UnknownProfile(f"That profile needs format {settings.since}.")
    topic = None if prompt is None else clean_prompt(prompt)
    opening = Begin() if begin is None else _begin(form, begin)
    return Request(data, topic, settings, spoken.styles[style], opening, form, spoken)


def _begin(form: Format, text: str) -> Begin:
    if not form.manner.takes_begin:
        raise errors.InvalidBegin(
            f"Format {form.version} can't start with your own words. Use format {FORMAT_VERSION}."
        )
    typed = " ".join(text.split())
    if len(typed) > MAX_BEGIN_CHARS or len(form.fold(typed)) > MAX_BEGIN_CHARS:
        raise errors.InvalidBegin(f"The first words are over {MAX_BEGIN_CHARS} characters.")
    cleaned = form.clean(typed)
    if not (letters := LETTER_RUN.search(cleaned)):
        raise errors.InvalidBegin("The first words have no letters. Give some words, or none.")
    start = letters.start() - cleaned[: letters.start()].endswith(('"', "("))
    coded, alphabet = form.straighten(cleaned[start:]), form.rules.alphabet
    state: State | None = State()
    sentences = 0
    for end, char in enumerate(coded, 1):
        outline = alphabet.outline(char)
        state = alphabet.advance(state, outline) if state and outline else None
        word, following = coded[:end].split(" ")[-1], coded[end : end + 1]
        sentences += alphabet.ends_sentence(state, word) and following not in tuple(".!?")
    if (
        not state
        or state.place is Place.JOINT
        or _REWRITTEN.search(typed)
        or not typed[:start].isprintable()
    ):
        raise errors.InvalidBegin(
            "The first words have something that a chat may rewrite, or that no story can hold. "
            "Use words, digits and ordinary punctuation, with no @, emoticons or doubled hyphens."
        )
    if sentences + (not alphabet.ends_sentence(state, word)) > form.opening_sentences:
        raise errors.InvalidBegin(f"The first words are over {form.opening_sentences} sentences.")
    return Begin(typed, coded)
