"""From a recording to its transcript, with the names that may be misheard."""

from collections.abc import Iterable, Sequence

from bot.values import Dictation, Doubt
from bot.voice import audio
from bot.voice.detector import Detector
from bot.voice.errors import NoSpeech
from bot.voice.fixes import fixes
from bot.voice.network import Network


def dictate(recording: bytes, whisper_model: str, names: Sequence[str] = ()) -> Dictation:
    """`names` may be said, the likeliest first. They are hints and fixes, and aren't trusted."""
    windows = audio.windows(audio.decode(recording))
    if not windows:
        raise NoSpeech
    from bot.voice import states, whisper  # Only now, so that bad audio is refused at once.

    recogniser = whisper.load_whisper(whisper_model)
    detector, networks = Detector.shipped(states.fingerprint(recogniser)), []
    for window in windows:
        encoded = recogniser.encode(window)
        heard = recogniser.search(encoded, len(window), names)
        if heard.is_speech:
            networks.append(states.network(recogniser, encoded, heard))
    return transcript(networks, detector, names)


def transcript(
    networks: Iterable[Network], detector: Detector, names: Sequence[str] = ()
) -> Dictation:
    text, doubts = "", []
    for network in networks:
        if not network.words:
            continue
        text += " " if text else ""
        doubts += [
            Doubt(
                start=len(text) + network.words[region[0]].start,
                end=len(text) + network.words[region[-1]].end,
                alternatives=fixes(network, region, names),
            )
            for region in detector.regions(network)
        ]
        text += network.text
    if not text:
        raise NoSpeech
    return Dictation(text=text, doubts=tuple(doubts))
