"""The paper's four word embeddings. Each maps a word to its vector."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from gensim.models import Word2Vec
from numpy.typing import NDArray
from torch import nn
from transformers import AutoModel, AutoTokenizer

Vectors = dict[str, NDArray[np.float32]]
Text = list[list[str]]

_GENERAL_MODEL = "distilbert/distilbert-base-uncased"
_GENERAL_WORDS = 10_000
_SKIP_GRAM = {"sg": 1, "window": 4, "min_count": 2, "workers": 1, "seed": 0}


def general() -> Vectors:
    """DistilBERT's input embeddings of its commonest words stand in for Google News vectors."""
    tokenizer: Any = AutoTokenizer.from_pretrained(_GENERAL_MODEL)
    table = AutoModel.from_pretrained(_GENERAL_MODEL).get_input_embeddings().weight.detach().numpy()
    ranked = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    words = [(word, token) for word, token in ranked if word.isascii() and word.isalpha()]
    return {word: table[token] for word, token in words[:_GENERAL_WORDS]}


def skip_gram(text: Text, start: Vectors | None = None) -> Vectors:
    """Trained on `text`, from random vectors or from those in `start`."""
    model = Word2Vec(vector_size=len(next(iter(start.values()))) if start else 100, **_SKIP_GRAM)
    model.build_vocab(text)
    for word in (start or {}).keys() & model.wv.key_to_index:
        model.wv[word] = (start or {})[word]
    model.train(text, total_examples=len(text), epochs=5 if start else 20)
    return (start or {}) | {word: model.wv[word] for word in model.wv.index_to_key}


def recurrent(text: Text, size: int = 64, epochs: int = 6) -> Vectors:
    """The input embeddings of an Elman network that predicts the next word."""
    torch.manual_seed(0)
    counts = Counter(word for sentence in text for word in sentence)
    words = [word for word, count in counts.items() if count > 1]
    ids = {word: number for number, word in enumerate(words, 2)}  # 0 ends a sentence; 1 is rare.
    stream = torch.tensor([n for s in text for n in (*(ids.get(word, 1) for word in s), 0)])
    rows = stream.unfold(0, 33, 32)
    embedding = nn.Embedding(len(words) + 2, size)
    nn.init.normal_(embedding.weight, std=0.02)
    rnn, output = nn.RNN(size, size, batch_first=True), nn.Linear(size, len(words) + 2)
    optimiser = torch.optim.Adam(nn.ModuleList([embedding, rnn, output]).parameters(), 0.005)
    for _ in range(epochs):
        for batch in torch.split(rows[torch.randperm(len(rows))], 16):
            logits = output(rnn(embedding(batch[:, :-1]))[0])
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(logits.mT, batch[:, 1:]))
            optimiser.step()
    return dict(zip(words, embedding.weight.detach().numpy()[2:], strict=True))
