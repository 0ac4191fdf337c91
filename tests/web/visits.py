"""A person at the page, who finds everything by its accessible name."""

import json
from contextlib import ExitStack, contextmanager
from threading import Event

from playwright.sync_api import expect

from bot.web.site import site_of
from stega_core import Identity, RoomRecipient, hide_for
from stega_core.keys.address_book import invitations
from stega_core.keys.address_book.chain import today
from tests.web.browsers import page_files, serving, tiny_bundle

PASSPHRASE = "bolik tazum refod nuvag sipel domir"
PASSCODE = "402917"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
PATIENCE = 180_000
"""In milliseconds. It only ends a test that would hang."""

expect.set_options(timeout=PATIENCE / 6)


def tiny_site(**models):
    """The tiny model in a dozen pieces, and then any others."""
    return site_of(page_files(), {"tiny": tiny_bundle(), **models}, piece_bytes=1 << 16)


def pieces_of(site, index=0):
    listing = json.loads(b"".join(site["models.json"]))[index]
    return [f"models/{listing['fingerprint'][:16]}/{n}.bin" for n in range(len(listing["pieces"]))]


def a_card():
    return Identity.generate().card("0" * 64)


def line_of(room):
    return invitations.line(invitations.packed(room, today()))


def story_in(model, room, secret, **named):
    return "\n\n\n".join(hide_for(model, RoomRecipient(room, today()), secret, **named))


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
        return self.arrived()

    def arrived(self):
        self.root.locator("header h1").wait_for()
        return self

    def reload(self):
        self.page.reload()
        return self.arrived()

    def another_tab(self):
        return Visit(self.page.context.new_page()).open(self.address)

    # Controls

    def find(self, role, name):
        return self.root.get_by_role(role, name=name, exact=True)

    def box(self, name):
        return self.find("textbox", name)

    def press(self, *names):
        """Of several with one name, the last."""
        for name in names:
            self.find("button", name).last.click()

    def fill(self, **boxes):
        for name, text in boxes.items():
            self.box(name.replace("_", " ").capitalize()).fill(str(text))

    def choose(self, name, label):
        self.find("combobox", name).select_option(label=label)

    def unfold(self, summary):
        self.root.get_by_text(summary, exact=True).click()

    def pick(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path().read_bytes()

    @property
    def title(self):
        return self.root.get_by_role("heading", level=1)

    @property
    def alert(self):
        return self.root.get_by_role("alert")

    @property
    def log(self):
        return self.root.get_by_role("log")

    @property
    def secrets(self):
        return self.log.locator(".secret")

    @property
    def names(self):
        return self.root.locator(".rows b")

    def says(self, words):
        expect(self.root.locator("main")).to_contain_text(words)

    # Conversations

    def home(self):
        self.root.locator("html").evaluate(
            "() => history.state?.depth && history.go(-history.state.depth)"
        )
        self.box("Paste").wait_for()

    def enter(self, name):
        self.home()
        self.press(name)
        self.log.wait_for(state="attached")

    def paste(self, text):
        self.home()
        self.fill(paste=text)
        self.press("Read")

    def new_room(self, name="Garden", me="Ann"):
        self.home()
        self.press("New room")
        self.fill(room_name=name, your_name=me)
        self.press("Create")
        self.box("Secret").wait_for()

    def invitation(self):
        """To the room that is open."""
        self.press("Invite")
        return self.box("Invitation").input_value()

    def join(self, invitation, me):
        self.paste(invitation)
        self.fill(your_name=me)
        self.press("Join")
        self.box("Secret").wait_for()

    def new_passphrase(self, passphrase=PASSPHRASE, name="Friends"):
        self.home()
        self.press("New passphrase")
        self.fill(name=name, passphrase=passphrase)
        self.press("Create")
        self.box("Secret").wait_for()

    def card(self):
        """It is made if there is none."""
        self.home()
        self.press("New contact")
        make = self.find("button", "Make my card")
        make.or_(self.box("Your card")).wait_for()
        if make.count():
            make.click()
        return self.box("Your card").input_value()

    def add(self, name, card):
        """The safety words, or the error's words."""
        self.paste(str(card))
        self.box("Name").or_(self.alert).wait_for()
        if not self.alert.count():
            self.fill(name=name)
            self.press("Add")
        return " ".join(self.root.locator("ol, [role=alert]").inner_text().split())

    # Stories

    def start_hiding(self, secret, to=None):
        """In the conversation that is open, or else in a new one under PASSPHRASE."""
        if to:
            self.enter(to)
        elif not self.root.locator(".composer").count():
            self.new_passphrase()
        if secret is not None:
            self.fill(secret=secret)
        self.press("Hide")

    def settle(self):
        """Waits for every job on the screen. Gives the error's words, if there is one."""
        busy = self.root.locator("main progress, main [type=submit][aria-disabled=true]")
        expect(busy).to_have_count(0, timeout=PATIENCE)
        return " ".join(self.alert.all_inner_texts())

    def written(self):
        """The last message's stories as the command line prints them, or the error's words."""
        stories = self.log.get_by_role("article").last.get_by_role("textbox", name="Story")
        return self.settle() or "\n\n\n".join(story.input_value() for story in stories.all())

    def hide(self, secret, to=None):
        self.start_hiding(secret, to)
        return self.written()

    def reveal(self, text, passphrase=None):
        """The secrets, one a line, or the error's words. A passphrase is typed if nothing opens."""
        self.paste(text)
        if self.settle() and passphrase:
            self.fill(passphrase=passphrase)
            self.press("Read")
        return self.settle() or "\n".join(self.secrets.all_inner_texts())

    # Keys

    def start_restoring(self, backup, passphrase=PASSPHRASE):
        self.paste(backup)
        self.fill(passphrase=passphrase)
        self.press("Continue")

    def restore(self, backup):
        """All of it."""
        self.start_restoring(backup)
        self.find("button", "Restore").wait_for()
        for choice in self.root.get_by_role("checkbox").all():
            choice.check()
        self.press("Restore")
        self.says("The backup is restored.")

    def settings(self, *buttons):
        self.home()
        self.press("Settings", *buttons)

    def backup(self):
        self.settings("Make a backup")
        self.fill(passphrase=PASSPHRASE, type_it_again=PASSPHRASE)
        self.press("Make a backup")
        return self.download("Save as a file")

    def set_passcode(self):
        self.settings("Set a passcode")
        self.fill(passcode=PASSCODE, type_it_again=PASSCODE)
        self.press("Set the passcode")
        self.says("The passcode is set.")
        self.home()

    def unlock(self):
        self.fill(first_words=PASSCODE)
        self.press("Write")
        expect(self.find("button", "Write")).to_be_hidden()
        expect(self.find("button", "One moment…")).to_be_hidden()


@contextmanager
def visiting(browser, site, script=None, path="", **options):
    """A first visit. `script` runs before the page's own."""
    options = {"locale": "en-GB", "reduced_motion": "reduce"} | PHONE | options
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
