"""From a recording to its transcript, with the names that may be misheard."""

from collections.abc import Iterable, Sequence

from bot.values import Dictation, Doubt
from bot.voice import audio
from bot.voice.detector import Detector
from bot.voice.errors import NoSpeech
from bot.voice.hypothesis import NBest
from bot.voice.network import Network

_ALTERNATIVES = 3


def dictate(recording: bytes, whisper_model: str, names: Sequence[str] = ()) -> Dictation:
    """`names` are hints of how to spell what may be said, likeliest first. They aren't trusted."""
    windows = audio.windows(audio.decode(recording))
    if not windows:
        raise NoSpeech
    from bot.voice.whisper import load_whisper  # Only now, so that bad audio is refused at once.

    whisper = load_whisper(whisper_model)
    return transcript((whisper.recognise(window, names) for window in windows), Detector.shipped())


def transcript(heard: Iterable[NBest], detector: Detector) -> Dictation:
    text, doubts = "", []
    for network in (Network(nbest) for nbest in heard if nbest.is_speech):
        if not network.words:
            continue
        text += " " if text else ""
        doubts += [
            Doubt(
                start=len(text) + network.words[region[0]].start,
                end=len(text) + network.words[region[-1]].end,
                alternatives=tuple(network.alternatives(region)[:_ALTERNATIVES]),
            )
            for region in detector.regions(network)
        ]
        text += network.text
    if not text:
        raise NoSpeech
    return Dictation(text=text, doubts=tuple(doubts))
