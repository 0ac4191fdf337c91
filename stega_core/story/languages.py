"""The languages that a text can be in, and the models that write them. No reader needs these.

A model is asked in English. It is the unseen lead-in, in the language, that makes it go on so.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any

from stega_core.errors import LanguageUnavailable, UnknownLanguage
from stega_core.model import Model
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf
from stega_core.story.styles import STYLES, Style, choices

_UNTRIED = "Qwen/Qwen2.5-1.5B-Instruct"
"""Its makers list the languages that no pinned model writes."""
_PASSED = ()
"""The languages whose texts read well enough not to be marked."""

_BEYOND_LATIN = "[\u0250-\u1dff\u3000-\ud7ff]"
_ENGLISH = r"\b([Tt]he|and|with|of|that|this|is|it|you|[Ss]he|they|were|had|my|I)\b"


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    native_name: str
    rough: bool
    """Whether a native reader would soon see that its texts are a machine's."""
    models: tuple[str, ...]
    """Hub names, the best first."""
    styles: Mapping[str, Style] = field(repr=False, compare=False)
    strays: re.Pattern[str] | None = field(default=None, repr=False)
    """A remark about the task, or a slip into another language. English has rules of its own."""
    space: str = field(default=" ", repr=False)
    """What goes between sentences."""

    def written_by(self, model: Model) -> bool:
        return self.suits(model.fingerprint)

    def writer(self, shelf: Shelf) -> str:
        """The name of a model for this language: an installed one, or one of the shelf's own."""
        if self == ENGLISH:
            return shelf.default
        installed = shelf.installed()
        default_last = sorted(shelf.names, key=lambda name: name == shelf.default)
        own = [name for name in default_last if self.suits(shelf.fingerprint(name))]
        names = [name for name in self.models if name in installed] + own
        if not names:
            raise self.unavailable()
        return names[0]

    def suits(self, fingerprint: str | None) -> bool:
        """A model that isn't pinned is its user's choice, and is taken to write anything."""
        return all(self.code in p.languages for p in PINS.values() if p.fingerprint == fingerprint)

    def check(self, model: Model) -> None:
        if not self.written_by(model):
            raise self.unavailable()

    def unavailable(self) -> LanguageUnavailable:
        cause = "pinned" if self.models[0] in PINS else "other"
        return LanguageUnavailable(cause=cause, language=self.name, model=self.models[0])


def _models(code: str) -> tuple[str, ...]:
    return tuple(name for name, pin in PINS.items() if code in pin.languages) or (_UNTRIED,)


def _language(code: str, words: dict[str, Any]) -> Language:
    styles = {
        name: replace(
            style,
            request=f"{style.request} Write in {words['name']}.",
            lead_ins=choices(words[name][0]),
            wind_up=words[name][1],
        )
        for name, style in STYLES.items()
    }
    script = words.get("script")
    foreign = (
        f"[^ -@\u2013\u2014\udc80-\udcff{script}]+"
        if script
        else f"{_BEYOND_LATIN}|{_ENGLISH}(?=\\W)"
    )
    return Language(
        code,
        words["name"],
        words["native_name"],
        code not in _PASSED,
        _models(code),
        styles,
        re.compile(f"{words['remarks']}|{foreign}"),
        " " * words.get("spaced", True),
    )


ENGLISH = Language("en", "English", "English", False, _models("en"), STYLES)
_WORDS = json.loads((files("stega_core.story") / "languages.json").read_bytes())
LANGUAGES = {"en": ENGLISH} | {code: _language(code, words) for code, words in _WORDS.items()}


def language_named(code: str) -> Language:
    """By its code, in any case and with any region, as in `pt-BR`."""
    if not (language := LANGUAGES.get(re.split("[-_]", str(code).strip().lower())[0])):
        raise UnknownLanguage(codes=", ".join(LANGUAGES))
    return language
