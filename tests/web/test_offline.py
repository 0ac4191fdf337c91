"""The service worker: the page opens whatever its host does, and takes shared text."""

import json
from pathlib import Path
from secrets import token_hex

import pytest

from stega_core.limits import MAX_TEXT_CHARS
from tests.web.browsers import CHROMIUM, OFFLINE_FLAGS
from tests.web.devices import (
    MAINTENANCE,
    PATIENCE,
    Device,
    device_at,
    files_of,
    hosting,
    other_bundle,
)
from tests.web.test_models import round_trip

RELEASED_WORKER = Path(__file__).parents[1] / "released/offline-cd727ba.js"
UPDATE = """navigator.serviceWorker.getRegistration().then(async (registration) => {
  await registration.update();
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (!["activated", "redundant"].includes(worker.state))
    await new Promise((changed) => (worker.onstatechange = changed));
  return worker.state;
})"""
SHARE = """([{ action, method, enctype, params }, text, file]) => {
  const form = Object.assign(document.createElement("form"), { action, method, enctype });
  form.onformdata = ({ formData }) => {
    formData.append(params.text, text);
    if (file) formData.append(params.files[0].name, new File([file], "chat.txt"));
  };
  document.body.appendChild(form).submit();
}"""
"""The request that a share sheet makes. The form has no fields, since a browser stores those."""


def installed(device):
    device.until("navigator.serviceWorker.controller")
    return device


def test_once_its_model_is_here_it_works_whatever_the_host_does(browser):
    with device_at(browser) as device:
        host = installed(device).host
        assert round_trip(device)

        host.maintenance = True
        assert round_trip(device.open())
        assert device("hide('write', 'other', 'hi')") == "ModelUnavailable"
        assert not device.shelf() & set(host.pieces("other"))

        host.hold(*host.files)
        assert round_trip(device.open())

        host.stop()
        assert round_trip(device.open())


@pytest.mark.parametrize("fault", ["hung", "maintenance"])
def test_a_first_visit_opens_without_its_list_of_models_and_takes_it_later(browser, fault):
    files = files_of()
    with hosting(dict(files)) as host, browser.new_context() as context:
        if fault == "hung":
            host.hold("models.json")
        else:
            host.files["models.json"] = MAINTENANCE
        device = Device(context, host).open()
        device.until(f"listing.value === '{'pending' if fault == 'hung' else 'failed'}'")
        host.files = files
        host.hold()
        device("startModels()")
        device.until("listing.value === 'ready'")
        assert round_trip(device)


@pytest.mark.parametrize("name", ["index.html", "models.json"])
def test_an_update_with_a_wrong_file_is_refused_and_the_page_still_opens_offline(browser, name):
    with device_at(browser) as device:
        host = installed(device).host
        host.files["offline.js"] += b"// Another version."
        right, host.files[name] = host.files[name], MAINTENANCE
        assert device(UPDATE) == "redundant"
        assert device.open()("listings.value.length") == 2
        host.files[name] = right
        assert device(UPDATE) == "activated"
        host.stop()
        assert device.open()("listings.value.length") == 2


def test_a_page_that_the_browser_evicted_is_kept_again(browser):
    with device_at(browser) as device:
        installed(device)(
            "caches.keys().then((all) => Promise.all(all.map((n) => caches.delete(n))))"
        )
        device.open().until("listing.value === 'ready'")
        device.host.stop()
        assert device.open()("listings.value.length") == 2


def test_the_page_needs_no_second_file_and_says_what_to_do_if_it_arrives_cut_short(browser):
    files = files_of()
    with device_at(browser, {"index.html": files["index.html"]}) as device:
        advice = device.page.get_by_text("load this address again")
        assert advice.is_hidden()
        device.host.files["index.html"] = files["index.html"][:-1000]
        device.page.reload()
        advice.wait_for()


def test_shared_text_reaches_the_page_once_and_neither_the_host_nor_the_disk(browser, tmp_path):
    files, secret = files_of(), token_hex(12)
    text, chat = f"Привет & {secret}?\nA second line", f"A file with {secret}"
    huge, cut = "x" * 9 * MAX_TEXT_CHARS, "x" * 8 * MAX_TEXT_CHARS
    options = {"executable_path": CHROMIUM, "args": OFFLINE_FLAGS}
    with (
        hosting(files) as host,
        browser.browser_type.launch_persistent_context(tmp_path, **options) as context,
    ):
        device = installed(Device(context, host).open())
        problems = context.new_cdp_session(device.page).send("Page.getInstallabilityErrors")
        assert problems["installabilityErrors"] == []
        target = json.loads(files["app.webmanifest"])["share_target"]
        target["action"] = host.address + target["action"]
        for given, expected in [([text, ""], text), (["", chat], chat), (["", huge], cut)]:
            device.page.goto("about:blank")
            device.page.evaluate(SHARE, [target, *given])
            device.page.wait_for_url(host.address, timeout=1000 * PATIENCE)
            device.until("window.shared?.value")
            assert device("shared.value") == expected
        assert round_trip(device.open()) and device("shared.value") is None
    assert set(host.asked) <= set(files)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert host.address.encode() in stored
    assert not any(secret.encode(code) in stored for code in ("ascii", "utf-16-le"))


def test_the_released_service_worker_gives_way_and_its_model_needs_no_download(browser):
    """Its page is a stand-in, which keeps a model as that release did."""
    released = dict.fromkeys(["app.css", "app.js"], b"") | {
        "index.html": b"<script>navigator.serviceWorker.register('offline.js')</script>started",
        "offline.js": RELEASED_WORKER.read_bytes(),
    }
    with device_at(browser, files_of() | released) as device:
        host = installed(device).host
        device(f"caches.open('tales-models').then((shelf) => shelf.addAll({host.pieces()}))")
        host.files = files_of(other=other_bundle())  # The new site has dropped that model.
        assert device.open()("'isKept' in window") is False
        assert device(UPDATE) == "activated"
        host.stop()
        assert round_trip(device.open())
        assert device("listings.value.map(({ name }) => name)") == ["other", "tiny"]
        assert device("caches.match('app.js')") is None
