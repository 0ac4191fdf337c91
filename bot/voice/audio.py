"""Turns a recording in memory into the windows of samples that Whisper hears."""

import io

import av
import numpy as np
from numpy.typing import NDArray

from bot.voice.errors import MAX_AUDIO_BYTES, MAX_SECONDS, BrokenAudio, NoteTooLong

Samples = NDArray[np.float32]

RATE = 16_000
WINDOW = 30 * RATE
FRAME = RATE // 50
# Encoders pad, and Telegram rounds down: a note that it shows as 1:00 must be accepted.
MAX_SAMPLES = (MAX_SECONDS + 1) * RATE
# FFmpeg also reads playlists, which would let a note name files and addresses to open.
_ONLY_RECORDINGS = {"format_whitelist": "ogg,mp3,mov,wav", "protocol_whitelist": "none"}


def decode(audio: bytes) -> Samples:
    """Return 16 kHz mono samples, giving up as soon as they pass the limit."""
    if len(audio) > MAX_AUDIO_BYTES:
        raise NoteTooLong(f"A recording can be at most {MAX_AUDIO_BYTES // 2**20} MiB.")
    resampler = av.AudioResampler("flt", "mono", RATE)
    frames: list[av.AudioFrame] = []
    length = 0.0
    try:
        with av.open(io.BytesIO(audio), "r", options=_ONLY_RECORDINGS) as container:
            if not container.streams.audio:
                raise BrokenAudio
            for frame in container.decode(audio=0):
                length += frame.samples * RATE / frame.sample_rate
                if length > MAX_SAMPLES:
                    raise NoteTooLong
                frames += resampler.resample(frame)
            frames += resampler.resample(None)
    except (av.FFmpegError, ValueError, OSError):
        raise BrokenAudio from None
    if not frames:
        raise BrokenAudio
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)
    if not np.isfinite(samples).all():
        raise BrokenAudio
    return samples


def windows(samples: Samples) -> list[Samples]:
    """Cut at pauses into pieces that fit Whisper's 30 seconds, leaving out silent ones."""
    pieces = []
    while len(samples) > WINDOW:
        pause = 15  # frames
        power = np.convolve(_power(samples[WINDOW // 2 : WINDOW]), np.ones(pause), "valid")
        cut = WINDOW // 2 + (int(power.argmin()) + pause // 2) * FRAME
        pieces.append(samples[:cut])
        samples = samples[cut:]
    # Whisper invents words for silence, so it is never shown less than 0.1 s above -60 dBFS.
    return [piece for piece in [*pieces, samples] if (_power(piece) > 1e-6).sum() >= 5]


def _power(samples: Samples) -> Samples:
    whole = samples[: len(samples) // FRAME * FRAME]
    return np.asarray(whole.reshape(-1, FRAME).var(axis=1), dtype=np.float32)
