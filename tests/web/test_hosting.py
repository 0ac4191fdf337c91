"""`stega web`, and the build behind it."""

import hashlib
import json
import select
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from bot.cli.web import web
from bot.sandbox.process import environment
from bot.web import SOURCES, build, site
from stega_core import SMALL_MODEL
from stega_core.model.pins import DEFAULT_MODEL, MULTILINGUAL_MODEL, OLDER_MODEL, PINS
from stega_core.model.shelf import Shelf
from tests.web.browsers import CACHE, page_files, tiny_bundle
from tests.web.devices import other_bundle

ROOT = Path(__file__).parents[2]


def test_an_export_has_the_page_and_the_model_with_its_fingerprint(deploy):
    deployment = deploy()
    done = deployment.run("web", "--export", "out/page", "--model", SMALL_MODEL)
    folder = deployment.folder / "out/page"
    listing = "sha256sum " + " ".join(sorted(page_files())) + " | sha256sum"
    expected = subprocess.check_output(listing, shell=True, cwd=folder, timeout=60)
    assert done.stdout.split() == expected.split()[:1]
    [model] = json.loads((folder / "models.json").read_bytes())
    pieces = sorted(folder.glob("models/*/*"), key=lambda path: int(path.stem))
    whole = b"".join(map(Path.read_bytes, pieces))
    assert hashlib.sha256(whole).hexdigest() == PINS[SMALL_MODEL].fingerprint
    (ordinary := folder / "ordinary").touch()
    assert {path.stat().st_mode for path in pieces} == {ordinary.stat().st_mode}
    assert (model["languages"], model["bytes"]) == (["en"], sum(p.stat().st_size for p in pieces))
    shutil.rmtree(folder)
    assert deployment.run("web", "--export", "out/page", "--port", 1).returncode == 2


def test_an_export_drops_an_earlier_ones_models_and_nothing_else(tmp_path):
    page = {"index.html": b"page"}
    site.export(site.site_of(page, {"a": tiny_bundle(), "b": other_bundle()}, 1 << 16), tmp_path)
    others = ["CNAME", "models/mine/0.bin", f"models/{other_bundle().fingerprint[:16]}/notes.bin"]
    for name in others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    site.export(newer := site.site_of(page, {"a": tiny_bundle()}), tmp_path)
    assert set(build.files_in(tmp_path)) == {*newer, *others}
    site.export(site.site_of(page, {"b": other_bundle()}), tmp_path)
    assert not (tmp_path / "models" / tiny_bundle().fingerprint[:16]).exists()


@pytest.mark.parametrize("own", [DEFAULT_MODEL, MULTILINGUAL_MODEL])
def test_an_export_has_the_older_model_and_fits_github_pages(own, tmp_path, monkeypatch):
    exported = {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STEGA_MODEL", own)
    monkeypatch.setattr(Shelf, "installed", lambda _: list(PINS))
    monkeypatch.setattr("bot.cli.web.interrupt_on_signals", lambda: None)
    monkeypatch.setattr("stega_core.model.loading.load_bundle", lambda name, _: PINS[name])
    monkeypatch.setattr(site, "site_of", lambda _, models: exported.update(models) or {})
    done = CliRunner().invoke(web, ["--export", "out"], catch_exceptions=False)
    assert list(exported) == [own, SMALL_MODEL, OLDER_MODEL]
    assert sum(pin.size for pin in exported.values()) < 0.9 * site.HOST_BYTES
    assert ("left out" in done.stderr) == (own == DEFAULT_MODEL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_it_serves_only_the_site_until_it_is_stopped_even_as_a_background_job(deploy, stop):
    deployment = deploy()
    command = [sys.executable, "-m", "bot", "web", "--model", SMALL_MODEL, "--port", "0"]
    server = subprocess.Popen(
        ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command],
        env=environment(deployment.sandbox, deployment.settings),
        cwd=deployment.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        assert select.select([server.stdout], [], [], 600)[0], "it printed no address"
        address = httpx.URL(server.stdout.readline().strip())
        with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
            index = client.get("/?startapp=x")
            assert (address.host, index.content) == ("127.0.0.1", page_files()["index.html"])
            assert "default-src 'none'" in index.headers["Content-Security-Policy"]
            for path in ("/.env", "/models/", "/%2e%2e/pyproject.toml"):
                assert client.get(path).status_code == 404
            assert client.post("/private").status_code == 405
            assert client.head("/").headers["Content-Length"] == str(len(index.content))
            if stop == signal.SIGINT:
                second = deployment.run("web", "--model", SMALL_MODEL, "--port", address.port)
                assert second.returncode == 1 and b"is in use" in second.stderr
            server.send_signal(stop)  # With a connection still open.
            assert server.communicate(timeout=30)[1].endswith("Ctrl-C stops the server.\n")
        assert server.returncode == 0
    finally:
        server.kill()
        server.wait(30)


@pytest.mark.skipif(SOURCES.name != "web", reason="it needs a checkout")
def test_a_wheel_builds_the_same_bytes_in_another_place(tmp_path):
    ignored = shutil.ignore_patterns("node_modules", "__pycache__", "*.so")
    for name in ("bot", "stega_core", "migrations", "web"):
        shutil.copytree(ROOT / name, tmp_path / "source" / name, ignore=ignored)
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, tmp_path / "source")
    wheel = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-x", "-o", tmp_path]
    # With no compiler for the native kernels, which the page doesn't need.
    subprocess.run(wheel, cwd=tmp_path / "source", env={"CC": "false"}, check=True, timeout=300)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")

    expected, cache = build.digest(page_files()), tmp_path / "cache"
    cache.mkdir()
    for packages in CACHE.glob("packages-*/"):
        (cache / packages.name).symlink_to(packages)
    script = """import pathlib, sys; from bot.web import build
print(build.SOURCES.name, build.digest(build.page_files(pathlib.Path(sys.argv[1]))))"""
    output = subprocess.check_output(
        [sys.executable, "-c", script, cache], cwd=tmp_path / "installed", timeout=600
    )
    assert output.decode().split() == ["stega_web", expected]


def test_the_lock_file_names_no_registry_and_pins_every_package():
    packages = json.loads((SOURCES / "package-lock.json").read_bytes())["packages"]
    assert all(
        "resolved" not in one and "integrity" in one for name, one in packages.items() if name
    )
