"""Hides an encrypted secret in a language model's story, and reads it back on any machine."""

from stega_core import errors
from stega_core.errors import StegaError
from stega_core.hiding import Story, hide
from stega_core.keys import MasterKey
from stega_core.limits import (
    FORMAT_VERSION,
    MAX_PROMPT_CHARS,
    MAX_SECRET_BYTES,
    MAX_TEXT_CHARS,
    check_request,
)
from stega_core.model import Model, load_model
from stega_core.model.loading import DEFAULT_MODEL, SMALL_MODEL
from stega_core.model.selection import BACKENDS
from stega_core.passphrase import hide_with_passphrase, reveal_with_passphrase
from stega_core.revealing import Revealed, reveal
from stega_core.rows import Row, digests, locate
from stega_core.story.profiles import PROFILES

__all__ = [
    "BACKENDS",
    "DEFAULT_MODEL",
    "FORMAT_VERSION",
    "MAX_PROMPT_CHARS",
    "MAX_SECRET_BYTES",
    "MAX_TEXT_CHARS",
    "PROFILES",
    "SMALL_MODEL",
    "MasterKey",
    "Model",
    "Revealed",
    "Row",
    "StegaError",
    "Story",
    "check_request",
    "digests",
    "errors",
    "hide",
    "hide_with_passphrase",
    "load_model",
    "locate",
    "reveal",
    "reveal_with_passphrase",
]
