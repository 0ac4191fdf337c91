"""Chooses the fastest back end that proves itself on this machine."""

import logging
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from stega_core.errors import BackendUnavailable
from stega_core.model import native
from stega_core.model.backend import Backend
from stega_core.model.selftest import prove
from stega_core.model.weights import Weights

BACKENDS = ("auto", *native.PATHS, "reference")

_log = logging.getLogger(__name__)


def default_threads() -> int:
    """The usable cores, up to eight: memory bandwidth, not arithmetic, bounds the writing."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def _proven(name: str, threads: int | None) -> Callable[[Weights], Backend[Any]]:
    build: Callable[[Weights], Backend[Any]]
    if name == "reference":
        import torch

        from stega_core.model.reference import Reference

        if threads:
            torch.set_num_threads(threads)
        build = Reference
    else:
        build = partial(native.Native, path=name, threads=threads or default_threads())
    prove(name, build)
    return build


def _fastest(threads: int | None) -> Callable[[Weights], Backend[Any]]:
    try:
        *faster, slowest = native.supported_paths()
        for path in faster:
            try:
                return _proven(path, threads)
            except BackendUnavailable as error:
                _log.warning("%s Until then the next fastest runs.", error)
        return _proven(slowest, threads)
    except BackendUnavailable as error:
        _log.warning("%s Until then the torch reference runs: same stories, but slower.", error)
        return _proven("reference", threads)


def start_backend(weights: Weights, name: str, threads: int | None) -> Backend[Any]:
    if name not in BACKENDS:
        raise BackendUnavailable(f"There is no such back end. Use one of {', '.join(BACKENDS)}.")
    if name != "auto":
        return _proven(name, threads)(weights)
    return _fastest(threads)(weights)
