"""A key is made, replaced or removed only when the user means it, and is never lost."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from stega_core import AddressBook, Card, Identity, Room, open_from_contacts
from tests.vectors import rooms
from tests.vectors.rooms import book_of, plain
from tests.web.visits import PASSPHRASE, a_card, tiny_site, visiting

STORED = """async () => {
  const result = (asked) => new Promise((done) => (asked.onsuccess = () => done(asked.result)));
  async function get(name, key) {
    const database = await result(indexedDB.open(name));
    const things = database.transaction("things").objectStore("things");
    return result(things.get(key)).finally(() => database.close());
  }
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const { rooms } = await get((await get("tales-writer", "place")) ?? "tales", "book");
  return rooms.map((room) => room.chains.map(({ first, key, last }) => [first, hex(key), last]));
}"""
"""The rooms' keys, as they are stored."""


@pytest.fixture
def visit(browser):
    with visiting(browser, tiny_site(), permissions=["clipboard-read", "clipboard-write"]) as one:
        yield one


def backup_of(identity, contacts):
    return AddressBook(identity, contacts).sealed(PASSPHRASE)


def test_a_backup_is_asked_for_until_there_is_one_and_a_restore_shows_what_it_changes(visit):
    visit.add("Ann", a_card())
    visit.add("Eve", a_card())
    visit.home()
    visit.press("Make a backup")
    visit.says("Add to Home Screen")
    for typed, again, words in [("password1",) * 2 + ("could guess",), (PASSPHRASE, "x", "differ")]:
        visit.fill(passphrase=typed, type_it_again=again)
        visit.press("Make a backup")
        expect(visit.alert).to_contain_text(words)
    visit.press("Suggest one", "Copy")
    expect(visit.alert).to_be_hidden()
    visit.says("Copied")
    suggested = visit.page.evaluate("navigator.clipboard.readText()")
    expect(visit.page.locator("code")).to_have_text(suggested)
    visit.press("Make a backup")
    expect(visit.find("checkbox", "I have written it down")).to_be_focused()
    visit.find("checkbox", "I have written it down").check()
    visit.press("Make a backup")
    visit.box("Backup").wait_for()
    other = visit.another_tab()
    other.says("Without a backup")
    visit.press("Copy")
    expect(other.find("button", "Make a backup")).to_be_hidden()
    text = visit.page.evaluate("navigator.clipboard.readText()")
    book = AddressBook.unsealed(text, suggested)
    assert set(book.contacts) == {"Ann", "Eve"}

    visit.add("Bob", a_card())
    other.says("Your backup lacks your newest keys.")
    visit.enter("Eve")
    visit.press("Details", "Remove", "Yes, remove")
    assert "cut short" in visit.reveal(text[:90])
    backup = backup_of(book.identity, {**book.contacts, "Bob": a_card(), "Cat": a_card()})
    visit.pick("Open a file", "backup.txt", b"\xef\xbb\xbf" + backup.replace("\n", "\r\n").encode())
    visit.fill(passphrase="зеленый ежик спит")
    visit.press("Continue")
    expect(visit.alert).to_contain_text("doesn’t open with that passphrase. Keyboards differ")
    visit.fill(passphrase=PASSPHRASE)
    visit.press("Continue")
    visit.says("Left out: Bob. That name, or one that looks like it, has another card.")
    expect(visit.page.get_by_role("checkbox", checked=False)).to_have_count(2)
    visit.find("checkbox", "Cat").check()
    expect(other.names).to_have_text(["Ann", "Bob"])
    visit.press("Restore")
    visit.says("The backup is restored. Added: Cat.")
    expect(other.names).to_have_text(["Ann", "Bob", "Cat"])


def test_another_card_is_restored_after_a_question_and_can_be_undone(visit):
    visit.add("Ann", a_card())
    visit.new_room()
    mine, theirs = Card.parse(visit.card()), Identity.generate()
    other = visit.another_tab()
    visit.start_restoring(backup_of(theirs, {}))
    visit.says("This backup is of another card.")
    other.restore(backup_of(theirs, {"Bob": a_card()}))
    visit.press("Restore")
    expect(visit.alert).to_contain_text("changed in another tab")
    assert Card.parse(visit.reload().card()).key == theirs.key
    other.home()
    expect(other.names).to_have_text(["Bob", "Garden"])
    visit.settings("Switch back to it")
    expect(other.names).to_have_text(["Ann", "Garden"])
    assert Card.parse(other.card()).key == mine.key
    visit.says("Its contacts: Bob.")
    visit.press("Remove", "Yes, remove")
    expect(visit.page.get_by_text("An earlier card")).to_be_hidden()


