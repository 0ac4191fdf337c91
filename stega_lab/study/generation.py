"""Writes the study's stories. Each has a seed of its own, so no batch can change it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

from stega_core import PROFILES, MasterKey, Model, Story, hide
from stega_core.coders.embedding import Embedder
from stega_core.errors import WritingFailed
from stega_core.formats import CURRENT
from stega_core.formats.v3.context import VoiceContext
from stega_core.formats.v3.topics import any_topic
from stega_core.formats.v3.writer import Writer
from stega_core.hiding import ATTEMPTS
from stega_core.keys.master import KEY_BYTES
from stega_core.model.engine import MAX_JOBS, Job
from stega_core.story.context import Predictor
from stega_core.story.layout import paragraphs
from stega_core.story.profiles import Profile
from stega_core.story.reader import Reading
from stega_core.story.tables import Stuck
from stega_core.story.voices import VOICES
from stega_lab.study.controls import Sampler
from stega_lab.study.everyday import everyday_secrets
from stega_lab.study.samples import Sample

_VOICE = VOICES["en", "story"]


class Author:
    def __init__(self, model: Model, seed: int, words: int) -> None:
        self._model, self._seed, self._words = model, seed, words

    def _rng(self, *labels: object) -> Random:
        return Random(repr((self._seed, *labels)))

    def curve(self, name: str, profile: Profile, batch: range, *, coded: bool) -> list[Sample]:
        """As Yang and Ling do it, every word carries random bits, and there is no ending."""
        prompts = "corpus" if name == "corpus" else "curves"
        return self._model.engine.run(
            self._plain(self._rng(prompts, i), profile, self._rng(name, i), coded) for i in batch
        )

    def shipped(self, batch: range) -> list[Sample]:
        """The whole of `hide`: compression, encryption, the ending and the read-back."""

        def write(index: int) -> Story:
            rng = self._rng("shipped", index)
            secret = b" ".join(rng.sample(everyday_secrets(), rng.choice([1, 1, 2])))
            return hide(self._model, MasterKey(rng.randbytes(KEY_BYTES)), secret, rng=rng)[0]

        with ThreadPoolExecutor(MAX_JOBS) as pool:
            stories = list(pool.map(write, batch))
        return self._model.engine.run(self._carrier(story) for story in stories)

    def controls(self, twins: Sequence[Sample], batch: range, unfiltered: bool) -> list[Sample]:
        """For each carrier, an ordinary story with its prompt and its length.

        An `unfiltered` one has none of its voice's leaning against unusual or unlikely tokens.
        """
        label = "unfiltered" if unfiltered else "same sampler"
        jobs = (self._control(twins[i], self._rng(label, i), unfiltered) for i in batch)
        return self._model.engine.run(jobs)

    def _plain(self, prompts: Random, profile: Profile, rng: Random, coded: bool) -> Job[Sample]:
        predictor = Predictor()
        context = VoiceContext(self._model, _VOICE, any_topic(_VOICE, prompts))
        sample, draft = Sample(context.prompt, ""), context.draft(profile, [])
        embedder = Embedder(profile.coder, rng.randbytes(self._words), rng)
        chooser = embedder if coded else Sampler(rng)
        while sample.carrier_words < self._words and len(draft.tokens) < 4 * self._words:
            logits = (yield from predictor.logits(context, draft.tokens))[0]
            table = draft.table(logits)
            draft.choose(table, chooser.choose(table.weights))
            sample.observe(logits, draft.tokens[-1])
            sample.carrier_tokens += 1
            sample.carrier_words += draft.vocabulary.pieces[draft.tokens[-1]].startswith(" ")
        sample.text, sample.bits = draft.text, embedder.bits
        return sample

    def _carrier(self, story: Story) -> Job[Sample]:
        row = story.row
        sample = Sample(row.prompt, "", story.text, row.bit_length)
        draft = VoiceContext.of_row(self._model, row.prompt).draft(PROFILES["default"], [])
        yield from self._score(sample, reading := Reading(draft, row.bit_length // 8))
        sample.carrier_tokens = reading.extractor.choices
        sample.carrier_words = len(draft.text.split())
        return sample

    def _control(self, twin: Sample, rng: Random, unfiltered: bool) -> Job[Sample]:
        voice = replace(_VOICE, usual="00-FF", knee=None) if unfiltered else _VOICE
        context = VoiceContext(self._model, voice, twin.prompt.partition(": ")[2])
        for _ in range(4 * ATTEMPTS):
            writer = Writer(context, PROFILES["default"], "", rng, Predictor())
            try:
                yield from writer.body(Sampler(rng, twin.carrier_tokens))
                yield from writer.end()
            except Stuck:
                continue
            sample = Sample(twin.prompt, "", paragraphs(" ".join(writer.draft.text.split())))
            yield from self._score(sample)
            return sample
        raise WritingFailed

    def _score(self, sample: Sample, reading: Reading | None = None) -> Job[None]:
        """From the visible text, as a warden who knows the model and the prompt would."""
        context = CURRENT.context(self._model, sample.prompt)
        tokens = context.encode(" ".join(sample.text.split()))
        logits = yield from Predictor().logits(context, tokens[:-1], len(tokens))
        for row, token in zip(logits, tokens, strict=True):
            sample.observe(row, token)
            if reading and reading.wants_more:
                reading.take(reading.draft.table(row, token), token)
