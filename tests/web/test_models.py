"""Downloading, checking and keeping a model, and choosing among several."""

import hashlib
import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import stega_core
from bot.web.site import site_of
from stega_core import Identity, Model
from stega_core.model.weights import Weights
from tests.web.browsers import page_files, tiny_bundle
from tests.web.visits import PASSPHRASE, Site, pieces_of, tiny_site, visiting

IN_THE_WORKER = """{
  const Real = Blob;
  window.Blob = class extends Real {
    constructor(parts, options) {
      super(options?.type === "text/javascript" ? [%s, ...parts] : parts, options);
    }
  };
}"""


def in_the_worker(script):
    """A script for the page, which makes its worker start as on a lesser device."""
    return IN_THE_WORKER % json.dumps(f"{script};\n")


def other_bundle():
    """As large as the tiny model, with other bits."""
    bundle = tiny_bundle()
    arrays = {**bundle.weights.arrays, "0.qkv": -bundle.weights.arrays["0.qkv"][::-1].copy()}
    return replace(bundle, weights=Weights(bundle.weights.shape, arrays))


def test_nothing_is_downloaded_before_its_size_is_shown_and_then_it_works_offline(browser):
    site = Site(tiny_site())
    with visiting(browser, site) as visit:
        expect(visit.page.get_by_text("downloads its writer: 1 MB")).to_be_visible()
        visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        assert site.asked_for_pieces() == []
        visit.press("Download now")
        expect(visit.find("button", "Hide")).to_be_visible()
        expect(visit.page.get_by_text("downloads its writer")).to_be_hidden()
        assert site.asked_for_pieces() == pieces_of(site)
        devtools = visit.page.context.new_cdp_session(visit.page)
        problems = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {problem["errorId"] for problem in problems} <= {"in-incognito"}

        visit.stop_server()
        visit.page.reload()
        assert visit.reveal(visit.hide("offline")) == "offline"


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda piece: [piece[:-1]], "arrived damaged"),
        (lambda piece: [piece[:99], bytes([piece[99] ^ 1]), piece[100:]], "arrived damaged"),
        (lambda piece: None, "download stopped"),
    ],
    ids=["truncated", "altered", "absent"],
)
def test_a_bad_piece_is_refused_and_the_download_resumes(browser, harm, words):
    site = Site(tiny_site())
    pieces = pieces_of(site)
    right, site[pieces[-2]] = site[pieces[-2]], harm(b"".join(site[pieces[-2]]))
    with visiting(browser, site) as visit:
        assert words in visit.hide("kept")
        assert site.asked_for_pieces() == pieces[:-1] + [pieces[-2]] * 2
        site[pieces[-2]] = right
        site.asked.clear()
        visit.page.reload()
        assert visit.reveal(visit.hide("kept")) == "kept"
        assert site.asked_for_pieces() == pieces[-2:]


def test_a_kept_piece_that_was_damaged_is_fetched_again(browser):
    site = Site(tiny_site())
    with visiting(browser, site) as visit:
        story, piece = visit.hide("kept"), pieces_of(site)[3]
        visit.page.evaluate(
            "async name => (await caches.open('tales-models')).put(name, new Response('x'))", piece
        )
        site.asked.clear()
        visit.page.reload()
        assert visit.reveal(story) == "kept"
        assert site.asked_for_pieces() == [piece]

        visit.tab("Settings")
        visit.press("Delete download")
        visit.tab("Write")
        visit.page.reload()
        expect(visit.page.get_by_text("downloads its writer")).to_be_visible()


