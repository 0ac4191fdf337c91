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
        """In noise Whisper makes up a word or two, or more that it is unsure of."""
        best = self.hypotheses[0]
        sure = len(best.tokens) > 3 and best.log_probability / len(best.tokens) > -0.7
        return self.no_speech < 0.5 or sure
