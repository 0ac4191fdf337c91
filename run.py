"""Sets stega-bot up in .venv with the tested versions, and runs it.

    python3 run.py           the demo, or the bot once a token is set
    python3 run.py test      the tests; further arguments go to pytest
    python3 run.py COMMAND   any `stega` command, such as init or doctor

It uses only the standard library, since nothing is installed yet, and only the syntax of
Python 3.8, so that an old one is told what to do.
"""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin" / "python")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
OLDEST, NEWEST = (3, 11), (3, 15)

_MORE_EXTRAS = {"test": "dev,study,web,", "study": "study,", "preference": "study,", "web": "web,"}
_HAS_TOKEN = """
from bot.settings import load_settings
settings = load_settings()
print("yes" if settings.bot_token or settings.bot_token_file else "")
"""
_OWN_SOURCE = re.compile(
    r"^(global|install|:env:)\.(index-url|extra-index-url|find-links|no-index)='[^']", re.MULTILINE
)
_PROGRESS = re.compile(r"Downloading \S+ \(\d\d+\.\d MB\)")


class Machine(NamedTuple):
    python: tuple[int, ...]
    system: str
    cpu: str
    release: tuple[int, ...]
    """Of macOS, or on Linux of glibc. Empty if there is neither."""


def this_machine() -> Machine:
    libc, libc_version = platform.libc_ver()
    release = platform.mac_ver()[0] or (libc_version if libc == "glibc" else "")
    return Machine(
        tuple(sys.version_info[:2]),
        platform.system(),
        platform.machine() if sys.maxsize > 2**32 else "32-bit",
        tuple(map(int, re.findall(r"\d+", release)[:2])),
    )


def obstacle(machine: Machine) -> str | None:
    """Why stega-bot can't be installed there, and what to do. The limits are PyTorch's."""
    python, system, cpu, release = machine
    docker = "build deploy/Dockerfile and run it in Docker"
    if system.startswith(("Windows", "CYGWIN", "MSYS", "MINGW")):
        return "On Windows, stega-bot runs in WSL. Run `wsl --install`, then this inside it."
    if system not in ("Linux", "Darwin"):
        return f"PyTorch has no build for {system}. Use Linux, in a virtual machine if need be."
    if system == "Darwin" and cpu != "arm64":
        return (
            f"PyTorch has no build for an Intel Mac: {docker}. If this Mac has Apple silicon, "
            "this Python is an Intel one: install an arm64 Python, and run this with it."
        )
    if system == "Darwin" and release < (13,):
        return f"stega-bot needs macOS 13 or newer. Upgrade it, or {docker}."
    if system == "Linux" and cpu not in ("x86_64", "aarch64"):
        return (
            f"PyTorch has no build for {cpu} Linux. Use a 64-bit system on x86-64 or Arm, "
            "such as the 64-bit Raspberry Pi OS."
        )
    if system == "Linux" and release < (2, 28):
        return f"PyTorch needs glibc 2.28 or newer, which this Linux lacks. Instead, {docker}."
    newest = (3, 14) if system == "Darwin" and release < (14,) else NEWEST
    if not OLDEST <= python <= newest:
        first, last, this = (".".join(map(str, version)) for version in (OLDEST, newest, python))
        return (
            f"stega-bot needs Python {first} to {last} here, and this is {this}. "
            f"Install one of those, and run this with it, as in `python{last} run.py`."
        )
    return None


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def find_compiler() -> str | None:
    """One that runs: a Mac has a `cc` even before its tools are installed."""
    usual = [sysconfig.get_config_var("CC") or "cc", "cc", "gcc", "clang"]
    for compiler in [os.environ["CC"]] if os.getenv("CC") else usual:
        command = [*shlex.split(compiler), "--version"]
        if shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode:
            return compiler
    return None


def pip_has_own_source() -> bool:
    """Whether a variable or a file has given pip an index or links."""
    command = [PYTHON, "-m", "pip", "config", "list"]
    return bool(_OWN_SOURCE.search(subprocess.run(command, capture_output=True, text=True).stdout))


