"""Writes the study's stories. Each has a seed of its own, so no batch can change it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

from stega_core.coders.embedding import Embedder
from stega_core.errors import WritingFailed
from stega_core.hiding import Story, hide_with
from stega_core.keys import KEY_BYTES, MasterKey
from stega_core.limits import FORMAT_VERSION
from stega_core.model import Model
from stega_core.model.engine import MAX_JOBS, Feed, Job
from stega_core.parts import ATTEMPTS, attempt
from stega_core.revealing import transcribe
from stega_core.story.candidates import Draft
from stega_core.story.context import Context, Predictor, begin
from stega_core.story.layout import paragraphs
from stega_core.story.profiles import PROFILES, Profile
from stega_core.story.prompts import Premise, premise
from stega_core.story.reader import Reading
from stega_core.story.styles import STYLES
from stega_core.story.vocabulary import Vocabulary, vocabulary_of
from stega_core.story.writer import Writer
from stega_core.versions import FORMATS
from stega_lab.study.controls import Sampler
from stega_lab.study.everyday import everyday_secrets
from stega_lab.study.samples import Sample

_SHIPPED = FORMATS[FORMAT_VERSION]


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
        self, twins: Sequence[Sample], batch: range, unfiltered: Vocabulary | None
    ) -> list[Sample]:
        """For each carrier, an ordinary story with its prompt and its length."""
        label = "unfiltered" if unfiltered else "same sampler"
        jobs = (self._control(twins[i], self._rng(label, i), unfiltered) for i in batch)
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
        row = story.row
        transcript = transcribe(self._model, row, _SHIPPED.fold(story.text))
        sample, [reading] = Sample(row.prompt, "", story.text, row.bit_length), transcript.readings
        yield from self._score(sample, reading)
        sample.carrier_tokens = reading.extractor.choices
        sample.carrier_words = len(reading.draft.text.split())
        return sample

    def _control(self, twin: Sample, rng: Random, unfiltered: Vocabulary | None) -> Job[Sample]:
        context = Context(self._model, _SHIPPED.rules, twin.prompt, unfiltered)
        predictor = Predictor()
        for _ in range(4 * ATTEMPTS):
            writer = Writer(_SHIPPED, context, PROFILES["default"], [], rng, predictor)
            if written := (
                yield from attempt(writer.story(Sampler(rng, twin.carrier_tokens), STYLES["story"]))
            ):
                line = " ".join(written.line.split())
                sample = Sample(
                    twin.prompt, "", paragraphs(line, _SHIPPED.manner.fewest_paragraphs)
                )
                yield from self._score(sample)
                return sample
        raise WritingFailed

    def _score(self, sample: Sample, reading: Reading | None = None) -> Job[None]:
        """From the visible text, as a warden who knows the model and the prompt would."""
        context = Context(self._model, _SHIPPED.rules, sample.prompt)
        tokens = context.encode(" ".join(sample.text.split()))
        logits = yield from Predictor().logits(context, tokens[:-1], len(tokens))
        for row, token in zip(logits, tokens, strict=True):
            sample.observe(row, token)
        if reading:
            reading.follow(logits, tokens)
