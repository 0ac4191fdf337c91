"""The languages that a text can be in, and the models that write them."""

import re
from dataclasses import dataclass

from stega_core.errors import LanguageUnavailable, UnknownLanguage
from stega_core.model import Model
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf

_UNTRIED = "Qwen/Qwen2.5-1.5B-Instruct"
"""Its makers list the languages that no pinned model writes."""


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    native_name: str
    rough: bool
    """Whether a native reader would soon see that its texts are a machine's."""
    models: tuple[str, ...]
    """Hub names, the best first."""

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


LANGUAGES = {
    code: Language(code, name, native_name, rough=code != "en", models=_models(code))
    for code, name, native_name in (
        ("en", "English", "English"),
        ("es", "Spanish", "Español"),
        ("de", "German", "Deutsch"),
        ("fr", "French", "Français"),
        ("pt", "Portuguese", "Português"),
        ("zh", "Chinese", "中文"),
        ("ja", "Japanese", "日本語"),
        ("ru", "Russian", "Русский"),
        ("fa", "Persian", "فارسی"),
    )
}
ENGLISH = LANGUAGES["en"]


def language_named(code: str) -> Language:
    """By its code, in any case and with any region, as in `pt-BR`."""
    if not (language := LANGUAGES.get(re.split("[-_]", str(code).strip().lower())[0])):
        raise UnknownLanguage(codes=", ".join(LANGUAGES))
    return language
