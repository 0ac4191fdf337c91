"""From the sources to the page's files. The same sources give the same bytes on any machine."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.hashes import SHA256, Hash
from filelock import FileLock

from bot.web import SOURCES, selftest, tools, words
from bot.web.data import shared_data
from bot.web.lists import shared_lists
from bot.web.policy import integrity, policy_for
from stega_core.limits import MAX_TEXT_CHARS


@cache
def _generated() -> dict[str, bytes]:
    weights, passes = selftest.recorded()
    return {
        "selftest.bin": weights,
        "lists.json": json.dumps(shared_lists(), ensure_ascii=False).encode(),
        "data.json": json.dumps(shared_data() | {"selftest": passes}).encode(),
        "words.json": json.dumps(words.catalogues()).encode(),
    }


def files_in(folder: Path, pattern: str = "**/*") -> dict[str, bytes]:
    paths = sorted(path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def digest(files: Mapping[str, bytes]) -> str:
    """What `sha256sum FILES | sha256sum` prints, with the files in order of name."""
    lines = (f"{Hash.hash(SHA256(), files[name]).hex()}  {name}\n" for name in sorted(files))
    return Hash.hash(SHA256(), "".join(lines).encode()).hex()


@contextmanager
def staged(cache_dir: Path) -> Iterator[Path]:
    """A folder with the sources, their packages and all that is generated for them."""
    modules = tools.node_modules(cache_dir)
    with TemporaryDirectory(dir=cache_dir) as name:
        stage = Path(name).resolve()
        shutil.copytree(SOURCES / "src", stage / "src", copy_function=shutil.copyfile)
        (stage / "node_modules").symlink_to(modules.resolve())
        (stage / "built").mkdir()
        for file, content in _generated().items():
            (stage / "built" / file).write_bytes(content)
        tools.compile_kernels(stage / "built/kernels.wasm")
        tools.bundle(stage, "src/worker/argon2.ts", "built/argon2.txt")
        yield stage


def _index(template: str, styles: str, script: str) -> str:
    """The whole page in one file."""
    if re.search("(?i)<script", script):  # After a `<!--`, it would hide the script's end.
        raise tools.BuildFailed("The page's script can't stand in HTML, since it has `<script`.")
    page = template.replace('<style id="styles">', f"<style>{styles}", 1)
    page = page.replace('<script id="script">', f"<script>{script}", 1)
    return page.replace("$policy", policy_for(page.encode()), 1)


def assemble(stage: Path, entry: str = "src/app/main.tsx") -> Path:
    """Gives the folder of the page that starts from `entry`."""
    out = shutil.copytree(stage / "src/shell", stage / "out")
    tools.bundle(stage, "src/worker/main.ts", "built/worker.txt")
    tools.bundle(stage, entry, "built/app.js")
    tools.bundle(stage, "src/app/style/main.css", "built/app.css")
    parts = (out / "index.html", stage / "built/app.css", stage / "built/app.js")
    (out / "index.html").write_text(_index(*(part.read_text("utf-8") for part in parts)), "utf-8")
    shell = files_in(out)
    hashes = {name: integrity(content) for name, content in shell.items()}
    listing = {"version": digest(shell), "files": hashes, "longestText": MAX_TEXT_CHARS}
    (stage / "built/shell.json").write_text(json.dumps(listing))
    tools.bundle(stage, "src/offline/main.ts", "out/offline.js")
    return Path(out)


def _inputs() -> str:
    return digest(
        _generated()
        | files_in(SOURCES, "src/**/*")
        | files_in(SOURCES, "package*.json")
        | files_in(tools.KERNELS)
        | files_in(Path(__file__).parent, "*.py")
        | {"compiler": version("ziglang").encode()}
    )


def page_files(cache_dir: Path) -> dict[str, bytes]:
    """By name. They are built once, and kept in `cache_dir`."""
    folder = cache_dir / f"page-{_inputs()[:16]}"
    cache_dir.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_dir / "page.lock"):
        if not folder.exists():
            for older in cache_dir.glob("page-*"):
                shutil.rmtree(older)
            with staged(cache_dir) as stage:
                assemble(stage).rename(folder)
        return files_in(folder)