def pip_install(*arguments: str, compiler: str | None = None) -> None:
    """Shows the slow steps as they begin. The rest goes to a log, whose end a failure shows."""
    command = [PYTHON, "-u", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
    log = VENV / "install.log"
    pip = subprocess.Popen(
        [*command, "-c", "constraints.txt", *arguments],
        cwd=ROOT,
        env={**os.environ, **({"CC": compiler} if compiler else {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    lines = []
    for line in pip.stdout or ():
        lines.append(line)
        if step := _PROGRESS.search(line):
            tell(f"  {step[0]}")
        elif re.search(r"Building editable for .*started", line):
            tell("  Building stega-bot")
        elif line.startswith("Installing collected packages"):
            tell(f"  Unpacking the packages: {line.count(',') + 1}")
    log.write_text("".join(lines), encoding="utf-8")
    if pip.wait():
        tell("".join(lines[-15:]).rstrip())
        sys.exit(f"The installation failed, and {log} has the rest. Run this again to go on.")


def make_venv() -> None:
    if not find_spec("ensurepip"):
        package = f"python3.{sys.version_info[1]}-venv"
        sys.exit(f"This Python lacks python3-venv. On Debian or Ubuntu: sudo apt install {package}")
    if subprocess.run([sys.executable, "-m", "venv", str(VENV)]).returncode:
        sys.exit(f"{VENV} can't be made, for the reason above.")


def install(extras: str) -> None:
    """Does nothing if these extras were installed from these very files."""
    inputs = [ROOT / name for name in ("pyproject.toml", "setup.py", "constraints.txt")]
    inputs += sorted(ROOT.glob("stega_core/model/kernels/*.[ch]"))
    built = any(ROOT.glob("stega_core/model/_kernels*"))
    version = zlib.crc32(b"".join(path.read_bytes() for path in inputs))
    stamps = [stamp.name.split("-")[2] for stamp in VENV.glob(f"installed-{version}-*")]
    done = any(set(extras.split(",")) <= set(stamp.split(",")) for stamp in stamps)
    if done and (built or (VENV / "had-compiler").exists() or not find_compiler()):
        return
    if reason := obstacle(this_machine()):
        sys.exit(reason)
    if not (VENV / "bin" / "pip").exists():
        make_venv()
    tell(f"Installing into {VENV}. This takes a few minutes, once.")
    if not (compiler := find_compiler()):
        fix = "xcode-select --install" if sys.platform == "darwin" else "sudo apt install gcc"
        tell(
            "There is no C compiler, so stega-bot will be about ten times slower. "
            f"Install one (`{fix}`), and the next run will use it."
        )
    if platform.system() == "Linux":
        if pip_has_own_source():
            tell(
                "PyTorch comes from the index or links that pip was given. If that means gigabytes "
                f"of CUDA libraries, add {CPU_INDEX} to PIP_EXTRA_INDEX_URL."
            )
        else:
            tell("Fetching PyTorch's CPU build.")
            pip_install("--index-url", CPU_INDEX, "--no-deps", "torch")
    tell("Fetching the packages.")
    pip_install("-e", f".[{extras}]", compiler=compiler)
    for stamp in [*VENV.glob("installed-*"), *VENV.glob("had-compiler")]:
        if not stamp.name.startswith(f"installed-{version}-"):
            stamp.unlink()
    (VENV / f"installed-{version}-{extras}").touch()
    if compiler:
        (VENV / "had-compiler").touch()
        if not any(ROOT.glob("stega_core/model/_kernels*")):
            tell(f"`{compiler}` couldn't build the fast kernels. Are the C headers installed?")
    tell("Installed. Where a message says `stega X`, run `python3 run.py X`.")


def main(arguments: list[str]) -> None:
    try:
        install(_MORE_EXTRAS.get("".join(arguments[:1]), "") + "postgres,voice")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to go on.")
    except OSError as error:
        sys.exit(f"The installation failed: {error}.")
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        spread = ["-n", "3", "--dist", "loadfile", "--no-loadscope-reorder"]  # Many tests wait.
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *spread, *arguments[1:]])
    if not arguments:  # If the settings are wrong, the demo says how.
        token = subprocess.run([PYTHON, "-P", "-c", _HAS_TOKEN], capture_output=True).stdout.strip()
        arguments = ["bot" if token else "demo"]
        if not token:
            tell("No token is set, so this is the demo. `python3 run.py init` sets one.")
    os.execv(PYTHON, [PYTHON, "-P", "-m", "bot", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
