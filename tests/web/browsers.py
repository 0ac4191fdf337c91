"""Sites on this machine's loopback, and a Chromium that reaches nothing else."""

import asyncio
import io
import json
import os
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from PIL import Image, ImageFilter
from platformdirs import user_cache_path
from playwright.sync_api import sync_playwright

from bot.web import SOURCES, build, server, tools
from bot.web.site import site_of
from stega_lab.measure import tiny

CACHE = user_cache_path("stega-bot") / "web"
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
OFFLINE_FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-gpu", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Each window would start renderers for the browser's own address bar, which no test sees.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess,"
    "MediaRouter,OptimizationHints,Translate,HttpsUpgrades,PaintHolding",
]


@cache
def page_files():
    return build.page_files(CACHE)


@cache
def harness_files():
    with build.staged(CACHE) as stage:
        shutil.copytree(SOURCES / "test", stage / "test")
        tools.bundle(stage, "test/harness.ts", "harness.js")
        return {
            "index.html": b'<meta charset="utf-8"><script src="harness.js"></script>',
            "harness.js": (stage / "harness.js").read_bytes(),
        }


@cache
def tiny_bundle():
    """The page's draws can't be seeded, so its model must end its sentences readily."""
    with patch.object(tiny, "Model", lambda name, bundle, **_: bundle):
        return tiny.tiny_model(full_stop=4.5)


@contextmanager
def serving(site):
    """The server reads `site` at each request, so a test may change it."""
    address, stopped = Future(), Future()

    async def serve():
        async with server.serving(site, 0) as given:
            address.set_result(given)
            await asyncio.wrap_future(stopped)

    with ThreadPoolExecutor() as threads:
        threads.submit(asyncio.run, serve())
        try:
            yield address.result(60)
        finally:
            stopped.set_result(None)


@contextmanager
def chromium(camera=None):
    """Its camera shows what `show_to_camera` last put in the file `camera`."""
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}"]
    with sync_playwright() as playwright:
        arguments = OFFLINE_FLAGS + (flags if camera else [])
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        yield browser
        browser.close()


def show_to_camera(camera, png):
    """As a hand holds it: tilted, a little out of focus, and in poor light."""
    code = Image.open(io.BytesIO(png)).convert("L").resize((520, 520), Image.Resampling.BILINEAR)
    frame = Image.new("L", (1280, 720), 120)
    frame.paste(code.rotate(7, Image.Resampling.BICUBIC, expand=True, fillcolor=120), (330, 60))
    frame = frame.filter(ImageFilter.GaussianBlur(0.8)).point(lambda level: 50 + level // 2)
    header = b"YUV4MPEG2 W1280 H720 F5:1 Ip A1:1 C420jpeg\nFRAME\n"
    camera.write_bytes(header + frame.tobytes() + b"\x80" * (1280 * 720 // 2))


@contextmanager
def profile(folder, **options):
    """A browser as a person has it, with its storage on disk. Other contexts keep it in memory."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            os.fspath(folder), executable_path=CHROMIUM, args=OFFLINE_FLAGS, **options
        )
        yield context
        context.close()


class Core:
    """The TypeScript core. `core.fold(text)` calls the function of web/test/harness.ts."""

    def __init__(self, page):
        self._page = page

    def each(self, name, calls):
        script = "async ([name, calls]) => JSON.stringify(await each(name, JSON.parse(calls)))"
        return json.loads(self._page.evaluate(script, [name, json.dumps(list(calls))]))

    def __getattr__(self, name):
        return lambda *given: self.each(name, [given])[0]


@contextmanager
def core_with(browser, *bundles):
    """The first model is loaded."""
    site = site_of(harness_files(), {bundle.fingerprint: bundle for bundle in bundles})
    with serving(site) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        core = Core(page)
        if bundles:
            assert core.load(bundles[0].fingerprint) is None
        yield core
