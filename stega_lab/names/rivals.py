"""Other evidence of a misheard name, tried beside Whisper's states and not shipped."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from faker.providers.person.en_US import Provider
from transformers import AutoModelForMaskedLM, AutoModelForTokenClassification, AutoTokenizer

from bot.voice.network import Network
from bot.voice.states import word_tokens
from bot.voice.whisper import Whisper
from bot.voice.words import Word
from stega_lab.names.scoring import Numbers

_PERSON_OR_PLACE = [1, 2, 5, 6]


def doubtful(network: Network) -> list[int]:
    """The slots that are worth a pass of their own."""
    return [
        index
        for index in range(len(network.words))
        if network.capitalised(index)
        or network.confidence(index) < (0.95 if network.opens_sentence(index) else 0.8)
    ][:12]


def _first_token(offsets: Sequence[Sequence[int]], word: Word) -> int:
    return next((i for i, (a, b) in enumerate(offsets) if a < word.end and b > word.start), 0)


class Tagger:
    """A pretrained tagger's view of each slot in the four best hearings, and its last layer."""

    def __init__(self) -> None:
        self._tokenizer: Any = AutoTokenizer.from_pretrained("dslim/distilbert-NER")
        self._model = AutoModelForTokenClassification.from_pretrained("dslim/distilbert-NER")

    def __call__(self, network: Network) -> tuple[Numbers, Numbers]:
        paths = network.paths[:4]
        coded = self._tokenizer(
            [path.text for path in paths], padding=True, truncation=True, return_tensors="pt"
        )
        read = self._model(coded.input_ids, coded.attention_mask, output_hidden_states=True)
        tags = np.zeros((len(paths), len(network.words), read.logits.shape[-1]))
        for row, path in enumerate(paths):
            for slot, words in enumerate(path.slots):
                if tokens := [_first_token(coded[row].offsets, word) for word in words]:
                    tags[row, slot] = read.logits[row, tokens].softmax(-1).amax(0).numpy()
        named = tags[:, :, _PERSON_OR_PLACE].sum(2).clip(0, 1)
        mean = np.average(named, 0, [path.posterior for path in paths])
        firsts = [_first_token(coded[0].offsets, word) for word in network.words]
        return (
            np.stack([named[0], mean, named.max(0), 1 - tags[0, :, 0]], 1),
            read.hidden_states[-1][0, firsts].numpy(),
        )


class MaskedModel:
    """What a masked language model expects in a slot: a capital, a name, a pronoun, or its word."""

    def __init__(self) -> None:
        self._tokenizer: Any = AutoTokenizer.from_pretrained("distilbert/distilbert-base-cased")
        self._model = AutoModelForMaskedLM.from_pretrained("distilbert/distilbert-base-cased")
        ids = self._tokenizer.get_vocab()
        capitals = [word for word in ids if re.fullmatch("[A-Z][a-z]+", word)]
        # The vocabulary is in order of frequency, and a name is commoner with its capital.
        names = [word for word in capitals if ids.get(word.lower(), len(ids)) > ids[word]]
        pronouns = ["He", "She", "he", "she", "him", "her"]
        self._kinds = [[ids[word] for word in kind] for kind in (capitals, names, pronouns)]

    def __call__(self, network: Network) -> Numbers:
        found = np.zeros((len(network.words), 4))
        text = network.text + ("" if network.text[-1] in ".?!" else ".")
        for index in doubtful(network):
            word = network.words[index]
            ids = self._tokenizer.encode(
                f"{text[: word.start][-100:]}[MASK]{text[word.end :][:100]}"
            )
            logits = self._model(torch.tensor([ids])).logits[0]
            scores = logits[ids.index(self._tokenizer.mask_token_id)].log_softmax(-1)
            own = self._tokenizer.encode(text[word.start : word.end], add_special_tokens=False)[0]
            found[index] = [*(scores[kind].exp().sum() for kind in self._kinds), scores[own] / 10]
        return found


class NameFit:
    """How much better than a slot's word Whisper finds the best of Faker's 690 US first names."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper = whisper
        self._names = [
            whisper.tokenizer.encode(f" {name}", add_special_tokens=False)
            for name in sorted(Provider.first_names)
        ]

    def __call__(self, network: Network, encoded: Any) -> Numbers:
        whisper = self._whisper
        ids, places = word_tokens(whisper, network.text, network.words)
        read = whisper.model(
            encoder_outputs=encoded, decoder_input_ids=torch.tensor([ids]), use_cache=True
        )
        scores, ended = (read.logits[0] + whisper.banned).log_softmax(-1), [*ids, whisper.end]
        leads, length = np.full(len(places), -12.0), len(ids)
        for index in doubtful(network):
            start, stop = places[index].start, places[index].stop
            own, tail, first = ids[start:stop], ended[stop : stop + 2], scores[start - 1].tolist()
            heard = sum(float(scores[start - 1 + n, token]) for n, token in enumerate(own + tail))
            ranked = sorted(self._names, key=lambda name: 2 * len(name) - first[name[0]])
            for name in [name for name in ranked if name != own][:5]:
                tokens = name + tail
                size = len(tokens) - 1
                sees = torch.ones(size, length + size, dtype=torch.bool).tril(length)
                sees[:, start:length] = False  # The cache also holds the other branches.
                logits = whisper.model(
                    encoder_outputs=encoded,
                    decoder_input_ids=torch.tensor([tokens[:-1]]),
                    decoder_position_ids=torch.arange(start, start + size)[None],
                    decoder_attention_mask=sees[None, None],
                    cache=read.cache,
                ).logits[0]
                length += size
                rest = (logits + whisper.banned).log_softmax(-1)[range(size), tokens[1:]].sum()
                leads[index] = max(leads[index], first[name[0]] + float(rest) - heard)
        known = [ids[place.start : place.stop] in self._names for place in places]
        return np.stack([leads.clip(max=2) / 6, known], 1)
