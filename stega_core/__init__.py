"""Hides an encrypted secret in a language model's story, and reads it back on any machine."""

from stega_core import errors
from stega_core.copies.matching import digests, locate
from stega_core.cover import cover_story
from stega_core.errors import StegaError
from stega_core.hiding import (
    Story,
    check_request,
    hide,
    hide_for,
    hide_for_contact,
    hide_with_passphrase,
)
from stega_core.keys import KeyHolder, Recipient
from stega_core.keys.address_book import AddressBook
from stega_core.keys.address_book.cards import Card, Identity, safety_words
from stega_core.keys.address_book.room import Room
from stega_core.keys.contact import ContactHolder, ContactRecipient
from stega_core.keys.master import MasterKey, RowHolder, RowRecipient
from stega_core.keys.passphrase import Passphrase, generate_passphrase, is_easily_guessed
from stega_core.keys.room import RoomHolder, RoomRecipient
from stega_core.limits import MAX_BEGIN_CHARS, MAX_PROMPT_CHARS, MAX_SECRET_BYTES, MAX_TEXT_CHARS
from stega_core.model import Model, load_model
from stega_core.model.pins import DEFAULT_MODEL, SMALL_MODEL
from stega_core.model.selection import BACKENDS
from stega_core.revealing import (
    Letter,
    Revealed,
    open_from_contacts,
    open_with_passphrase,
    reveal,
    reveal_with,
    reveal_with_passphrase,
)
from stega_core.story.languages import LANGUAGES, Language, language_named
from stega_core.story.options import Options
from stega_core.story.profiles import PROFILES
from stega_core.story.row import Row
from stega_core.story.styles import STYLES

__all__ = [
    "BACKENDS",
    "DEFAULT_MODEL",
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
    "ContactHolder",
    "ContactRecipient",
    "Identity",
    "KeyHolder",
    "Language",
    "Letter",
    "MasterKey",
    "Model",
    "Options",
    "Passphrase",
    "Recipient",
    "Revealed",
    "Room",
    "RoomHolder",
    "RoomRecipient",
    "Row",
    "RowHolder",
    "RowRecipient",
    "StegaError",
    "Story",
    "check_request",
    "cover_story",
    "digests",
    "errors",
    "generate_passphrase",
    "hide",
    "hide_for",
    "hide_for_contact",
    "hide_with_passphrase",
    "is_easily_guessed",
    "language_named",
    "load_model",
    "locate",
    "open_from_contacts",
    "open_with_passphrase",
    "reveal",
    "reveal_with",
    "reveal_with_passphrase",
    "safety_words",
]
