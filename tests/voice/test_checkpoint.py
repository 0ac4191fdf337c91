"""Which revision of Whisper is used, and when the hub is asked for it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import snapshot_download

from bot.settings import Settings
from bot.voice import checkpoint
from bot.voice.checkpoint import checkpoint_folder

DEFAULT = Settings.model_fields["whisper_model"].default
PINNED = "911407f4214e0e1d82085af863093ec0b66f9cd6"
OTHER = "0" * 40


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The paths asked of a hub on loopback that has nothing, with a cache in `tmp_path`."""
    paths = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response_only(404)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        here = {"endpoint": f"http://127.0.0.1:{hub.server_port}", "cache_dir": tmp_path}
        monkeypatch.setattr(
            checkpoint, "snapshot_download", lambda name, **o: snapshot_download(name, **o, **here)
        )
        yield paths
        hub.shutdown()


def cached(cache, revision):
    repository = cache / f"models--{DEFAULT.replace('/', '--')}"
    folder = repository / "snapshots" / revision
    folder.mkdir(parents=True)
    for name in checkpoint._NEEDED:
        (folder / name).touch()
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs" / "main").write_text(revision)
    return folder


def test_a_cached_model_is_found_at_its_revision_without_the_hub(tmp_path, asked):
    pinned, newer = cached(tmp_path, PINNED), cached(tmp_path, OTHER)
    assert checkpoint_folder(DEFAULT) == pinned
    assert checkpoint_folder(f"{DEFAULT}@{OTHER}") == checkpoint_folder(f"{DEFAULT}@main") == newer
    assert checkpoint_folder(str(newer)) == newer
    assert asked == []


def test_a_download_that_was_cut_short_is_taken_up_again(tmp_path, asked):
    (cached(tmp_path, PINNED) / "tokenizer.json").unlink()
    with pytest.raises(OSError, match="downloaded whole"):
        checkpoint_folder(DEFAULT)
    assert asked and all(PINNED in path for path in asked)
