"""Every screen and state in turn. `python -m tests.web.tour DIR` saves a picture of each."""

import itertools
import re
import sys
from pathlib import Path

from playwright.sync_api import expect

from bot.web.site import site_of
from stega_core import DEFAULT_MODEL, SMALL_MODEL, AddressBook, Identity
from stega_core.model.loading import load_bundle
from tests.web.browsers import chromium, page_files
from tests.web.visits import PASSPHRASE, PATIENCE, held_back, pieces_of, visiting

LOOKS = list(itertools.product([360, 1280], ["light", "dark"]))


def set_look(page, width, theme):
    page.set_viewport_size({"width": width, "height": 780})
    page.emulate_media(color_scheme=theme)


def tour(visit, site):
    """Yields each state's name, with the page in it."""
    yield "write"
    visit.start_hiding("Meet me.", "password")
    expect(visit.alert).to_be_visible()
    yield "write-refused"
    with held_back(site, pieces_of(site)[4]):
        visit.start_hiding("Meet me at the old bridge at nine.")
        expect(visit.page.get_by_role("status").first).to_contain_text("Downloading")
        yield "write-downloading"
        visit.press("Cancel")
    visit.pick("Use a file", "a long name for a small key file.bin", bytes(range(255, 0, -1)) * 32)
    visit.start_hiding(None)
    expect(visit.box("Story")).to_have_value(re.compile(".{60}"), timeout=PATIENCE)
    yield "write-writing"
    visit.press("Cancel")
    visit.press("Remove")
    story = visit.hide("Meet me at the old bridge at nine.")
    yield "write-done"
    visit.box("Secret").fill("Meet me at ten.")
    yield "write-stale"
    visit.press("Decoy")
    yield "write-decoy"
    visit.press("Remove")
    visit.tab("Read")
    yield "read"
    assert "No secret" in visit.reveal(story[:100])
    yield "read-refused"
    assert visit.reveal(story) == "Meet me at the old bridge at nine."
    yield "read-done"
    yield from _contacts(visit)
    visit.tab("Settings")
    yield "settings"
    for name in ("فارسی", "Русский", "Español", "中文"):
        visit.page.get_by_role("combobox").select_option(label=name)
        visit.page.get_by_role("tab").first.click()
        yield f"write-{visit.page.locator('html').get_attribute('lang')}"
        visit.page.get_by_role("tab").last.click()
    visit.page.get_by_role("combobox").select_option(label="English")
    visit.press("Erase everything")
    yield "erase"
    visit.press("Yes, erase")
    expect(visit.page.get_by_role("status")).to_contain_text("Everything is erased")
    yield "erased"


def _contacts(visit):
    visit.tab("Contacts")
    yield "contacts-no-card"
    visit.card()
    yield "contacts-none"
    visit.start_adding("Ann", "stega1abc")
    visit.press("Add")
    yield "contacts-add"
    visit.press("Close")
    for name in ("Ann", "Борис", "مریم"):
        visit.add(name, Identity.generate().card("0" * 64))
    yield "contacts"
    for button in ("Export a backup", "Import a backup"):
        visit.press(button)
        visit.box("Passphrase").fill(PASSPHRASE)
        yield f"contacts-{button.split()[0].lower()}"
        visit.press("Close")
    yield from _restoring(visit)
    visit.press("Ann")
    visit.press("Remove")
    yield "contact"
    visit.press("Cancel")
    visit.press("Write to them")
    yield "write-to-contact"


def _restoring(visit):
    people = {name: Identity.generate().card("0" * 64) for name in ("Ann", "Dara")}
    identity = Identity.generate()
    visit.start_importing(AddressBook(identity, {}).sealed(PASSPHRASE).encode())
    expect(visit.find("button", "Yes, replace")).to_be_enabled()
    yield "restore-replace"
    visit.press("Yes, replace")
    visit.press("Done")
    visit.add("Ann", Identity.generate().card("0" * 64))
    yield "contacts-former"
    visit.start_importing(AddressBook(identity, people).sealed(PASSPHRASE).encode())
    visit.press("Choose all")
    yield "restore-choose"
    visit.press("Add the chosen")
    visit.find("button", "Done").wait_for()
    yield "restore-done"
    visit.press("Done")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    site = site_of(page_files(), {name: load_bundle(name) for name in (DEFAULT_MODEL, SMALL_MODEL)})
    with chromium() as browser, visiting(browser, site) as visit:
        for number, state in enumerate(tour(visit, site)):
            for width, theme in LOOKS:
                set_look(visit.page, width, theme)
                whole = not visit.page.get_by_role("dialog").count()
                path = folder / f"{width}-{theme}-{number:02}-{state}.png"
                visit.page.screenshot(path=path, full_page=whole)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
