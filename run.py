"""Sets stega-bot up in .venv with the tested versions, and runs it.

    python3 run.py           the demo, or the bot once a token is set
    python3 run.py test      the tests; further arguments go to pytest
    python3 run.py COMMAND   any `stega` command, such as init or doctor

It uses only the standard library, since nothing is installed yet.
"""

import os
import subprocess
import sys
import venv
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin" / "python")

_MORE_EXTRAS = {"test": "dev,study,", "study": "study,", "preference": "study,"}
_HAS_TOKEN = """
from bot.settings import load_settings
settings = load_settings()
print("yes" if settings.bot_token or settings.bot_token_file else "")
"""


def install(extras: str) -> None:
    """Does nothing if these extras were installed from these very files."""
    inputs = [ROOT / name for name in ("pyproject.toml", "setup.py", "constraints.txt")]
    inputs += sorted(ROOT.glob("stega_core/model/kernels/*.[ch]"))
    version = zlib.crc32(b"".join(path.read_bytes() for path in inputs))
    if any(VENV.glob(f"installed-{version}-*{extras}*")):
        return
    print(f"Installing into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
        if sys.platform == "linux" and not os.getenv("PIP_EXTRA_INDEX_URL"):
            print(
                "To be spared gigabytes of CUDA libraries, stop this, set PIP_EXTRA_INDEX_URL to "
                "PyTorch's CPU index, and run it again.",
                file=sys.stderr,
            )
    pip = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "-q",
        "--disable-pip-version-check",
        "-c",
        "constraints.txt",
    ]
    subprocess.run([*pip, "-e", f".[{extras}]"], cwd=ROOT, stdout=sys.stderr, check=True)
    for stamp in VENV.glob("installed-*"):
        if not stamp.name.startswith(f"installed-{version}-"):
            stamp.unlink()
    (VENV / f"installed-{version}-{extras}").touch()
    print("Installed. Where a message says `stega X`, run `python3 run.py X`.", file=sys.stderr)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("stega-bot needs Python 3.11 or newer.")
    try:
        install(_MORE_EXTRAS.get("".join(arguments[:1]), "") + "postgres,voice")
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, for the reason above. Run this again to go on.")
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadfile", *arguments[1:]])
    if not arguments:  # If the settings are wrong, the demo says how.
        token = subprocess.run([PYTHON, "-P", "-c", _HAS_TOKEN], capture_output=True).stdout.strip()
        arguments = ["bot" if token else "demo"]
        if not token:
            print("No token is set, so this is the demo. `run.py init` sets one.", file=sys.stderr)
    os.execv(PYTHON, [PYTHON, "-P", "-m", "bot", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
