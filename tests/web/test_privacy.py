"""Nothing leaves the device, nothing secret is stored, and erasing leaves nothing."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from playwright.sync_api import expect

from bot.web.site import export
from stega_core import AddressBook, Identity
from tests.web.browsers import serving
from tests.web.visits import PASSPHRASE, Site, Visit, tiny_site, visiting

SECRET = "the-key-is-under-the-mat"
STORED = """async () => {
  const found = { local: { ...localStorage }, session: { ...sessionStorage } };
  found.cookie = document.cookie;
  for (const { name } of await indexedDB.databases()) {
    const result = (asked) => new Promise((done) => (asked.onsuccess = () => done(asked.result)));
    const database = await result(indexedDB.open(name));
    for (const store of database.objectStoreNames)
      found[name] = await result(database.transaction(store).objectStore(store).getAll());
    database.close();
  }
  for (const name of await caches.keys())
    found[name] = (await (await caches.open(name)).keys()).map((request) => request.url);
  for (const one of await navigator.serviceWorker.getRegistrations()) found.worker = one.scope;
  return found;
}"""
NOTHING = {"local": {}, "session": {}, "cookie": ""}


@contextmanager
def static_host(folder):
    """One that sends no header of ours. It gives its address, and each request as it arrived."""
    heard = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            heard.append(f"{self.requestline}\n{self.headers}")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", heard
        finally:
            server.shutdown()


def test_a_whole_visit_to_an_export_asks_only_for_its_files(browser, tmp_path):
    site, requests = tiny_site(), []
    export(site, tmp_path / "some/sub path")
    with static_host(tmp_path) as (origin, heard), browser.new_context(locale="en") as context:
        context.on("request", lambda request: requests.append(request))
        address = f"{origin}some/sub%20path/"
        visit = Visit(context.new_page()).open(address)
        visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        story = visit.hide(SECRET)
        loading = len(heard)

        visit.page.goto(f"{address}#story={quote(story, safe='')}")
        assert visit.reveal(story) == SECRET
        visit.add("Annabel", Identity.generate().card("0" * 64))
        letter = visit.hide(SECRET, to="Annabel")
        assert visit.reveal(letter, "") == SECRET
        card = visit.card()
        visit.press("Export a backup")
        visit.box("Passphrase").fill(PASSPHRASE)
        book = AddressBook.unsealed(visit.download("Save as a file"), PASSPHRASE)
        stored = str(visit.page.evaluate(STORED))
        sent = [(one.method, one.url, one.post_data) for one in requests]

    assert len(heard) == loading and visit.faults == []
    files = {address, *(address + name for name in site)}
    assert {url for _, url, _ in sent if not url.startswith("blob:")} <= files
    assert {(method, body) for method, _, body in sent} == {("GET", None)}
    paths = {f"GET /{url.removeprefix(origin)} HTTP/1.1" for url in files}
    assert {request.partition("\n")[0] for request in heard} == paths
    assert "Annabel" in stored
    for private in (SECRET, PASSPHRASE, story[:20], letter[:20]):
        assert private not in stored
    for private in (SECRET, PASSPHRASE[:5], card, "Annabel", book.identity.material.hex()):
        assert private not in "".join(heard)


def test_on_any_host_the_policy_keeps_the_page_and_its_worker_to_their_origin(browser, tmp_path):
    export(tiny_site(), tmp_path)
    elsewhere = Site({})
    with static_host(tmp_path) as (address, _), serving(elsewhere) as other:
        with browser.new_context(locale="en") as context:
            visit = Visit(context.new_page()).open(address)
            visit.hide(SECRET)
            for place in (visit.page, *visit.page.workers):
                reach = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
                assert place.evaluate(reach, other) == "refused"
            assert len(visit.page.workers) == 1
        assert elsewhere.asked == []


def test_erasing_leaves_nothing_in_any_tab(browser):
    with visiting(browser, tiny_site()) as visit:
        other = visit.another_tab()
        other.hide(SECRET)
        card = visit.card()
        visit.add("Ann", Identity.generate().card("0" * 64))
        visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        assert len(visit.page.evaluate(STORED)) == len(NOTHING) + 4

        visit.tab("Settings")
        visit.press("Erase everything")
        visit.press("Yes, erase")
        for one in (visit, other):
            expect(one.page.get_by_role("status")).to_contain_text("Everything is erased")
            expect(one.page.get_by_role("textbox")).to_have_count(0)
        assert visit.page.evaluate(STORED) == NOTHING
        visit.press("Start again")
        assert visit.card() != card
        expect(visit.names).to_have_count(0)
