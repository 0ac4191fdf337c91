"""Beam search over Whisper, giving real n-best lists.

The beams form a tree that is decoded as one sequence: each step appends one token per beam, and a
mask lets it see only its ancestors. So the beams share one encoding of the audio and one set of
cross-attention keys, and no cache is ever copied or reordered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor

from bot.voice.audio import RATE, Samples
from bot.voice.checkpoint import checkpoint_folder
from bot.voice.errors import SpeechModelUnavailable
from bot.voice.hints import hint_tokens
from bot.voice.hypothesis import Hypothesis, NBest, Token

BEAMS = 8
TOKENS_PER_SECOND = 8  # Twice brisk speech. Only a beam that repeats itself gets this far.
_UNHEARD = -100  # Stands for the log probability of a banned token, which is not finite.


@dataclass(frozen=True)
class _Beam:
    ids: tuple[int, ...] = ()
    log_probabilities: tuple[float, ...] = ()
    entropies: tuple[float, ...] = ()
    total: float = 0.0

    @property
    def rank(self) -> float:
        return self.total / len(self.ids)


class Whisper:
    """An English-only Whisper checkpoint, from a folder, or a hub NAME or NAME@REVISION."""

    def __init__(self, source: str) -> None:
        folder = checkpoint_folder(source)
        # bfloat16 is faster only where the CPU has instructions for it.
        self._dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        self.model = AutoModelForSpeechSeq2Seq.from_pretrained(folder, dtype=self._dtype)
        processor: Any = AutoProcessor.from_pretrained(folder)  # type: ignore[no-untyped-call]
        self._extractor = processor.feature_extractor
        self.tokenizer = processor.tokenizer
        config = self.model.generation_config
        if config.is_multilingual:
            raise ValueError("not an English-only model")
        self.prompt = [config.decoder_start_token_id, config.no_timestamps_token_id]
        self._earlier_text = self.tokenizer.convert_tokens_to_ids("<|startofprev|>")
        self._no_speech = config.no_timestamps_token_id - 1
        self.end = config.eos_token_id
        self.banned = torch.zeros(self.model.config.vocab_size)
        self.banned[config.suppress_tokens] = -torch.inf
        self.banned[self.end + 1 :] = -torch.inf
        self._banned_first = config.begin_suppress_tokens

    @torch.inference_mode()
    def encode(self, window: Samples) -> Any:
        spectrum = self._extractor(window, sampling_rate=RATE, return_tensors="pt").input_features
        return self.model.model.encoder(spectrum.to(self._dtype))

    @torch.inference_mode()
    def search(self, encoded: Any, samples: int, names: Sequence[str] = ()) -> NBest:
        """Decode an encoded window that had so many samples, with `names` as hints."""
        hints = hint_tokens(names, self._tokens)
        prompt = [self._earlier_text, *hints, *self.prompt] if hints else self.prompt
        # Whether anyone speaks is read from a start mark that sees no hint, in a branch of its own.
        probe = self.prompt[:1] if hints else []
        sees = torch.ones(len(probe + prompt), len(probe + prompt), dtype=torch.bool).tril()
        sees[len(probe) :, : len(probe)] = False
        opening = self.model(
            encoder_outputs=encoded,
            decoder_input_ids=torch.tensor([probe + prompt]),
            decoder_position_ids=torch.tensor([[*range(len(probe)), *range(len(prompt))]]),
            decoder_attention_mask=sees[None, None],
            use_cache=True,
        )
        no_speech = float(opening.logits[0, 0].float().softmax(-1)[self._no_speech])
        logits = opening.logits[0, -1:].float()
        logits[:, self._banned_first] = -torch.inf

        live: list[_Beam] = [_Beam()]
        ended: list[_Beam] = []
        sees = sees[-1:]
        for step in range(16 + TOKENS_PER_SECOND * samples // RATE):
            live, parents, finished = self._extend(live, logits)
            ended = sorted(ended + finished, key=lambda beam: -beam.rank)[:BEAMS]
            if len(ended) == BEAMS and live[0].rank <= ended[-1].rank:
                break
            sees = torch.cat([sees[parents], torch.eye(BEAMS, dtype=torch.bool)], dim=1)
            logits = self.model(
                encoder_outputs=encoded,
                decoder_input_ids=torch.tensor([[beam.ids[-1] for beam in live]]),
                decoder_position_ids=torch.full((1, BEAMS), len(prompt) + step),
                decoder_attention_mask=sees[None, None],
                cache=opening.cache,
            ).logits[0]
        return NBest(tuple(self._hypothesis(beam) for beam in ended or live), no_speech)

    def _tokens(self, text: str) -> list[int]:
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def chances(self, logits: torch.Tensor) -> tuple[torch.Tensor, list[float]]:
        """Each row's log probabilities, and its entropy."""
        scores = (logits.float() + self.banned).log_softmax(-1)
        return scores, (-(scores.exp() * scores.clamp(min=_UNHEARD)).sum(-1)).tolist()

    def _extend(
        self, live: list[_Beam], logits: torch.Tensor
    ) -> tuple[list[_Beam], list[int], list[_Beam]]:
        """Return the best continuations, the beam each came from, and the beams that end here."""
        scores, entropies = self.chances(logits)
        totals = scores + torch.tensor([beam.total for beam in live])[:, None]
        best = totals.flatten().topk(2 * BEAMS)  # At most BEAMS of these are end marks.
        continued, parents, finished = [], [], []
        for total, index in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            parent, token = divmod(index, scores.shape[1])
            old = live[parent]
            beam = _Beam(
                (*old.ids, token),
                (*old.log_probabilities, total - old.total),
                (*old.entropies, entropies[parent]),
                total,
            )
            if token == self.end:
                finished.append(beam)
                continue
            continued.append(beam)
            parents.append(parent)
            if len(continued) == BEAMS:
                break
        return continued, parents, finished

    def _hypothesis(self, beam: _Beam) -> Hypothesis:
        ids = [token for token in beam.ids if token != self.end]
        text, tokens = self.spell(ids, beam.log_probabilities, beam.entropies)
        return Hypothesis(text, round(beam.total, 4), tokens)

    def spell(
        self, ids: list[int], log_probabilities: Sequence[float], entropies: Sequence[float]
    ) -> tuple[str, tuple[Token, ...]]:
        # A token may end inside a character, so offsets come from decoding each prefix.
        prefixes = self.tokenizer.backend_tokenizer.decode_batch(
            [ids[: count + 1] for count in range(len(ids))]
        )
        tokens = tuple(
            Token(len(prefix.lstrip()), round(max(score, _UNHEARD), 4), round(entropy, 4))
            for prefix, score, entropy in zip(prefixes, log_probabilities, entropies, strict=False)
        )
        return prefixes[-1].strip(), tokens


def load_whisper(source: str) -> Whisper:
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return Whisper(source)
    except (OSError, ValueError, AttributeError):
        raise SpeechModelUnavailable from None
