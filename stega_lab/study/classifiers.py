"""Classifiers that learn to tell two sets of texts apart, and know nothing of our code."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stega_lab.study.detectors import Accuracy

Texts = Sequence[str]
Classifier = Callable[[Texts, Texts], Accuracy]

_MEANING = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_SURPRISE = "openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"
_TUNED = "distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be"
_FOLDS, _EPOCHS, _BATCH = 5, 3, 16


def regression(transform: Any, ours: Sequence[Any], theirs: Sequence[Any]) -> Accuracy:
    """Cross-validated logistic regression. The transform is fitted within each fold."""
    inputs, labels = _labelled(ours, theirs)
    classifier = make_pipeline(transform, LogisticRegression(max_iter=1000))
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    verdicts = cross_val_predict(classifier, inputs, labels, cv=folds)
    return Accuracy(int(np.sum(verdicts == labels)), len(labels))


def by_words(ours: Texts, theirs: Texts) -> Accuracy:
    return regression(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), ours, theirs)


def by_characters(ours: Texts, theirs: Texts) -> Accuracy:
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, sublinear_tf=True)
    return regression(grams, ours, theirs)


def by_meaning(ours: Texts, theirs: Texts) -> Accuracy:
    return regression(None, [*map(_embedding, ours)], [*map(_embedding, theirs)])


def by_surprise(ours: Texts, theirs: Texts) -> Accuracy:
    return regression(StandardScaler(), [*map(_surprise, ours)], [*map(_surprise, theirs)])


def by_fine_tuning(ours: Texts, theirs: Texts) -> Accuracy:
    """DistilBERT, with all but its embeddings trained on 70% of the texts."""
    texts, labels = _labelled(ours, theirs)
    train, test = train_test_split(
        range(len(texts)), test_size=0.3, stratify=labels, random_state=0
    )
    torch.manual_seed(0)
    tokenizer, model = _load(transformers.AutoModelForSequenceClassification, *_TUNED)
    model.base_model.embeddings.requires_grad_(False)

    def run(batch: Sequence[int]) -> Any:
        chosen = [texts[n] for n in batch]
        inputs = tokenizer(chosen, padding=True, truncation=True, return_tensors="pt")
        return model(**inputs, labels=torch.tensor([labels[n] for n in batch]))

    epochs = (torch.tensor(train)[torch.randperm(len(train))] for _ in range(_EPOCHS))
    batches = [batch.tolist() for epoch in epochs for batch in torch.split(epoch, _BATCH)]
    optimiser = torch.optim.AdamW(model.train().parameters(), 5e-5, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        optimiser.zero_grad()
        run(batch).loss.backward()
        optimiser.step()
        schedule.step()
    model.eval()
    with torch.inference_mode():
        verdicts = run(test).logits.argmax(1).tolist()
    return Accuracy(sum(v == labels[n] for v, n in zip(verdicts, test, strict=True)), len(test))


SIMPLE: dict[str, Classifier] = {
    "words": by_words,
    "characters": by_characters,
    "meaning": by_meaning,
    "surprise": by_surprise,
}


def _labelled(ours: Sequence[Any], theirs: Sequence[Any]) -> tuple[list[Any], list[int]]:
    """The classes must be equal, so that chance is 50%."""
    pairs = list(zip(ours, theirs, strict=True))
    return [*ours, *theirs], [1] * len(pairs) + [0] * len(pairs)


@cache
@torch.inference_mode()
def _embedding(text: str) -> list[float]:
    """A sentence encoder's mean embedding, at unit length."""
    tokenizer, model = _loaded(transformers.AutoModel, *_MEANING)
    states = model(**tokenizer(text, truncation=True, return_tensors="pt")).last_hidden_state
    return torch.nn.functional.normalize(states[0].mean(0), dim=0).tolist()


@cache
@torch.inference_mode()
def _surprise(text: str) -> list[float]:
    """Mean log-probability, log-rank and entropy under GPT-2, and Fast-DetectGPT's curvature."""
    tokenizer, model = _loaded(transformers.AutoModelForCausalLM, *_SURPRISE)
    tokens = [tokenizer.bos_token_id, *tokenizer.encode(text)][: model.config.n_positions]
    logs = model(torch.tensor([tokens[:-1]])).logits[0].log_softmax(-1)
    chosen = logs.gather(1, torch.tensor(tokens[1:])[:, None])
    ranks, weighted = (logs >= chosen).sum(1).float(), logs.exp() * logs
    expected = weighted.sum(1)
    variance = (weighted * logs).sum(1) - expected**2
    curvature = (chosen.sum() - expected.sum()) / variance.sum().sqrt()
    return [float(x) for x in (chosen.mean(), ranks.log().mean(), -expected.mean(), curvature)]


def _load(kind: Any, name: str, revision: str) -> tuple[Any, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    return tokenizer, kind.from_pretrained(name, revision=revision)


_loaded = cache(_load)
