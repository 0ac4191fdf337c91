"""The page without its screens, as web/test/device.ts has it, and a host that can misbehave."""

import json
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type

from bot.web import SOURCES, build
from bot.web.site import site_of
from stega_core.model.weights import Weights
from tests.web.browsers import CACHE, tiny_bundle

PATIENCE = 120
"""In seconds. It only ends a test that would hang."""

MAINTENANCE = b"<!doctype html><title>Back soon</title><p>Back soon"


@cache
def device_files():
    with build.staged(CACHE) as stage:
        shutil.copytree(SOURCES / "test", stage / "test")
        return build.files_in(build.assemble(stage, "test/device.ts"))


@cache
def other_bundle():
    """As large as the tiny model, with other bits."""
    bundle = tiny_bundle()
    arrays = {**bundle.weights.arrays, "0.qkv": -bundle.weights.arrays["0.qkv"][::-1].copy()}
    return replace(bundle, weights=Weights(bundle.weights.shape, arrays))


def files_of(page=None, **models):
    """A site's files. By default it has "tiny" and "other", in a dozen pieces each."""
    models = models or {"tiny": tiny_bundle(), "other": other_bundle()}
    site = site_of(page or device_files(), models, piece_bytes=1 << 16)
    return {name: b"".join(content) for name, content in site.items()}


class Host:
    """A static host that sends no header of ours. A test may change its fields at any time."""

    def __init__(self, files):
        self.files, self.asked = files, []
        self.maintenance = False
        """Whether it answers everything with one HTML page, and the status 200."""
        self._held, self._changed = set(), threading.Condition()

    @property
    def listings(self):
        return json.loads(self.files["models.json"])

    @listings.setter
    def listings(self, listings):
        self.files["models.json"] = json.dumps(listings).encode()

    def pieces(self, name="tiny"):
        [model] = [one for one in self.listings if one["name"] == name]
        return [f"models/{model['fingerprint'][:16]}/{n}.bin" for n in range(len(model["pieces"]))]

    def asked_for_pieces(self):
        return [name for name in self.asked if name.startswith("models/")]

    def hold(self, *names):
        """Whoever asks for these gets no answer, until `hold` is next called."""
        with self._changed:
            self._held = set(names)
            self._changed.notify_all()

    def wait_for_request(self, name, count=1):
        with self._changed:
            assert self._changed.wait_for(lambda: self.asked.count(name) >= count, PATIENCE)

    def answer(self, name):
        with self._changed:
            self.asked.append(name)
            self._changed.notify_all()
            self._changed.wait_for(lambda: name not in self._held, 2 * PATIENCE)
        if self.maintenance:
            return MAINTENANCE, "text/html"
        return self.files.get(name), guess_type(name)[0] or "application/octet-stream"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content, kind = self.server.host.answer(self.path.removeprefix("/") or "index.html")
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(content or b"")

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def hosting(files):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.host = host = Host(files)
        server.handle_error = lambda *_: None  # A browser may leave before its answer.
        host.address = f"http://127.0.0.1:{server.server_port}/"
        host.stop = lambda: (host.hold(), server.shutdown(), server.server_close())
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield host
        finally:
            host.stop()


class Device:
    """`device("isKept(model('tiny'))")` evaluates that in the page."""

    def __init__(self, context, host):
        self.page, self.host = context.new_page(), host
        self.page.set_default_timeout(1000 * PATIENCE)

    def __call__(self, expression):
        deadline = f"new Promise((_, fail) => setTimeout(fail, {1000 * PATIENCE}, 'it hung'))"
        return self.page.evaluate(f"Promise.race([{expression}, {deadline}])")

    def open(self):
        self.page.goto(self.host.address)
        self.page.get_by_text("started", exact=True).wait_for()
        return self

    def until(self, condition):
        self.page.wait_for_function(f"() => {condition}", polling=20)

    def downloads(self):
        """Each one's stage and pieces, by its model's name."""
        entry = "[one.model.name, [one.stage, Math.round(one.share * one.model.pieces.length)]]"
        return self(f"Object.fromEntries(downloads.value.map((one) => {entry}))")

    def shelf(self):
        """What is kept of the models."""
        addresses = self.page.evaluate(
            "async () => (await (await caches.open('tales-models')).keys()).map(({ url }) => url)"
        )
        names = (address.removeprefix(self.host.address) for address in addresses)
        return {name for name in names if name.startswith("models/")}


@contextmanager
def device_at(browser, files=None, script=None, **options):
    """A first visit. `script` runs before the page's own."""
    with hosting(files or files_of()) as host, browser.new_context(**options) as context:
        if script:
            context.add_init_script(script)
        yield Device(context, host).open()
