"""From a hub name or a folder to a bundle, through a cache that needs no network once warm."""

import subprocess
import sys
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256, Hash
from platformdirs import user_cache_path

from stega_core.errors import ModelUnavailable, UnsupportedModel
from stega_core.model.bundle import Bundle
from stega_core.model.pins import PINS, check_files, pin_of

EXIT_UNSUPPORTED = 3

_SUFFIX = ".v1"


def _revision(name: str) -> str | None:
    return PINS[name].revision if name in PINS else None


def model_folder(source: str) -> Path:
    """The model's files, downloaded if `source` is a hub name: NAME or NAME@REVISION."""
    if Path(source).is_dir():
        return Path(source)
    from huggingface_hub import snapshot_download

    name, _, revision = source.partition("@")
    try:
        folder = snapshot_download(
            name,
            revision=revision or _revision(name),
            allow_patterns=["*.json", "*.jinja", "*.safetensors"],
            ignore_patterns=["*/*"],
        )
    except Exception as error:  # The hub client's errors share no base class.
        raise ModelUnavailable(
            f"The model {source} is not a folder, and can't be downloaded "
            f"({type(error).__name__}). Check its name, the network and the free disk space."
        ) from None
    return Path(folder)


def _identity(source: str) -> str:
    """What changes when the model's files do."""
    if not Path(source).is_dir():
        return f"{source} {_revision(source)}"
    files = sorted(path for path in Path(source).resolve().iterdir() if path.is_file())
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def _convert(source: str, target: Path) -> None:
    folder = model_folder(source)
    if pin := pin_of(source):
        check_files(pin, folder)
    command = [sys.executable, "-P", "-m", "stega_core.model.convert", str(folder), str(target)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    lines = (result.stdout or result.stderr).strip().splitlines()
    reason = lines[-1] if lines else f"exit status {result.returncode}; is memory short?"
    if result.returncode == EXIT_UNSUPPORTED:
        raise UnsupportedModel(f"The model {source} can't be used: {reason}.")
    if result.returncode:
        raise ModelUnavailable(f"The model {source} can't be stored in {target.parent}: {reason}.")


def _cached(source: str, path: Path) -> Bundle | None:
    """A cache made from damaged files agrees with itself, so a known model's is held to its pin."""
    bundle, pin = Bundle.load(path), pin_of(source)
    return None if bundle and pin and bundle.fingerprint != pin.fingerprint else bundle


def cache_folder(cache_dir: Path | str | None = None) -> Path:
    return Path(cache_dir or user_cache_path("stega-bot"))


def stored_models(cache_dir: Path | str | None = None) -> dict[Path, str]:
    """Each converted model's file, with the fingerprint that it claims. Nothing is loaded."""
    paths = sorted(cache_folder(cache_dir).glob(f"*{_SUFFIX}"))
    return {path: claim for path in paths if (claim := Bundle.claim(path))}


def _is_converted(source: str) -> bool:
    return source.endswith(_SUFFIX) and Path(source).is_file()


def stored_file(source: str, cache_dir: Path | str | None = None) -> Path:
    """Where the converted model is, or will be. `source` may be such a file itself."""
    if _is_converted(source):
        return Path(source)
    name = Hash.hash(SHA256(), _identity(source).encode()).hex()[:32]
    path = cache_folder(cache_dir) / f"{name}{_SUFFIX}"
    if (pin := pin_of(source)) and not path.exists():  # It may have come under another name.
        stored = stored_models(cache_dir)
        return next((other for other in stored if stored[other] == pin.fingerprint), path)
    return path


def load_bundle(source: str, cache_dir: Path | str | None = None) -> Bundle:
    try:
        path = stored_file(source, cache_dir)
        if bundle := _cached(source, path):
            return bundle
        if _is_converted(source):
            raise ModelUnavailable(
                f"The quantised model {path} is damaged. Delete it, and load the model by its name."
            )
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if bundle := _cached(source, path):  # Another process made it meanwhile.
                return bundle
            _convert(source, path)
            if bundle := _cached(source, path):
                return bundle
    except OSError as error:
        raise ModelUnavailable(f"The model can't be loaded: {error}.") from None
    raise ModelUnavailable(
        f"The quantised model {path} doesn't match its fingerprint, though it was just made. "
        "Check the disk and the memory, or reinstall stega-bot."
    )