def test_rooms_are_merged_exported_and_erased_past_their_window(visit):
    def keys_in(book):
        return [room["chains"] for room in plain(book)["rooms"]]

    def load_on(day):
        visit.page.clock.set_fixed_time(86400 * day + 60)
        visit.reload()

    book = book_of(json.loads(rooms.FILE.read_bytes())["book"])
    (club, chat), day = book.rooms, book.rooms[0].day
    first = replace(book, rooms=(club,))
    second = replace(book, rooms=(club.confirming(day + 6).renewed(day + 6), chat))
    load_on(day + 6)
    for backup in (first, second):
        visit.restore(backup.sealed(PASSPHRASE))
    visit.restore(
        replace(book, rooms=(Room.create("club", "Bob", club.model, day),)).sealed(PASSPHRASE)
    )
    visit.says("Left out: the room club.")
    merged = first.on(day + 6).merged(second).on(day + 6)
    load_on(day + 3650)
    assert visit.page.evaluate(STORED) == keys_in(merged)
    load_on(day + 9)
    assert visit.page.evaluate(STORED) == keys_in(merged.on(day + 9)) != keys_in(merged)
    visit.page.clock.set_fixed_time(86400 * (day + 10))
    assert plain(AddressBook.unsealed(visit.backup(), PASSPHRASE)) == plain(merged.on(day + 10))
    visit.says("Saved as tales-backup.txt")


def test_taps_in_quick_succession_skip_and_confirm_nothing(visit):
    def hammer(name):
        for _ in range(3):
            visit.find("button", name).tap(force=True)
            visit.page.clock.run_for(500)

    visit.page.clock.install(time=0)
    visit.paste(str(a_card()))
    visit.fill(name="Ann")
    visit.page.clock.pause_at(3600)
    visit.press("Add")
    hammer("They are the same")
    expect(visit.title).to_have_text("Safety words")
    visit.press("They differ")
    hammer("Yes, remove")
    visit.settings("Erase everything")
    hammer("Yes, erase")
    other = visit.another_tab()
    expect(other.names).to_have_text(["Ann"])
    visit.page.clock.resume()
    visit.press("Yes, erase")
    other.says("Everything is erased")


def test_two_tabs_keep_one_identity_and_none_takes_an_evicted_ones_place(visit):
    tabs = {"Ann": visit, "Bob": visit.another_tab()}
    for name, one in tabs.items():
        one.paste(str(a_card()))
        one.fill(name=name)
    buttons = [one.find("button", "Add").element_handle() for one in tabs.values()]
    moment = visit.page.evaluate("Date.now() + 400")
    for button in buttons:
        button.evaluate("(one, at) => void setTimeout(() => one.click(), at - Date.now())", moment)
    assert len({one.box("Your card").input_value() for one in tabs.values()}) == 1
    visit.home()
    expect(visit.names).to_have_text(["Ann", "Bob"])

    devtools, origin = visit.page.context.new_cdp_session(visit.page), visit.page.evaluate("origin")
    devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "indexeddb"})
    visit.reload().says("If you had some here, paste your backup above.")
    visit.press("New contact")
    expect(visit.find("button", "Make my card")).to_be_visible()


def test_names_that_look_alike_are_one_and_a_stored_pair_is_shown_apart(visit, tiny):
    mine, twin = Identity.generate(), Identity.generate()
    stored = {"Bob": a_card(), "Bob\u200b": twin.card("0" * 64), "علی": a_card()}
    visit.restore(backup_of(mine, stored))
    assert "looks like it" in visit.add("علي", a_card())
    assert "Several contacts" in visit.add("\u200eBob", a_card())
    first, second = (f"{name} #{stored[name].key.hex()[:8]}" for name in ("Bob", "Bob\u200b"))
    story = visit.hide("for the second", to=second)
    theirs = AddressBook(twin, {"Page": mine.card("0" * 64)})
    assert open_from_contacts(tiny, theirs, story).secret == b"for the second"
    visit.home()
    assert set(visit.names.all_inner_texts()) == {first, second, "علی"}
