"""Nothing leaves the device, and someone who picks it up finds nothing."""

import json
import re
import threading
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from bot.web.site import export
from stega_core import AddressBook, Room, RoomHolder, reveal_with
from stega_core.keys.address_book.chain import today
from tests.web.browsers import CHROMIUM, profile, serving
from tests.web.visits import (
    PASSCODE,
    PASSPHRASE,
    PHONE,
    Site,
    Visit,
    a_card,
    held_back,
    line_of,
    pieces_of,
    story_in,
    tiny_site,
    visiting,
)

SECRET = "the-key-is-under-the-mat"
STORED = """() => navigator.locks.request("tales-records", async () => {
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
    if (!name.startsWith("tales-page"))
      found[name] = (await (await caches.open(name)).keys()).map((request) => request.url);
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const plain = (_, value) =>
    value instanceof ArrayBuffer || ArrayBuffer.isView(value) ? hex(new Uint8Array(value)) : value;
  return JSON.parse(JSON.stringify(found, plain));
})"""
KEEP_READING = """async () => {
  const result = (asked) => new Promise((done) => (asked.onsuccess = () => done(asked.result)));
  const opening = indexedDB.open("neighbour");
  opening.onupgradeneeded = () => opening.result.createObjectStore("things").put(1, 1);
  const database = await result(opening);
  const things = database.transaction("things").objectStore("things");
  await result(things.openCursor());
  window.isReading = true;
  window.stopped = (async () => {
    while (window.isReading) await result(things.get(1));
    database.close();
  })();
}"""
STOP_READING = """() => navigator.locks.request("tales-records", () => {
  window.isReading = false;
  return window.stopped;
})"""
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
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


def found_in(visit, folder, private):
    """Those of these that the page's storage, or any file of the profile, has in any usual form."""
    haystacks = [json.dumps(visit.page.evaluate(STORED), ensure_ascii=False).encode()]
    for path in folder.rglob("*"):
        with suppress(OSError):  # It is a folder, or the browser has just deleted it.
            haystacks.append(path.read_bytes())
    found = set()
    for one in private:
        raw = one.encode() if isinstance(one, str) else one
        forms = [raw, raw.hex().encode(), b64encode(raw)[:-4]]
        forms += [form.decode("latin-1").encode("utf-16-le") for form in forms]
        if any(form in haystack for form in forms for haystack in haystacks):
            found.add(one)
    return found


def expect_gone(visit, folder, private):
    """The browser compacts its files a moment after a database is deleted."""
    deadline = time.monotonic() + 60
    while (found := found_in(visit, folder, private)) and time.monotonic() < deadline:
        visit.page.wait_for_timeout(250)
    assert found == set()


def test_a_profile_holds_no_secret_and_once_locked_or_erased_no_name_or_key(tmp_path, tiny):
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    room = Room.create("Gardeners", "Barnaby", tiny.fingerprint, today())
    friend, folder = a_card(), tmp_path / "profile"
    secrets = {SECRET, "the-other-secret", PASSPHRASE, PASSCODE, line_of(room)}
    names = {"Gardeners", "Annabel", "Wilhelmina", "Bookworms"}

    def talk():
        visit.join(line_of(room), "Wilhelmina")
        visit.hide(SECRET)
        visit.add("Annabel", friend)
        visit.new_passphrase(name="Bookworms")
        assert visit.reveal(story_in(tiny, room, "the-other-secret")) == "the-other-secret"
        identity = AddressBook.unsealed(visit.backup(), PASSPHRASE).identity.material
        return {identity, friend.key, room.chains[0].key}

    def erase():
        visit.press("Settings", "Erase everything", "Yes, erase")
        visit.says("Everything is erased")

    # A thread of its own, since the file's other browser holds this one's event loop.
    def scenario():
        nonlocal visit
        with serving(tiny_site()) as address, profile(folder, locale="en", **PHONE) as context:
            visit = Visit(context.pages[0]).open(address)
            keys = talk()
            everything = secrets | names | keys | {"Barnaby"}
            assert found_in(visit, folder, everything) == names | keys
            visit.set_passcode()
            visit.press("Lock")
            expect(visit.box("First words")).to_be_visible()
            expect_gone(visit, folder, everything)

            visit.reload().unlock()
            visit.enter("Gardeners")
            expect(visit.secrets).to_have_text([SECRET, "the-other-secret"])
            vault = bytes.fromhex(re.search("[0-9a-f]{600}", str(visit.page.evaluate(STORED)))[0])
            assert found_in(visit, folder, {vault[:60]})
            visit.settings("Remove the passcode", "Yes, remove")
            visit.find("button", "Set a passcode").wait_for()
            assert found_in(visit, folder, everything) == names | keys
            visit.enter("Gardeners")
            visit.page.evaluate(KEEP_READING)  # An open cursor keeps the browser's old files.
            visit.press("Details", "Leave the room", "Yes, leave")
            visit.page.evaluate(STOP_READING)
            expect_gone(visit, folder, {room.chains[0].key, "Gardeners", vault[:60]})
            visit.page.evaluate("void indexedDB.deleteDatabase('neighbour')")
            erase()
            assert visit.page.evaluate(STORED) == NOTHING
            expect_gone(visit, folder, everything)

    visit = None
    with ThreadPoolExecutor() as threads:
        threads.submit(scenario).result()


