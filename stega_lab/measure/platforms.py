"""Has pip resolve the pins, from wheels alone and installing nothing, on each platform of run.py's.

It needs pip 25.3 or newer. pip's --platform chooses the wheels, but leaves the markers as this
machine has them, so each run is told the other machine's too.
"""

import argparse
import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import run

Platform = tuple[run.Machine, list[str], str]
"""A machine, the tags of its wheels, and its kernel's version."""

EXTRAS = "dev", "postgres", "study", "voice", "web"

_PIP = """
import json, sys
from pip._vendor.packaging import markers
from pip._internal.cli.main import main
there = markers.default_environment() | json.loads(sys.argv[1])
markers.default_environment = lambda: dict(there)
sys.exit(main(sys.argv[2:]))
"""


def _linux(cpu: str) -> Platform:
    tags = [f"manylinux_2_{minor}_{cpu}" for minor in range(17, 29)] + [f"manylinux2014_{cpu}"]
    return run.Machine((), "Linux", cpu, (2, 28)), tags, "#1 SMP"


def _mac(release: int) -> Platform:
    kernel = f"Darwin Kernel Version {release + 9}.6.0"
    return run.Machine((), "Darwin", "arm64", (release, 0)), [f"macosx_{release}_0_arm64"], kernel


PLATFORMS = {
    "linux-x86_64": _linux("x86_64"),
    "linux-aarch64": _linux("aarch64"),
    "macos-13": _mac(13),
    "macos-14": _mac(14),
}


def markers(name: str, minor: int) -> dict[str, str]:
    machine, _, kernel = PLATFORMS[name]
    return {
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.0",
        "platform_system": machine.system,
        "sys_platform": machine.system.lower(),
        "platform_machine": machine.cpu,
        "platform_version": kernel,
    }


def supported() -> Iterator[tuple[str, int]]:
    for name, (machine, _, _) in PLATFORMS.items():
        for minor in range(run.OLDEST[1], run.NEWEST[1] + 1):
            if not run.obstacle(machine._replace(python=(3, minor))):
                yield name, minor


def dry_run(python: Path, name: str, minor: int) -> subprocess.CompletedProcess[str]:
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text())["project"]
    extras = (project["optional-dependencies"].get(extra, []) for extra in EXTRAS)
    command: list[str | Path] = [
        *(python, "-c", _PIP, json.dumps(markers(name, minor)), "install", "--dry-run"),
        *("--ignore-installed", "--only-binary=:all:", "--use-feature=fast-deps"),
        *(f"--platform={tag}" for tag in PLATFORMS[name][1]),
        *(f"--python-version=3.{minor}", "-c", run.ROOT / "constraints.txt"),
        *project["dependencies"],
        *(requirement for extra in extras for requirement in extra),
    ]
    return subprocess.run(command, capture_output=True, text=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="such as macos-13/3.12; by default, all")
    parser.add_argument("--python", type=Path, default=sys.executable, help="the one with that pip")
    options, failures = parser.parse_args(), 0
    for name, minor in supported():
        if not options.only or f"{name}/3.{minor}" in options.only:
            result = dry_run(options.python, name, minor)
            chosen = result.stdout.rpartition("Would install")[2].split()
            torch = [package for package in chosen if package.startswith("torch-")]
            failures += bool(result.returncode)
            outcome = (
                result.stderr[-600:] if result.returncode else f"{len(chosen)} with {torch[0]}"
            )
            print("FAIL" if result.returncode else "ok  ", f"{name}/3.{minor}", outcome, flush=True)
    sys.exit(failures > 0)
