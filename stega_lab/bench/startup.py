"""Seconds from a new process to its first token, and to a loaded transformers model."""

import os
import subprocess
import sys
import time
from pathlib import Path

from stega_lab.bench.contenders import SECRET, Course

_HIDE = """
import contextlib, os
from bot.cli import stega, terminal
terminal.progress = lambda _: contextlib.nullcontext(lambda share: share and os._exit(0))
stega(["hide"], standalone_mode=False)
os._exit(1)
"""
_LOAD = """
import os, sys
from transformers import AutoModelForCausalLM, AutoTokenizer
AutoTokenizer.from_pretrained(sys.argv[1])
AutoModelForCausalLM.from_pretrained(sys.argv[1])
os._exit(0)
"""


def _seconds(script: str, course: Course, scratch: Path) -> float:
    """With a database and key of its own, away from the user's."""
    variables = {k: v for k, v in os.environ.items() if not k.upper().startswith("STEGA_")}
    variables |= {
        "STEGA_DATA_DIR": str(scratch),
        "STEGA_MODEL": course.model,
        "STEGA_CACHE_DIR": str(course.cache_dir or ""),
        "STEGA_THREADS": str(course.threads),
    }
    command = [sys.executable, "-c", script, str(course.folder)]
    began = time.perf_counter()
    subprocess.run(
        command, input=SECRET, cwd=scratch, env=variables, capture_output=True, check=True
    )
    return time.perf_counter() - began


def starts(course: Course, scratch: Path) -> dict[str, float]:
    return {
        "engine": _seconds(_HIDE, course, scratch),
        "transformers": _seconds(_LOAD, course, scratch),
    }
