"""A person at the page, who finds everything by its accessible name."""

import json
from contextlib import ExitStack, contextmanager
from threading import Event

from playwright.sync_api import expect

from bot.web.site import site_of
from tests.web.browsers import page_files, serving, tiny_bundle

PASSPHRASE = "bolik tazum refod nuvag sipel domir"
PATIENCE = 180_000
"""In milliseconds. It only ends a test that would hang."""

expect.set_options(timeout=PATIENCE / 6)


def tiny_site(**models):
    """The tiny model in a dozen pieces, and then any others."""
    return site_of(page_files(), {"tiny": tiny_bundle(), **models}, piece_bytes=1 << 16)


def pieces_of(site, index=0):
    listing = json.loads(b"".join(site["models.json"]))[index]
    return [f"models/{listing['fingerprint'][:16]}/{n}.bin" for n in range(len(listing["pieces"]))]


@contextmanager
def held_back(site, name):
    """The server keeps whoever asks for this file waiting."""
    released = Event()

    class Late(list):
        def __iter__(self):
            released.wait(300)
            return super().__iter__()

    site[name] = Late(site[name])
    try:
        yield
    finally:
        released.set()


class Visit:
    def __init__(self, page):
        self.page = page
        self.faults = []
        """Uncaught errors, and breaches of the content security policy."""
        page.set_default_timeout(PATIENCE / 6)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._heard)
        self.root = page

    def _heard(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def open(self, address):
        self.page.goto(address)
        expect(self.page.get_by_role("tablist")).to_be_visible()
        return self

    def find(self, role, name):
        """In the dialogue, if one is open."""
        dialog = self.root.get_by_role("dialog")
        return (dialog if dialog.count() else self.root).get_by_role(role, name=name, exact=True)

    def box(self, name):
        return self.find("textbox", name)

    def press(self, name):
        self.find("button", name).click()

    def tab(self, name):
        self.find("tab", name).click()

    def choose(self, name, label):
        self.find("combobox", name).select_option(label=label)

    def pick(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path().read_bytes()

    @property
    def alert(self):
        return self.root.get_by_role("alert")

    @property
    def verdict(self):
        return self.root.locator(".verdict")

    def finish(self, box):
        """What the box holds when the job has ended, or the error's words."""
        self.root.locator(".verdict:not(:empty), [role=alert]").first.wait_for(timeout=PATIENCE)
        return self.alert.inner_text() if self.alert.count() else self.box(box).input_value()

    def start_hiding(self, secret, passphrase=PASSPHRASE, to=None):
        self.tab("Write")
        if secret is not None:
            self.box("Secret").fill(secret)
        if to:
            self.choose("Who can read it", to)
        else:
            self.box("Passphrase").fill(passphrase)
        self.press("Hide")

    def hide(self, *given, **named):
        self.start_hiding(*given, **named)
        return self.finish("Story")

    def reveal(self, story, passphrase=PASSPHRASE):
        self.tab("Read")
        self.box("Story").fill(story)
        self.box("Passphrase").fill(passphrase)
        self.press("Reveal")
        return self.finish("Secret")

    def card(self):
        """It is made if there is none."""
        self.tab("Contacts")
        make = self.find("button", "Make a new card")
        make.or_(self.box("Your card")).wait_for()
        if make.count():
            make.click()
        return self.box("Your card").input_value()

    def start_importing(self, backup, passphrase=PASSPHRASE):
        self.tab("Contacts")
        self.press("Import a backup")
        self.pick("Choose a file", "backup.txt", backup)
        self.box("Passphrase").fill(passphrase)
        self.box("Passphrase").press("Enter")

    def another_tab(self):
        return Visit(self.page.context.new_page()).open(self.address)

    def start_adding(self, name, card):
        self.card()
        self.press("Add a contact")
        self.box("Name").fill(name)
        self.box("Their card").fill(str(card))

    def add(self, name, card):
        """The safety words, or the error's words."""
        self.start_adding(name, card)
        self.press("Add")
        answer = self.root.locator("dialog ol, dialog [role=alert]").inner_text()
        self.press("Close")
        return " ".join(answer.split())

    @property
    def names(self):
        return self.root.get_by_role("tabpanel").get_by_role("listitem")


@contextmanager
def visiting(browser, site, script=None, path="", **options):
    """A first visit. `script` runs before the page's own."""
    options = {"locale": "en-GB", "reduced_motion": "reduce"} | options
    with ExitStack() as host, browser.new_context(**options) as context:
        if script:
            context.add_init_script(script)
        visit = Visit(context.new_page())
        visit.address, visit.stop_server = host.enter_context(serving(site)), host.close
        yield visit.open(visit.address + path)
        assert visit.faults == []


class Site(dict):
    """It notes each file that its server is asked for."""

    def __init__(self, files):
        super().__init__(files)
        self.asked = []

    def get(self, name):
        self.asked.append(name)
        return super().get(name)

    def asked_for_pieces(self):
        return [name for name in self.asked if name.startswith("models/")]