def test_a_file_that_is_not_its_fingerprints_is_refused(browser):
    site = tiny_site()
    [listing] = json.loads(b"".join(site["models.json"]))
    listing["fingerprint"] = listing["fingerprint"][:16] + "0" * 48
    site["models.json"] = [json.dumps([listing]).encode()]
    with visiting(browser, site) as visit:
        assert "arrived damaged" in visit.hide("secret")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (in_the_worker("Math = Object.create(Math, {LOG2E: {value: 1.44}})"), "calculates differ"),
        (
            in_the_worker("WebAssembly.Memory = class { constructor() { throw RangeError() } }"),
            "memory",
        ),
        (in_the_worker("WebAssembly.validate = () => false"), "WebAssembly SIMD"),
        (in_the_worker("throw Error()"), "Something went wrong"),
    ],
    ids=["inexact", "memory", "SIMD", "crash"],
)
def test_a_device_that_cannot_run_the_model_is_told_plainly(browser, script, words):
    with visiting(browser, tiny_site(), script) as visit:
        assert words in visit.hide("secret")
        visit.faults.clear()


def test_a_model_too_large_for_the_memory_is_refused_before_its_download(browser):
    site = Site(site_of(page_files(), {"huge": Huge(tiny_bundle())}, piece_bytes=1 << 18))
    with visiting(browser, site) as visit:
        assert "short of memory" in visit.hide("secret")
        assert site.asked_for_pieces() == pieces_of(site)[:1]


class Huge:
    """Its header asks for more than WebAssembly's 4 GiB."""

    def __init__(self, bundle):
        kind, lines, *self._arrays = bundle.chunks()
        self._lines = kind + lines.replace(b'"|i1", [4096, 32]', b'"|i1", [70000000, 32]')
        self.fingerprint = hashlib.sha256(b"".join(self.chunks())).hexdigest()

    def chunks(self):
        return [self._lines, *self._arrays]


def test_with_no_storage_it_still_works_and_says_so(browser):
    full = "Cache.prototype.put = () => Promise.reject(new DOMException('', 'QuotaExceededError'))"
    script = (
        f"{in_the_worker(full)}; delete window.indexedDB; delete Navigator.prototype.serviceWorker"
    )
    with visiting(browser, tiny_site(), script) as visit:
        story = visit.hide("fleeting")
        expect(visit.page.get_by_text("no room to keep the writer")).to_be_visible()
        assert visit.reveal(story) == "fleeting"
        visit.add("Ann", Identity.generate().card("0" * 64))
        expect(visit.names).to_have_text(["Ann"])
        expect(visit.page.get_by_text("This browser keeps nothing")).to_be_visible()


def test_a_story_by_another_model_is_offered_a_download_and_a_card_picks_the_model(browser):
    other, ann = Model("other", other_bundle(), threads=1), Identity.generate()
    [story] = stega_core.hide_with_passphrase(other, PASSPHRASE, "by the other")
    with visiting(browser, tiny_site(other=other_bundle())) as visit:
        own = visit.hide("by the first")
        assert "No secret" in visit.reveal(story)
        visit.press("Try “other”: 1 MB")
        assert visit.finish("Secret") == "by the other"
        assert visit.reveal(own) == "by the first"

        book = stega_core.AddressBook(ann, {"Page": stega_core.Card.parse(visit.card())})
        assert book.contacts["Page"].model == tiny_bundle().fingerprint[:8]
        visit.add("Ann", ann.card(other.fingerprint))
        assert (
            stega_core.open_from_contacts(other, book, visit.hide("hi", to="Ann")).secret == b"hi"
        )


def test_a_language_takes_a_model_that_writes_it(browser):
    site = Site(tiny_site(other=other_bundle()))
    listings = json.loads(b"".join(site["models.json"]))
    listings[0]["languages"], listings[1]["languages"] = ["en"], ["en", "es"]
    site["models.json"] = [json.dumps(listings).encode()]
    with visiting(browser, site) as visit:
        visit.find("combobox", "Language").select_option("de")
        assert stega_core.LANGUAGES["de"].models[0] in visit.hide("nein")
        visit.find("combobox", "Language").select_option("es")
        visit.press("Download now")
        expect(
            visit.page.get_by_text(re.compile("downloads its|Downloading|Waking"))
        ).to_be_hidden()
        assert site.asked_for_pieces() == pieces_of(site, 1)
