"""run.py's choices, with no network: real pip reads its settings, and installs from a folder."""

import os
import shutil
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

import run
from stega_lab.measure import platforms


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        (((3, 12), "Windows", "AMD64", ()), "wsl --install"),
        (((3, 12), "MINGW64_NT-10.0", "x86_64", ()), "wsl --install"),
        (((3, 12), "FreeBSD", "amd64", ()), "Use Linux"),
        (((3, 12), "Darwin", "x86_64", (14, 1)), "Intel Mac"),
        (((3, 12), "Darwin", "arm64", (12, 7)), "macOS 13"),
        (((3, 15), "Darwin", "arm64", (13, 6)), "python3.14 run.py"),
        (((3, 12), "Linux", "32-bit", (2, 36)), "64-bit Raspberry Pi OS"),
        (((3, 12), "Linux", "x86_64", ()), "glibc 2.28"),
        (((3, 9), "Linux", "aarch64", (2, 31)), "Python 3.11 to 3.15"),
        (((3, 16), "Linux", "x86_64", (2, 41)), "this is 3.16"),
    ],
)
def test_a_machine_that_cannot_work_is_told_before_anything_is_made(
    machine, advice, tmp_path, monkeypatch
):
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "this_machine", lambda: run.Machine(*machine))
    with pytest.raises(SystemExit, match=advice):
        run.main([])
    assert not run.VENV.exists()


def test_every_platform_has_one_pin_for_each_package():
    assert run.obstacle(run.this_machine()) is None
    lines = (run.ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert len(list(platforms.supported())) == 19
    for name, minor in platforms.supported():
        there = platforms.markers(name, minor)
        names = [pin.name for pin in pins if not pin.marker or pin.marker.evaluate(there)]
        assert sorted(names) == sorted({pin.name for pin in pins})


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """An empty project, in which pip has no settings."""
    for name in ("pyproject.toml", "setup.py", "constraints.txt", ".venv/bin/pip"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    return tmp_path


@pytest.fixture
def installs(checkout, monkeypatch):
    calls = []
    monkeypatch.setattr(run, "pip_install", lambda *arguments, **_: calls.append(arguments))
    monkeypatch.setattr(run, "this_machine", lambda: run.Machine((3, 11), "Linux", "x86_64", (3,)))
    monkeypatch.setattr(run.platform, "system", lambda: "Linux")
    return calls


@pytest.mark.parametrize("source", [None, "PIP_INDEX_URL", "PIP_FIND_LINKS", "file"])
def test_torch_comes_from_its_cpu_index_unless_pip_has_a_source(
    source, checkout, installs, monkeypatch
):
    monkeypatch.setenv("PIP_TIMEOUT", "5")
    if source == "file":
        (checkout / "pip.conf").write_text(f"[global]\nextra-index-url = {checkout.as_uri()}\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(checkout / "pip.conf"))
    elif source:
        monkeypatch.setenv(source, checkout.as_uri())
    run.install("voice")
    torch = [] if source else [("--index-url", run.CPU_INDEX, "--no-deps", "torch")]
    assert installs == [*torch, ("-e", ".[voice]")]


def test_it_installs_again_only_for_a_new_extra_a_changed_file_or_a_new_compiler(
    checkout, installs, monkeypatch, capsys
):
    def installed(extras):
        installs.clear()
        run.install(extras)
        return bool(installs)

    monkeypatch.setattr(run, "pip_has_own_source", lambda: True)
    monkeypatch.setenv("CC", "no-such-compiler")
    assert installed("study,web,voice") and "no C compiler" in capsys.readouterr().err
    assert not installed("study,voice") and installed("dev,voice") and not installed("web")
    monkeypatch.setenv("CC", shutil.which("true"))
    assert installed("voice") and "couldn't build" in capsys.readouterr().err
    assert not installed("voice")
    (checkout / "constraints.txt").write_text("a==1")
    assert installed("voice")


def test_a_python_without_venv_names_the_package(checkout, installs, monkeypatch):
    shutil.rmtree(run.VENV)
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        run.install("voice")


def test_pips_warnings_stay_in_the_log_and_its_failure_is_shown(checkout, capfd):
    with zipfile.ZipFile(checkout / "a-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("a-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: a\nVersion: 1\n")
        wheel.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("a-1.dist-info/RECORD", "")
    offline = "--no-index", "-f", ".", "-f", "absent", "--target", "site"
    run.pip_install(*offline, "a")
    assert capfd.readouterr() == ("", "  Unpacking the packages: 1\n")
    assert "WARNING" in (run.VENV / "install.log").read_text()
    with pytest.raises(SystemExit, match="Run this again"):
        run.pip_install(*offline, "b")
    assert "No matching distribution found for b" in capfd.readouterr().err
