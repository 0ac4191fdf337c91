"""Dictation, with misheard names found before they are hidden. It needs the `voice` extra."""

from importlib.util import find_spec

from bot.voice.errors import VoiceUnavailable


def require() -> None:
    if not all(map(find_spec, ("anyascii", "av", "jellyfish"))):
        raise VoiceUnavailable
