"""Starts the contenders, and gives each its turn in every round."""

import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from bot.settings import Settings, open_model
from stega_core import Model, StegaError
from stega_core.formats import CURRENT
from stega_core.model.loading import load_bundle, model_folder
from stega_core.model.native import PATHS
from stega_core.model.selection import default_threads
from stega_lab.bench import contenders, startup
from stega_lab.bench.contenders import Course
from stega_lab.bench.isa import ISA_LIMITS

_TASKS = {
    "write": list(contenders.CONTENDERS),
    "read": ["engine", "llama.cpp", "engine, AVX2", "reference"],
    "one at a time": ["engine"],
    "eight at once": ["engine"],
}


class _Contender(subprocess.Popen[str]):
    def __init__(self, name: str, course: Course) -> None:
        super().__init__(
            [sys.executable, "-P", "-m", "stega_lab.bench", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
            | ISA_LIMITS["avx2" if "AVX2" in name else "native"],
            text=True,
        )
        self._name = name
        print(course.model_dump_json(), file=self.stdin)

    def rate(self, task: str) -> float:
        if self.poll() is None:
            print(task, file=self.stdin, flush=True)
        if not (self.stdout and (answer := self.stdout.readline())):
            status = self.wait()
            cause = signal.strsignal(-status) if status < 0 else "for the reason above"
            hint = " Is memory short?" if status == -signal.SIGKILL else ""
            raise StegaError(f"The benchmark of {self._name} failed ({cause}).{hint}")
        return float(answer)


def lay_course(settings: Settings, model: Model, scratch: Path) -> Course:
    [(story, _)] = model.engine.run([contenders.write(model, contenders.STORY_TOKENS)])
    feed = CURRENT.context(model, contenders.PROMPT).feed
    weights = load_bundle(model.name, settings.cache_dir).weights
    streamed = [a for n, a in weights.arrays.items() if n[0].isdigit() or n == weights.head]
    return Course(
        model=str(Path(model.name).resolve()) if Path(model.name).is_dir() else model.name,
        folder=model_folder(model.name).resolve(),
        cache_dir=settings.cache_dir and settings.cache_dir.resolve(),
        threads=settings.threads or default_threads(),
        gguf=str(scratch / "model.gguf"),
        weight_bytes=sum(array.nbytes for array in streamed),
        context=[*(feed.prefix or ()), *feed.tokens],
        story=story[: contenders.STORY_TOKENS],
    )


def _cpu() -> str:
    if sys.platform == "darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    named = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return named[1] if named else platform.machine()


def _llama_cpp_can_run(course: Course) -> bool:
    """gguf_file.py writes only the Llama family."""
    config = json.loads((course.folder / "config.json").read_bytes())
    return config["model_type"] == "llama" and all(map(find_spec, ("llama_cpp", "gguf")))


def run(
    settings: Settings, rounds: int, tell: Callable[[str], object], quick: bool = False
) -> dict[str, Any]:
    """A `quick` run only writes and reads, against llama.cpp and the bandwidth limit."""
    model = open_model(settings.model_copy(update={"backend": "auto"}))
    beyond_avx2 = model.backend in PATHS[: PATHS.index("avx2")]
    names = [name for name in contenders.CONTENDERS if beyond_avx2 or "AVX2" not in name]
    names = ["engine", "llama.cpp", "memory"] if quick else names
    tasks = {task: _TASKS[task] for task in ("write", "read")} if quick else _TASKS
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        course = lay_course(settings, model, scratch)
        if _llama_cpp_can_run(course):
            from stega_lab.bench.gguf_file import write_gguf

            write_gguf(model, Path(course.gguf))
        else:
            names.remove("llama.cpp")
        tell("Warming up")
        running = {name: stack.enter_context(_Contender(name, course)) for name in names}
        for contender in running.values():
            contender.rate("write")
        starts: Callable[[], dict[str, float]]
        starts = dict if quick else partial(startup.starts, course, scratch)
        starts()
        for number in range(1, rounds + 1):
            tell(f"Round {number} of {rounds}")
            for task, takers in tasks.items():
                for name in filter(running.__contains__, takers):
                    figures[task][name].append(running[name].rate(task))
            for name, seconds in starts().items():
                figures["start"][name].append(seconds)
    return {
        "model": model.name,
        "backend": model.backend,
        "machine": platform.machine(),
        "cpu": _cpu(),
        "threads": course.threads,
        "weight_bytes": course.weight_bytes,
        "medians": {task: {n: median(v) for n, v in f.items()} for task, f in figures.items()},
        "rounds": figures,
    }
