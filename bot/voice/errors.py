"""What can go wrong with a voice note, in the speaker's terms."""

from stega_core.errors import StegaError

MAX_SECONDS = 60
MAX_AUDIO_BYTES = 20 * 2**20  # The most that Telegram lets a bot download.


class VoiceError(StegaError):
    """A voice note could not be transcribed."""

    explanation = "The voice note could not be transcribed."

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message or self.explanation)


class VoiceUnavailable(VoiceError):
    explanation = "Dictation needs the `voice` extra, which isn't installed here: type the secret."


class BrokenAudio(VoiceError):
    explanation = "That audio is damaged, or isn't OGG, MP3, M4A or WAV. Record it again."


class NoSpeech(VoiceError):
    explanation = "No speech was heard. Record it again, closer to the microphone."


class NoteTooLong(VoiceError):
    explanation = f"A voice note can be at most {MAX_SECONDS} seconds long. Record a shorter one."
