"""What Whisper's decoder holds just before and just after each word of a transcript.

These states carry both the sound and the words so far, so they can show a name that was written
as ordinary words.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from bot.voice.hypothesis import NBest
from bot.voice.network import Network
from bot.voice.whisper import Whisper
from bot.voice.words import Word, words_of


def fingerprint(whisper: Whisper) -> str:
    """Tells checkpoints apart, wherever they were loaded from and in either precision."""
    samples = [weights.detach().flatten()[:64] for weights in whisper.model.parameters()]
    weights = torch.cat([sample.bfloat16() for sample in samples]).float()
    return f"{zlib.crc32(weights.numpy().tobytes()):08x}"


def word_tokens(
    whisper: Whisper, text: str, words: Sequence[Word]
) -> tuple[list[int], list[range]]:
    """The prompt and the text's tokens, and the places among them that spell each word."""
    room = whisper.model.config.max_target_positions - len(whisper.prompt)
    coded = whisper.tokenizer.backend_tokenizer.encode(f" {text}", add_special_tokens=False)
    ids = whisper.prompt + coded.ids[:room]

    def place(character: int) -> int:
        return min(len(whisper.prompt) + int(coded.char_to_token(character + 1)), len(ids) - 1)

    return ids, [range(place(word.start), place(word.end - 1) + 1) for word in words]


@torch.inference_mode()
def network(whisper: Whisper, encoded: Any, heard: NBest) -> Network:
    """The transcript is read again without hints, so a word that only a hint chose is in doubt."""
    best = heard.hypotheses[0]
    ids, places = word_tokens(whisper, best.text, words_of(best.text))
    layers = whisper.model.model.decoder(
        input_ids=torch.tensor([ids]),
        encoder_hidden_states=encoded[0],
        output_hidden_states=True,
        use_cache=False,
    ).hidden_states
    start = len(whisper.prompt)
    scores, entropies = whisper.chances(whisper.model.proj_out(layers[-1][0, start - 1 : -1]))
    own = scores[range(len(scores)), ids[start:]].tolist()
    unhinted = replace(best, tokens=whisper.spell(ids[start:], own, entropies)[1])
    states = torch.cat([layers[len(layers) // 2][0], layers[-1][0]], dim=1).float()
    before, after = [place[0] - 1 for place in places], [place[-1] for place in places]
    return Network(
        replace(heard, hypotheses=(unhinted, *heard.hypotheses[1:])),
        torch.cat([states[before], states[after]], dim=1).numpy(),
    )
