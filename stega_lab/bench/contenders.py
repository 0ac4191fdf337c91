"""What is timed. Each contender lives in a process of its own, so no thread pools compete.

A task returns its rate. The peers are timed on their forward passes alone, which favours them.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from pydantic import BaseModel

from stega_core import PROFILES, MasterKey, Model, hide, load_model
from stega_core.coders.embedding import Embedder
from stega_core.formats import CURRENT
from stega_core.model.engine import Job
from stega_core.model.native import zeroed_memory
from stega_core.story.context import Predictor
from stega_core.story.reader import Transcript

Tasks = dict[str, Callable[[], float]]

STORY_TOKENS = 200
WRITTEN_TOKENS = 128
SLOW_TOKENS = 24
"""For the slow contenders. A shorter story has less to attend to, which favours them."""

SECRET = b"meet me at the old bridge at 9pm"
PROMPT = "en story: a baker who finds a stray dog at the door"
OPENING = " One cold morning, Ada"


class Course(BaseModel):
    """What all the contenders share."""

    model: str
    folder: Path
    cache_dir: Path | None
    threads: int
    gguf: str
    weight_bytes: int
    context: list[int]
    story: list[int]


def _rate(count: float, work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return count / (time.perf_counter() - began)


def write(model: Model, count: int) -> Job[tuple[list[int], float]]:
    """A story's tokens, and the rate from its first token on, with the tables and the coder."""
    profile, rng = PROFILES["default"], Random(0)
    context, predictor = CURRENT.context(model, PROMPT), Predictor()
    draft, embedder = (
        context.draft(profile, model.encode(OPENING)),
        Embedder(profile.coder, b"", rng),
    )
    assert draft
    logits = yield from predictor.logits(context, draft.tokens)
    began = time.perf_counter()
    for _ in range(count):
        table = draft.table(logits[0])
        draft.choose(table, embedder.choose(table.weights))
        logits = yield from predictor.logits(context, draft.tokens)
    return draft.tokens, count / (time.perf_counter() - began)


def read(transcript: Transcript) -> Job[None]:
    predictor = Predictor()
    while (yield from transcript.read(predictor)):
        pass


def engine(course: Course, backend: str) -> Tasks:
    model = load_model(
        course.model, cache_dir=course.cache_dir, backend=backend, threads=course.threads
    )
    count = SLOW_TOKENS if backend == "reference" else WRITTEN_TOKENS
    lead = len(model.encode(OPENING))

    def read_story() -> None:
        context, way = CURRENT.context(model, PROMPT), (PROFILES["default"], lead, 4096)
        transcript = Transcript.of(context, "", course.story, [way])
        model.engine.run([read(transcript)])
        if transcript.readings[0].draft.tokens != course.story:
            raise RuntimeError("the story didn't read back")

    def hides(at_once: int) -> None:
        key = MasterKey(bytes(32))
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda seed: hide(model, key, SECRET, rng=Random(seed)), range(8)))

    return {
        "write": lambda: model.engine.run([write(model, count)])[0][1],
        "read": lambda: _rate(STORY_TOKENS, read_story),
        "one at a time": lambda: _rate(8, partial(hides, 1)),
        "eight at once": lambda: _rate(8, partial(hides, 8)),
    }


def transformers(course: Course) -> Tasks:
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_num_threads(course.threads)
    model = AutoModelForCausalLM.from_pretrained(course.folder, dtype=torch.float32)

    @torch.inference_mode()
    def loop() -> float:
        step = partial(model, cache=model(torch.tensor([course.context])).cache)
        tokens = course.story[:SLOW_TOKENS]
        return _rate(len(tokens), lambda: [step(torch.tensor([[token]])) for token in tokens])

    return {"write": loop}


def llama_cpp(course: Course) -> Tasks:
    from llama_cpp import Llama

    threads = {"n_threads": course.threads, "n_threads_batch": course.threads}
    model = Llama(course.gguf, n_ctx=512, verbose=False, **threads)

    def timed(batches: list[list[int]]) -> float:
        model.reset()
        model.eval(course.context)
        return _rate(sum(map(len, batches)), lambda: [model.eval(batch) for batch in batches])

    return {
        "write": partial(timed, [[token] for token in course.story[:WRITTEN_TOKENS]]),
        "read": partial(timed, [course.story]),
    }


def memory(course: Course) -> Tasks:
    """Writing a token reads every weight once, so it can't beat a scan of as many bytes.

    The faster of two counts: some CPUs favour one stream, and some several rows at once.
    """
    import torch

    torch.set_num_threads(course.threads)
    block = zeroed_memory(course.weight_bytes // 2**14 * 2**14, huge_pages=True)
    rows = torch.from_numpy(block.view(np.float32)).view(-1, 2**12).fill_(1)
    slices, pool = np.array_split(block, course.threads), ThreadPoolExecutor(course.threads)
    scans: list[Callable[[], object]] = [
        lambda: [*pool.map(np.max, slices * 100)],
        lambda: [torch.mv(rows, rows[0]) for _ in range(100)],
    ]
    return {"write": lambda: max(_rate(100, scan) for scan in scans)}


CONTENDERS: dict[str, Callable[[Course], Tasks]] = {
    "engine": partial(engine, backend="auto"),
    "engine, AVX2": partial(engine, backend="avx2"),
    "reference": partial(engine, backend="reference"),
    "transformers": transformers,
    "transformers, AVX2": transformers,
    "llama.cpp": llama_cpp,
    "memory": memory,
}
