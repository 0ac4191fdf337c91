"""The page's speed and memory, against the released page's: `python -m tests.web.bench`.

Each page has a browser of its own and its default model, and they take turns to hide the same
secrets under a passphrase. It needs a clone, and Linux for /proc.
"""

import argparse
import json
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import stega_core
from stega_core.formats.v3.context import VoiceContext
from stega_core.model.loading import load_bundle
from stega_core.story.context import Predictor
from stega_core.story.voices import VOICES
from stega_lab.study.commits import running
from stega_lab.study.corpus import SECRETS
from tests.web.browsers import CHROMIUM, OFFLINE_FLAGS, chromium, core_with
from tests.web.visits import PASSPHRASE, PHONE, Visit

RELEASE = "cd727ba"
TEXT = (
    "Nora kept a small bakery by the harbor, and every morning she set a warm loaf on the step for "
    "the ferry pilot. One day in March the loaf was still there at noon. She took off her apron, "
    "locked the door and walked down to the water, where the boats were knocking gently against "
    "the pier. The pilot sat on a crate with a wet gray dog in his arms, and he looked up."
)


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


class ReleasedVisit(Visit):
    """At the released page, which is a form."""

    def arrived(self):
        self.root.get_by_role("tablist").wait_for()
        return self

    def new_passphrase(self):
        self.fill(passphrase=PASSPHRASE)

    def settle(self):
        self.root.locator("progress").wait_for(state="detached", timeout=600_000)

    def written(self):
        self.settle()
        return self.box("Story").input_value()

    def reveal(self, text):
        self.find("tab", "Read").click()
        self.fill(story=text, passphrase=PASSPHRASE)
        self.press("Reveal")
        self.settle()
        return self.box("Secret").input_value()


class Contender:
    """A first visit. The workers share the page's process, so they count in its figures."""

    def __init__(self, stack, playwright, commit):
        server = stack.enter_context(running(commit, "bot", "web", "--port", 0))
        stack.callback(server.terminate)
        address, folder = (
            server.stdout.readline().strip(),
            stack.enter_context(TemporaryDirectory()),
        )
        options = {"executable_path": CHROMIUM, "args": OFFLINE_FLAGS, "locale": "en", **PHONE}
        context = playwright.chromium.launch_persistent_context(folder, **options)
        stack.callback(context.close)
        self.visit = (ReleasedVisit if commit else Visit)(context.pages[0]).open(address)
        self.visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        self.file = json.loads(context.request.get(f"{address}models.json").body())[0]["bytes"]
        processes = context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        pids = [one["id"] for one in processes["processInfo"] if one["type"] == "renderer"]
        idle = {pid: _bytes_of(pid, "VmRSS") for pid in pids}
        self.visit.new_passphrase()
        self.hide(b"This one downloads the model.")
        alive = [pid for pid in pids if Path(f"/proc/{pid}").exists()]
        self.pid = max(alive, key=lambda pid: _bytes_of(pid, "VmHWM"))
        self.idle = idle[self.pid]

    def hide(self, secret):
        """The seconds from the press to the story, by the page's own clock."""
        self.secret = secret.decode()
        self.visit.fill(secret=self.secret)
        self.visit.page.evaluate(STOPWATCH)
        self.visit.press("Hide")
        seconds = self.visit.page.evaluate("stopwatch")
        self.story = self.visit.written()
        return seconds

    def timed_hide(self, secret):
        began, seconds = _cpu_seconds(self.pid), self.hide(secret)
        figures = {"hide, s": seconds, "hide, CPU s": _cpu_seconds(self.pid) - began}
        return figures | {"words": len(self.story.split())}

    def memory(self):
        """After it has also read its last story."""
        assert self.visit.reveal(self.story) == self.secret
        peak = _bytes_of(self.pid, "VmHWM")
        sizes = {"process idle, MB": self.idle / 1e6, "process at its peak, MB": peak / 1e6}
        return sizes | {"growth / model's file": (peak - self.idle) / self.file}


STOPWATCH = """() => {
  window.stopwatch = new Promise((done) => {
    let began;
    const observer = new MutationObserver(() => {
      if (document.querySelector("progress")) began ??= performance.now();
      else if (began) done((performance.now() - began) / 1000), observer.disconnect();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
}"""


def _bytes_of(pid, field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def _cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def compare(count):
    with sync_playwright() as playwright, ExitStack() as stack:
        pages = [Contender(stack, playwright, commit) for commit in (RELEASE, None)]
        print(f"{f'Mean of {count}':<24} {RELEASE:>10} {'this tree':>10} {'ratio':>10}", flush=True)
        rounds = [[page.timed_hide(secret) for page in pages] for secret in SECRETS[:count]]
        released, ours = (
            {name: mean(hide[name] for hide in hides) for name in hides[0]} | page.memory()
            for page, hides in zip(pages, zip(*rounds, strict=True), strict=True)
        )
    for name, figure in ours.items():
        print(f"{name:<24} {released[name]:10.2f} {figure:10.2f} {figure / released[name]:10.2f}")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--secrets", type=int, default=10, help="how many of the everyday ones")
    options.add_argument("--engine", metavar="MODEL", help="tokens a second against native instead")
    arguments = options.parse_args()
    if arguments.engine:
        speeds(arguments.engine, 5)
    else:
        compare(arguments.secrets)
