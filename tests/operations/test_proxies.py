"""Telegram and the model hub, behind real proxies on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import urlsplit

import pytest

from bot.errors import SettingsError
from bot.sandbox.process import environment
from bot.settings import load_settings, proxies
from tests.harness.proxies import PASSWORD, proxy

CONFIG, COMMIT = b'{"model_type": "through the proxy"}', "a" * 40
DOWNLOAD_THEN_RUN = """from bot.cli import main, terminal
from stega_core.model.loading import model_folder
terminal.settings(); model_folder("a/b"); main()"""
"""`stega models download` would go on to convert it, which takes seconds of imports."""


class _Hub(BaseHTTPRequestHandler):
    """It has one model, of one file."""

    def do_GET(self):
        entry = {"type": "file", "path": "config.json", "size": len(CONFIG), "oid": "b" * 40}
        model = {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": "config.json"}]}
        listing = json.dumps([entry] if "/tree/" in self.path else model).encode()
        body = listing if self.path.startswith("/api/") else CONFIG
        self.send_response(200)
        for header in {"Content-Length": len(body), "ETag": "b" * 40}.items():
            self.send_header(*header)
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("scheme", "variable", "place"),
    [("socks5", "ALL_PROXY", ".env"), ("socks", "all_proxy", ""), ("http", "HTTP_PROXY", ".env")],
)
def test_telegram_and_a_download_go_through_the_proxy_that_doctor_names(
    sandbox, hub, tmp_path, scheme, variable, place
):
    account, telegram = sandbox.add_bot("a_bot"), urlsplit(sandbox.url).port
    settings = {"bot_token": account.token, "data_dir": tmp_path, "cache_dir": tmp_path}
    settings |= {"use_workers": True, "HF_HOME": tmp_path / "hub", "HF_HUB_OFFLINE": 0}
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    variables = {k: v for k, v in environment(sandbox, settings).items() if "PROX" not in k.upper()}
    with proxy(scheme, telegram, hub.server_port) as relay:
        if place:
            (tmp_path / place).write_text(f"{variable}={relay.url}\n")
        else:
            variables[variable] = relay.url
        done = subprocess.run(
            [sys.executable, "-c", DOWNLOAD_THEN_RUN, "doctor"],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
            timeout=180,
        )
    assert "ok    token: @a_bot" in done.stdout, done.stderr
    assert set(relay.reached) == {telegram, hub.server_port}
    assert [path.read_bytes() for path in tmp_path.glob("hub/**/config.json")] == [CONFIG]
    for what in ("Telegram", "model downloads"):
        assert f"://{relay.shown} ({variable.upper()}), for {what}" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, clear=True):
        yield tmp_path / ".env"


def test_an_http_proxy_in_the_file_covers_encrypted_calls_and_every_download(clean):
    clean.write_text("http_proxy=ann:otter@127.0.0.1:1\nNO_PROXY=near.test")
    load_settings()
    assert proxies.route("https://far.test") == "http://127.0.0.1:1 (HTTPS_PROXY)"
    assert proxies.route("https://near.test") is None
    assert os.environ["HF_HUB_DISABLE_XET"] == "1"


@pytest.mark.parametrize(
    "address",
    ["socks4://otter:1", "tg://proxy?secret=otter", "http://a:12/otter@h", "http://a:otter#@h:1"],
)
def test_a_proxy_that_cannot_work_is_refused_without_being_shown(clean, address):
    clean.write_text(f"ALL_PROXY={address}")
    with pytest.raises(SettingsError, match="ALL_PROXY must be like") as refusal:
        load_settings()
    assert "otter" not in str(refusal.value)
    os.environ["ALL_PROXY"] = address
    load_settings()  # A command that needs no network still runs.
    with pytest.raises(SettingsError, match="ALL_PROXY must be like"):
        proxies.check()
