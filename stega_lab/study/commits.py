"""Runs a module of the laboratory on the library as another commit has it. It needs a clone."""

import filecmp
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
_MODEL = "stega_core/model"


def _export(commit: str, folder: Path) -> None:
    """Its kernels are built only if their source differs from this tree's."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "x", "--exclude=stega_lab"], input=archive, cwd=folder, check=True)
    theirs, ours = folder / _MODEL, ROOT / _MODEL
    sources = os.listdir(theirs / "kernels")
    same, _, _ = filecmp.cmpfiles(theirs / "kernels", ours / "kernels", sources, shallow=False)
    if same == sources and (built := list(ours.glob("_kernels*"))):
        shutil.copy(built[0], theirs)
    else:
        build = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
        subprocess.run(build, cwd=folder, check=True)


@contextmanager
def running(commit: str | None, module: str, *arguments: object) -> Iterator[subprocess.Popen[str]]:
    """The process, with pipes for its input and output. With no commit it has this library."""
    with TemporaryDirectory() as folder:
        if commit:
            _export(commit, Path(folder))
        with subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=folder,  # Python looks here first.
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            yield process
