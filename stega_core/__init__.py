"""Hides an encrypted secret in a language model's story, and reads it back on any machine."""

from stega_core import errors
from stega_core.contacts.book import AddressBook
from stega_core.contacts.cards import Card, Identity, safety_words
from stega_core.contacts.letters import (
    Letter,
    hide_for_contact,
    open_all_from_contacts,
    open_from_contacts,
)
from stega_core.cover import cover_story
from stega_core.errors import StegaError
from stega_core.guessing import generate_passphrase, is_easily_guessed
from stega_core.hiding import Story, hide
from stega_core.keys import MasterKey
from stega_core.limits import (
    FORMAT_VERSION,
    MAX_BEGIN_CHARS,
    MAX_PROMPT_CHARS,
    MAX_SECRET_BYTES,
    MAX_TEXT_CHARS,
)
from stega_core.model import Model, load_model
from stega_core.model.loading import DEFAULT_MODEL, SMALL_MODEL
from stega_core.model.selection import BACKENDS
from stega_core.passphrase import (
    hide_with_passphrase,
    open_all_with_passphrase,
    open_with_passphrase,
    reveal_with_passphrase,
)
from stega_core.request import check_request
from stega_core.revealing import Revealed, reveal
from stega_core.rows import Row, digests, locate
from stega_core.story.languages import LANGUAGES, Language, language_named
from stega_core.story.profiles import PROFILES
from stega_core.story.styles import STYLES

__all__ = [
    "BACKENDS",
    "DEFAULT_MODEL",
    "FORMAT_VERSION",
    "LANGUAGES",
    "MAX_BEGIN_CHARS",
    "MAX_PROMPT_CHARS",
    "MAX_SECRET_BYTES",
    "MAX_TEXT_CHARS",
    "PROFILES",
    "SMALL_MODEL",
    "STYLES",
    "AddressBook",
    "Card",
    "Identity",
    "Language",
    "Letter",
    "MasterKey",
    "Model",
    "Revealed",
    "Row",
    "StegaError",
    "Story",
    "check_request",
    "cover_story",
    "digests",
    "errors",
    "generate_passphrase",
    "hide",
    "hide_for_contact",
    "hide_with_passphrase",
    "is_easily_guessed",
    "language_named",
    "load_model",
    "locate",
    "open_all_from_contacts",
    "open_all_with_passphrase",
    "open_from_contacts",
    "open_with_passphrase",
    "reveal",
    "reveal_with_passphrase",
    "safety_words",
]
