"""Writes the study's stories. Each has a seed of its own, so no batch can change it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

from stega_core.coders.embedding import Embedder
from stega_core.errors import WritingFailed
from stega_core.hiding import Story, hide_with
from stega_core.keys import KEY_BYTES, MasterKey
from stega_core.model import Model
from stega_core.model.engine import MAX_JOBS, Feed, Job
from stega_core.parts import ATTEMPTS, attempt
from stega_core.story.candidates import Draft
from stega_core.story.context import begin
from stega_core.story.paste import fold
from stega_core.story.profiles import PROFILES, Profile
from stega_core.story.prompts import Premise, premise
from stega_core.story.reader import Reading
from stega_core.story.vocabulary import Vocabulary, vocabulary_of
from stega_core.story.writer import Writer
from stega_core.study.controls import Sampler
from stega_core.study.everyday import everyday_secrets
from stega_core.study.samples import Sample
from stega_core.versions import FORMAT_1


class Author:
    def __init__(self, model: Model, seed: int, words: int) -> None:
        self._model, self._seed, self._words = model, seed, words

    def _rng(self, *labels: object) -> Random:
        return Random(repr((self._seed, *labels)))

    def curve(self, name: str, profile: Profile, batch: range, *, coded: bool) -> list[Sample]:
        """As in the paper, every word carries random bits, and there is no ending."""
        prompts = "corpus" if name == "corpus" else "curves"
        return self._model.engine.run(
            self._plain(premise(self._rng(prompts, i)), profile, self._rng(name, i), coded)
            for i in batch
        )

    def shipped(self, batch: range) -> list[Sample]:
        """The whole of `hide`: compression, encryption, the ending and the read-back."""

        def hide(index: int) -> Story:
            rng = self._rng("shipped", index)
            secret = b" ".join(rng.sample(everyday_secrets(), rng.choice([1, 1, 2])))
            return hide_with(rng, self._model, MasterKey(rng.randbytes(KEY_BYTES)), secret)[0]

        with ThreadPoolExecutor(MAX_JOBS) as pool:
            stories = list(pool.map(hide, batch))
        return self._model.engine.run(self._carrier(story) for story in stories)

    def controls(
        self, twins: Sequence[Sample], batch: range, vocabulary: Vocabulary
    ) -> list[Sample]:
        """For each carrier, an ordinary story with its prompt, its opening and its length."""
        label = type(vocabulary).__name__
        jobs = (self._control(twins[i], self._rng(label, i), vocabulary) for i in batch)
        return self._model.engine.run(jobs)

    def _plain(self, start: Premise, profile: Profile, rng: Random, coded: bool) -> Job[Sample]:
        sample, draft = (
            Sample(start.prompt, start.opening),
            Draft(vocabulary_of(self._model), profile),
        )
        draft.extend(self._model.encode(start.opening))
        embedder = Embedder(profile.coder, rng.randbytes(self._words), rng)
        chooser = embedder if coded else Sampler(rng)
        feed = begin(self._model, start.prompt, list(draft.tokens))
        while sample.carrier_words < self._words and len(draft.tokens) < 4 * self._words:
            logits = (yield feed)[0]
            table = draft.table(logits)
            draft.choose(table, chooser.choose(table.weights))
            sample.observe(logits, draft.tokens[-1])
            sample.carrier_tokens += 1
            sample.carrier_words += draft.vocabulary.pieces[draft.tokens[-1]].startswith(" ")
            feed = Feed(draft.tokens[-1:])
        sample.text, sample.bits = draft.text, embedder.bits
        return sample

    def _carrier(self, story: Story) -> Job[Sample]:
        row, tokens = story.row, self._model.encode(fold(story.text))
        sample = Sample(
            row.prompt, self._model.decode(tokens[: row.lead]), story.text, row.bit_length
        )
        reading = Reading(
            self._model, FORMAT_1, PROFILES[row.profile], tokens[: row.lead], row.bit_length // 8
        )
        yield from self._score(sample, reading)
        sample.carrier_tokens = reading.extractor.choices
        sample.carrier_words = reading.draft.text.count(" ") - sample.opening.count(" ")
        return sample

    def _control(self, twin: Sample, rng: Random, vocabulary: Vocabulary) -> Job[Sample]:
        start = Premise(twin.prompt, twin.opening)
        for _ in range(ATTEMPTS):
            writer = Writer(
                self._model, FORMAT_1, PROFILES["default"], start, rng, vocabulary=vocabulary
            )
            if written := (yield from attempt(writer.story(Sampler(rng, twin.carrier_tokens)))):
                sample = Sample(twin.prompt, twin.opening, written.text)
                yield from self._score(sample)
                return sample
        raise WritingFailed

    def _score(self, sample: Sample, reading: Reading | None = None) -> Job[None]:
        """From the visible text, as a warden who knows the model and the prompt would."""
        tokens = self._model.encode(" ".join(sample.text.split()))
        body = tokens[len(self._model.encode(sample.opening)) :]
        logits = yield begin(self._model, sample.prompt, tokens[:-1], len(body))
        for row, token in zip(logits, body, strict=True):
            sample.observe(row, token)
        if reading:
            reading.follow(logits, body)
