"""The page against the native engine on one thread, and its memory: `python -m tests.web.bench`.

The memory is read from /proc, so that part needs Linux.
"""

import argparse
import re
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import stega_core
from bot.web.site import site_of
from stega_core.formats.v3.context import VoiceContext
from stega_core.model.loading import load_bundle
from stega_core.story.context import Predictor
from stega_core.story.voices import VOICES
from tests.web.browsers import chromium, core_with, page_files, profile, serving
from tests.web.visits import Visit

TEXT = (
    "Nora kept a small bakery by the harbor, and every morning she set a warm loaf on the step for "
    "the ferry pilot. One day in March the loaf was still there at noon. She took off her apron, "
    "locked the door and walked down to the water, where the boats were knocking gently against "
    "the pier. The pilot sat on a crate with a wet gray dog in his arms, and he looked up."
)
SECRET = "Meet me at the old bridge at nine."
WATCH = """{
  let last = performance.now();
  window.stall = 0;
  setInterval(() => { stall = Math.max(stall, -last + (last = performance.now())); }, 10);
}"""


def native_speed(model, rows):
    """As `speed` in web/test/harness.ts."""
    context, predictor = VoiceContext(model, VOICES["en", "message"]), Predictor()
    tokens = context.encode(TEXT)

    def job():
        draft = context.draft(stega_core.PROFILES["default"], tokens[:1])
        yield from predictor.logits(context, tokens[:1])
        began = time.perf_counter()
        for start in range(1, len(tokens), rows):
            chunk = tokens[start : start + rows]
            seen = tokens[: start + len(chunk) - 1]
            logits = yield from predictor.logits(context, seen, len(chunk))
            for row, token in zip(logits, chunk, strict=True):
                draft.table(row)
                draft.extend([token])
        return (len(tokens) - 1) / (time.perf_counter() - began)

    return model.engine.run([job()])[0]


def speeds(source, count):
    model = stega_core.load_model(source, threads=1)
    with chromium() as browser, core_with(browser, load_bundle(source)) as core:
        contenders = {
            f"native ({model.backend}), writing": lambda: native_speed(model, 1),
            "the page, writing": lambda: core.speed(TEXT, 1),
            "the page, reading": lambda: core.speed(TEXT, 32),
        }
        _, *rounds = [[run() for run in contenders.values()] for _ in range(count + 1)]
    for name, figures in zip(contenders, zip(*rounds, strict=True), strict=True):
        print(f"{name}: {median(figures):.1f} tokens/s ({min(figures):.1f} to {max(figures):.1f})")
    print(f"the page's writing / native: {median(page / own for own, page, _ in rounds):.2f}")
    print(f"the page's reading / writing: {median(read / write for _, write, read in rounds):.2f}")


def _bytes_of(pid, field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def memory(source):
    """A first visit. The worker shares the page's process, so its share is the process's growth."""
    bundle = load_bundle(source)
    site, size = site_of(page_files(), {source: bundle}), sum(map(len, bundle.chunks()))
    with TemporaryDirectory() as folder, serving(site) as address, profile(folder) as context:
        visit = Visit(context.pages[0]).open(address)
        visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        processes = context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        pids = [one["id"] for one in processes["processInfo"] if one["type"] == "renderer"]
        idle = {pid: _bytes_of(pid, "VmRSS") for pid in pids}
        visit.page.evaluate(WATCH)
        times = [time.perf_counter()]
        visit.press("Download now")
        visit.find("button", "Hide").wait_for(timeout=600_000)
        times.append(time.perf_counter())
        story = visit.hide(SECRET)
        times.append(time.perf_counter())
        assert visit.reveal(story) == SECRET
        times.append(time.perf_counter())
        assert "No secret" in visit.reveal(story, "a wrong passphrase")
        alive = [pid for pid in pids if Path(f"/proc/{pid}").exists()]
        peak, before = max((_bytes_of(pid, "VmHWM"), idle[pid]) for pid in alive)
        stall = visit.page.evaluate("stall")
    for name, began, ended in zip(
        ("loading", "hiding", "revealing"), times, times[1:], strict=False
    ):
        print(f"{name}: {ended - began:.1f} s")
    print(f"the model's file: {size / 1e6:.0f} MB")
    print(f"the process: {before / 1e6:.0f} MB idle, and {peak / 1e6:.0f} MB at its peak")
    print(f"its growth / the file: {(peak - before) / size:.2f}")
    print(f"the longest wait for a 10 ms timer in the page: {stall:.0f} ms")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--model", default=stega_core.DEFAULT_MODEL)
    options.add_argument("--rounds", type=int, default=5)
    arguments = options.parse_args()
    memory(arguments.model)
    if arguments.rounds:
        speeds(arguments.model, arguments.rounds)