def test_a_page_that_is_left_locks_and_its_history_lasts_a_week(browser, tiny):
    def leave_for(seconds):
        visit.page.evaluate(HIDE, True)
        expect(visit.page.locator("main")).to_be_hidden()
        visit.page.clock.fast_forward(1000 * seconds)
        visit.page.evaluate(HIDE, False)

    site, room = tiny_site(), Room.create("Garden", "Bob", tiny.fingerprint, today())
    with visiting(browser, site) as visit:
        visit.page.clock.install()
        visit.reload().new_passphrase()
        visit.press("Set a passcode")
        visit.fill(passcode=PASSCODE, type_it_again="402971")
        visit.says("can guess six digits within hours")
        visit.press("Set the passcode")
        expect(visit.alert).to_contain_text("The two differ")
        other = visit.another_tab()
        visit.set_passcode()
        expect(other.box("First words")).to_be_visible()
        other.page.close()

        with held_back(site, pieces_of(site)[1]):
            visit.join(line_of(room), "Ann")
            visit.start_hiding(SECRET)
            leave_for(20)
            expect(visit.secrets).to_have_text([SECRET])
            leave_for(70)
            expect(visit.box("First words")).to_be_visible()
        visit.page.evaluate("location.hash = 'story=handed over'")
        visit.page.wait_for_url(lambda address: "story" not in address)
        visit.fill(first_words="The fox")
        visit.press("Write")
        visit.settle()
        expect(visit.box("Tale")).to_have_value(re.compile("^…(?!The fox)"))
        for screen in ("Settings", "Back"):
            visit.press(screen)
            telling = "secret|pass|key|lock|hid|room|card|contact|garden|friends"
            expect(
                visit.page.locator("#app label, #app p, #app button, #app h1, #app h2").filter(
                    has_text=re.compile(rf"\b({telling})", re.I)
                )
            ).to_have_count(0)
        visit.unlock()
        expect(visit.box("Paste")).to_have_value("handed over")
        visit.enter("Garden")
        assert room.id.hex() not in visit.page.evaluate("JSON.stringify(history.state)")
        story = visit.written()
        assert reveal_with(tiny, [RoomHolder([room], today())], story)[0].secret == SECRET.encode()

        leave_for(6 * 86400)
        visit.reload().unlock()
        expect(visit.secrets).to_have_text([SECRET])
        visit.page.clock.fast_forward(2 * 86400_000)
        visit.unlock()
        expect(visit.title).to_have_text("Garden")
        expect(visit.secrets).to_have_count(0)
        assert visit.reveal(story) == SECRET
        visit.enter("Friends")
        expect(visit.box("Secret")).to_be_visible()
        visit.page.clock.fast_forward(24 * 86400_000)
        visit.unlock()
        assert "No secret" in visit.reveal(story)


def test_a_whole_visit_to_an_export_asks_only_for_its_files(browser, tmp_path):
    site, requests, elsewhere = tiny_site(), [], Site({})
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
        visit.add("Annabel", a_card())
        assert visit.reveal(visit.hide(SECRET, to="Annabel")) == SECRET
        card = visit.card()
        sent, faults = [(one.method, one.url, one.post_data) for one in requests], visit.faults[:]

        with serving(elsewhere) as other:
            assert visit.page.workers
            for place in (visit.page, *visit.page.workers):
                reach = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
                assert place.evaluate(reach, other) == "refused"

        later = heard[loading:]
        second = Visit(context.new_page()).open(address)
        visit.settings("Erase everything", "Yes, erase")
        for one in (visit, second):
            one.says("Everything is erased")
        assert visit.page.evaluate(STORED) == NOTHING
        assert visit.page.evaluate("navigator.serviceWorker.getRegistration().then(Boolean)")
        visit.press("Start again")
        visit.says("None yet.")

    assert faults == [] and elsewhere.asked == []
    assert all(re.match(r"GET \S+/(offline.js|models.json) ", request) for request in later)
    files = {address, *(address + name for name in site)}
    assert {url for _, url, _ in sent if not url.startswith("blob:")} <= files
    assert {(method, body) for method, _, body in sent} == {("GET", None)}
    for private in (SECRET, PASSPHRASE[:5], card, "Annabel"):
        assert private not in "".join(heard)
