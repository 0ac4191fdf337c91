"""What the recogniser reports: n-best lists, with its certainty about each token."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Token:
    end: int  # Offset in the hypothesis's text just past this token.
    log_probability: float
    entropy: float  # Of the distribution it was drawn from, in nats.


@dataclass(frozen=True)
class Hypothesis:
    text: str = field(repr=False)
    log_probability: float  # Of all its tokens and the end mark.
    tokens: tuple[Token, ...] = field(repr=False)


@dataclass(frozen=True)
class NBest:
    """Distinct hypotheses for one window of audio, best first."""

    hypotheses: tuple[Hypothesis, ...]
    no_speech: float  # Whisper's probability that nobody speaks.

    @property
    def is_speech(self) -> bool:
        """In noise Whisper makes up words, and may be sure of them, but `no_speech` is high."""
        return self.no_speech < 0.6
