"""What the released page stored is whole after an update through its service worker."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bot.web import SOURCES
from bot.web.build import files_in
from bot.web.site import site_of
from stega_core import SMALL_MODEL, AddressBook, Card, Identity
from stega_core.model.loading import load_bundle
from tests import vectors
from tests.web.browsers import CACHE, page_files, serving
from tests.web.visits import PASSPHRASE, PHONE, Visit

RELEASE = "cd727ba"
VECTOR = json.loads((vectors.FOLDER / "v2.json").read_bytes())["2: contact"]
IDENTITY = Identity(bytes.fromhex(VECTOR["identity"]))
CONTACTS = {name: Card.parse(line) for name, line in VECTOR["contacts"].items()}
STORE = """([identity, contacts]) => new Promise((done) => {
  const book = {
    identity: Uint8Array.from(identity),
    contacts: contacts.map(([name, key, model]) => (
      { name, card: { key: Uint8Array.from(key), model } })),
  };
  const opening = indexedDB.open("tales");
  opening.onupgradeneeded = () => opening.result.createObjectStore("things");
  opening.onsuccess = () => {
    const writing = opening.result.transaction("things", "readwrite");
    writing.objectStore("things").put(book, "book");
    writing.objectStore("things").put({ style: "diary" }, "choices");
    writing.oncomplete = () => done();
  };
})"""
"""As the release stored it. Like the release, it leaves the database open."""
UPDATE = """async () => {
  const { serviceWorker } = navigator;
  const changed = new Promise((done) => (serviceWorker.oncontrollerchange = done));
  await (await serviceWorker.ready).update();
  await changed;
}"""


def frozen_worker():
    """The release's own service worker, byte for byte, around a page with no screens."""
    files = dict.fromkeys(["app.css", "app.webmanifest", "icon.png", "icon.svg"], b"")
    return files | {
        "index.html": b'<script src="app.js"></script>',
        "app.js": b'navigator.serviceWorker.register("offline.js")',
        "offline.js": (Path(__file__).parents[1] / f"released/offline-{RELEASE}.js").read_bytes(),
    }


def built_release(folder):
    """The whole released page, from git's history."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=SOURCES.parent, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    subprocess.run(["tar", "x", "-C", folder], input=archive.stdout, check=True)
    code = "import pathlib, sys, bot.web.build as b; b.page_files(pathlib.Path(sys.argv[1]))"
    cache, settings = CACHE.with_name(f"web-{RELEASE}"), os.environ | {"PYTHONPATH": str(folder)}
    subprocess.run([sys.executable, "-c", code, cache], cwd=folder, env=settings, check=True)
    [built] = cache.glob("page-*")
    return files_in(built)


def use_release(visit):
    visit.find("tab", "Write").wait_for()
    visit.find("radio", "Diary").check()
    visit.find("tab", "Contacts").click()
    visit.press("Import a backup")
    backup = AddressBook(IDENTITY, CONTACTS).sealed(PASSPHRASE).encode()
    visit.pick("Choose a file", "backup.txt", backup)
    visit.page.get_by_role("dialog").get_by_role("textbox").fill(PASSPHRASE)
    visit.page.get_by_role("dialog").locator("[type=submit]").click()
    expect(visit.page.locator(".rows li")).to_have_count(len(CONTACTS))


def test_the_identity_and_contacts_are_there_and_a_format_2_story_opens(
    browser, thorough, tmp_path
):
    models = {SMALL_MODEL: load_bundle(SMALL_MODEL)}
    site = site_of(built_release(tmp_path) if thorough else frozen_worker(), models)
    with serving(site) as address, browser.new_context(locale="en", **PHONE) as context:
        visit = Visit(context.new_page())
        visit.page.goto(address)
        visit.page.wait_for_function("() => navigator.serviceWorker.controller")
        if thorough:
            use_release(visit)
        else:
            rows = [[name, list(card.key), card.model] for name, card in CONTACTS.items()]
            visit.page.evaluate(STORE, [list(IDENTITY.material), rows])

        for name in ("app.js", "app.css"):
            del site[name]
        site |= {name: [content] for name, content in page_files().items()}
        visit.page.evaluate(UPDATE)
        visit = Visit(context.new_page()).open(address)  # The released page's tab stays open.
        visit.set_passcode()
        visit.reload().unlock()
        expect(visit.names).to_have_text(sorted(CONTACTS))
        assert visit.reveal(VECTOR["text"]) == bytes.fromhex(VECTOR["expected"]).decode()
        visit.enter(VECTOR["from"])
        expect(visit.log.locator(".byline b")).to_have_text(VECTOR["from"])
        visit.press("More")
        expect(visit.find("combobox", "Style")).to_have_value("diary")
        book = AddressBook.unsealed(visit.backup(), PASSPHRASE)
        assert (book.identity.key, dict(book.contacts)) == (IDENTITY.key, CONTACTS)
        assert visit.faults == []
