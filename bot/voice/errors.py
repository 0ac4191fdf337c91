"""What can go wrong with a voice note, in the speaker's terms."""

from stega_core.errors import InvalidInput

MAX_SECONDS = 60
MAX_AUDIO_BYTES = 20 * 2**20
MAX_VOICE_NOTE_BYTES = 3 * 2**20  # A minute at 320 kbit/s is less.


class VoiceError(InvalidInput):
    message = "The voice note could not be transcribed."


class VoiceUnavailable(VoiceError):
    message = "Dictation needs the `voice` extra, which isn't installed here: type the secret."


class SpeechModelUnavailable(VoiceError):
    message = (
        "The speech model can't be loaded. STEGA_WHISPER_MODEL must be an English-only "
        "Whisper, and its first use needs the network."
    )


class BrokenAudio(VoiceError):
    message = "That audio is damaged, or isn't OGG, MP3, M4A or WAV. Record it again."


class NoSpeech(VoiceError):
    message = "No speech was heard. Record it again, closer to the microphone."


class NoteTooLong(VoiceError):
    message = f"A voice note can be at most {MAX_SECONDS} seconds long. Record a shorter one."
