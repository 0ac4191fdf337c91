"""Every screen and state in turn. `python -m tests.web.tour DIR` saves a picture of each."""

import argparse
import itertools
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from bot.web.site import site_of
from stega_core import AddressBook, Identity, Model, Room, RoomRecipient, hide_for
from stega_core.keys.address_book.chain import today
from stega_core.model.loading import load_bundle
from tests.web.browsers import chromium, page_files, tiny_bundle
from tests.web.visits import PASSCODE, PASSPHRASE, a_card, held_back, line_of, pieces_of, visiting

LOOKS = list(itertools.product(["en", "fa"], ["light", "dark"]))
SPEAK = """async (locale) => {
  Object.defineProperty(navigator, "languages", { value: [locale], configurable: true });
  dispatchEvent(new Event("languagechange"));
  await new Promise((done) => setTimeout(done));
  return document.documentElement.lang;
}"""


def in_each_look(page, looks=LOOKS):
    """Yields each look with the page in it, and leaves the page in English."""
    for locale, theme in looks:
        page.emulate_media(color_scheme=theme)
        assert page.evaluate(SPEAK, locale) == locale
        yield locale, theme
    page.evaluate(SPEAK, "en")


def tour(visit, site, model):
    """Yields each state's name, with the page in it."""
    yield "first-screen"
    yield from _room(visit, site, model)
    yield from _contact(visit, model)
    yield from _backup(visit)
    yield from _passcode(visit)


def _room(visit, site, model):
    visit.press("New room")
    visit.unfold("More options")
    visit.press("Create")
    expect(visit.alert).to_be_visible()
    yield "new-room"
    room = Room.create("Garden", "Bob", model.fingerprint, today())
    visit.paste(line_of(room))
    visit.fill(your_name="Ann")
    yield "join"
    with held_back(site, pieces_of(site)[4]):
        visit.press("Join")
        visit.find("button", "Pause").wait_for()
        yield "room-empty"
        visit.start_hiding("Can we meet on Friday after work?")
        yield "room-writing"
    visit.written()
    visit.press("Copy", "More")
    yield "room-written"
    visit.press("Invite")
    yield "invite"

    def story(sender, secret, **named):
        return hide_for(model, RoomRecipient(replace(room, me=sender), today()), secret, **named)

    stories = [*story("Bob", "Yes, six is fine"), *story("مریم", "کتابخانه، ساعت ۶")]
    stories += story("Bob", b"\xff\x00", name="key.bin")
    stories += story("Bob", bytes(range(255, 155, -1)))[:1]
    visit.reveal("\n\n".join(stories))
    yield "read"
    visit.reveal(stories[0])
    visit.enter("Garden")
    yield "room-talk"
    visit.press("Details", "Renew the key, to remove someone")
    yield "room-details"
    visit.reveal("12:30 + 45")
    yield "read-refused"
    visit.press("Scan")
    expect(visit.alert).to_be_visible()
    yield "scan"


def _contact(visit, model):
    visit.card()
    yield "new-contact"
    visit.fill(their_card=Identity.generate().card(model.fingerprint))
    visit.press("Continue")
    visit.fill(name="Борис")
    yield "add-contact"
    visit.press("Add")
    visit.says("Compare these")
    yield "safety-words"
    visit.press("They are the same", "More")
    visit.pick("A file", "a long name for a small key file.bin", bytes(range(255, 0, -1)) * 2)
    visit.says("This takes about")
    yield "contact-file"
    visit.press("Details")
    yield "contact-details"
    visit.home()
    visit.press("New passphrase", "Suggest one")
    yield "new-passphrase"
    visit.press("Create")
    visit.box("Secret").wait_for()
    visit.reload()
    yield "passphrase-again"
    visit.home()
    yield "conversations"


def _backup(visit):
    visit.press("Make a backup")
    visit.fill(passphrase=PASSPHRASE, type_it_again=PASSPHRASE)
    yield "backup"
    visit.press("Make a backup")
    ours = AddressBook.unsealed(visit.download("Save as a file"), PASSPHRASE)
    yield "backup-saved"
    people = {name: a_card() for name in ("Борис", "Dara", "Eli")}
    visit.paste(AddressBook(ours.identity, people).sealed(PASSPHRASE))
    visit.fill(passphrase=PASSPHRASE)
    yield "restore"
    visit.press("Continue", "Choose all")
    yield "restore-preview"
    visit.restore(AddressBook(Identity.generate(), people).sealed(PASSPHRASE))
    yield "restore-done"


def _passcode(visit):
    visit.settings("Set a passcode")
    visit.fill(passcode=PASSCODE, type_it_again=PASSCODE)
    yield "passcode"
    visit.press("Set the passcode")
    visit.says("The passcode is set")
    yield "passcode-set"
    visit.press("Done")
    visit.says("Your keys")
    yield "settings"
    visit.home()
    visit.press("Lock")
    visit.fill(first_words="The fox")
    visit.press("Write")
    visit.settle()
    visit.box("Tale").wait_for()
    yield "locked"
    visit.press("Settings", "Erase everything")
    yield "locked-settings"
    visit.press("Yes, erase")
    visit.find("button", "Start again").wait_for()
    yield "erased"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--model", help="by default a tiny one, which writes nonsense")
    arguments = options.parse_args()
    bundle = load_bundle(arguments.model) if arguments.model else tiny_bundle()
    site = site_of(
        page_files(), {arguments.model or "tiny": bundle}, len(b"".join(bundle.chunks())) // 12
    )
    with chromium() as browser, visiting(browser, site) as visit:
        for number, state in enumerate(tour(visit, site, Model("tour", bundle))):
            for locale, theme in in_each_look(visit.page):
                path = arguments.folder / f"{locale}-{theme}-{number:02}-{state}.png"
                visit.page.evaluate("scrollTo(0, 0)")
                visit.page.screenshot(path=path, full_page=True)


if __name__ == "__main__":
    main()
