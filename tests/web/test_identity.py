"""A key or a contact is made, replaced or removed only when the user means it."""

import pytest
from playwright.sync_api import expect

from stega_core import AddressBook, Card, Identity, open_from_contacts
from tests.web.visits import PASSPHRASE, tiny_site, visiting

STORE = """([identity, contacts]) => new Promise((done) => {
  const book = {
    identity: Uint8Array.from(identity),
    contacts: contacts.map(([name, key, model]) => (
      { name, card: { key: Uint8Array.from(key), model } })),
  };
  const opening = indexedDB.open("tales");
  opening.onsuccess = () => {
    const writing = opening.result.transaction("things", "readwrite");
    writing.objectStore("things").put(book, "book");
    writing.oncomplete = () => done(opening.result.close());
  };
})"""
"""As the first release of the page stored it."""


@pytest.fixture
def visit(browser):
    with visiting(browser, tiny_site(), has_touch=True) as one:
        yield one


def a_card():
    return Identity.generate().card("0" * 64)


def start_with(visit, identity, contacts):
    rows = [[name, list(card.key), card.model] for name, card in contacts.items()]
    visit.page.evaluate(STORE, [list(identity.material), rows])
    visit.page.reload()
    assert Card.parse(visit.card()).key == identity.key


def backup_of(identity, contacts):
    return AddressBook(identity, contacts).sealed(PASSPHRASE).encode()


def test_another_identity_is_imported_after_a_question_and_can_be_undone(visit):
    mine, theirs = Identity.generate(), Identity.generate()
    start_with(visit, mine, {"Ann": a_card()})
    other = visit.another_tab()
    visit.start_importing(backup_of(theirs, {"Bob": a_card()}))
    expect(visit.page.get_by_role("dialog")).to_contain_text("another card. Its contacts: Bob.")
    assert Card.parse(other.card()).key == mine.key
    other.add("Cat", a_card())
    visit.press("Yes, replace")
    expect(visit.page.get_by_role("status")).to_contain_text("The earlier one is kept")
    expect(other.names).to_have_text(["Bob"])

    visit.page.reload()
    assert Card.parse(visit.card()).key == theirs.key
    visit.press("Switch back to it")
    expect(visit.names).to_have_text(["Ann", "Cat"])
    assert Card.parse(visit.card()).key == mine.key
    expect(other.page.get_by_text("Its contacts: Bob.")).to_be_visible()
    visit.press("Remove")
    visit.press("Yes, remove")
    expect(other.page.get_by_text("An earlier card")).to_be_hidden()
    expect(other.names).to_have_text(["Ann", "Cat"])


def test_a_restore_adds_only_those_chosen_and_says_what_it_did(visit):
    mine, people = Identity.generate(), {name: a_card() for name in ("Ann", "Bob", "Cat", "Eve")}
    start_with(visit, mine, {"Ann": people["Ann"], "Bob": a_card(), "Eve": people["Eve"]})
    for button in ("Eve", "Remove", "Yes, remove"):
        visit.press(button)
    visit.start_importing(backup_of(mine, people))
    expect(visit.page.get_by_role("checkbox", checked=False)).to_have_count(3)
    for name in ("Bob", "Cat"):
        visit.find("checkbox", name).check()
    visit.page.clock.install(time=0)
    visit.page.clock.pause_at(3600)
    for button in ("Add the chosen", "Done", "Close"):  # A double tap may land on either.
        visit.find("button", button).tap(force=True)
    visit.page.clock.resume()
    expect(visit.page.get_by_role("status")).to_have_text("Your card is unchanged. Added: Cat.")
    expect(visit.page.get_by_text("Bob was not added.")).to_contain_text("another card")
    visit.press("Done")
    expect(visit.names).to_have_text(["Ann", "Bob", "Cat"])


def test_an_answer_does_not_reach_a_card_that_another_tab_has_put_in_its_place(visit):
    mine = Identity.generate()
    start_with(visit, mine, {})
    visit.start_importing(backup_of(mine, {"Ann": a_card()}))
    visit.press("Choose all")
    other = visit.another_tab()
    other.start_importing(backup_of(Identity.generate(), {"Bob": a_card()}))
    other.press("Yes, replace")
    other.press("Done")
    visit.press("Add the chosen")
    expect(visit.alert).to_contain_text("changed in another tab")
    visit.press("Close")
    expect(visit.names).to_have_text(["Bob"])


@pytest.mark.parametrize(
    ("tab", "asking", "answer"),
    [
        ("Settings", ["Erase everything"], "Yes, erase"),
        ("Contacts", ["Ann", "Remove"], "Yes, remove"),
    ],
    ids=["erase", "remove"],
)
def test_taps_in_quick_succession_confirm_nothing(visit, tab, asking, answer):
    start_with(visit, Identity.generate(), {"Ann": a_card()})
    visit.tab(tab)
    visit.page.clock.install(time=0)
    visit.page.clock.pause_at(3600)
    for button in asking:
        visit.find("button", button).tap()
    confirm = visit.find("button", answer)
    for _ in range(3):
        visit.page.clock.run_for(500)
        confirm.tap(force=True)
    other = visit.another_tab()
    other.tab("Contacts")
    expect(other.names).to_have_text(["Ann"])
    visit.page.clock.resume()
    confirm.tap()
    expect(other.names).to_have_count(0)


def test_no_key_takes_the_place_of_an_evicted_one_unasked(visit):
    start_with(visit, Identity.generate(), {"Ann": a_card()})
    visit.start_adding("Bob", a_card())
    devtools = visit.page.context.new_cdp_session(visit.page)
    origin = visit.page.evaluate("origin")
    devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "indexeddb"})
    visit.press("Add")
    expect(visit.page.get_by_role("dialog")).to_contain_text("There is no card")

    visit.page.reload()
    assert "import its backup" in visit.reveal("A story from Ann.", "")
    visit.tab("Contacts")
    for button in ("Make a new card", "Import a backup"):
        expect(visit.find("button", button)).to_be_visible()
    expect(visit.box("Your card")).to_have_count(0)


def test_names_that_look_alike_are_one_and_a_stored_pair_is_shown_apart(visit, tiny):
    mine, twin = Identity.generate(), Identity.generate()
    stored = {"Bob": a_card(), "Bob\u200b": twin.card("0" * 64), "علی": a_card()}
    start_with(visit, mine, stored)
    assert "looks like it" in visit.add("علي", a_card())
    assert "Several contacts" in visit.add("\u200eBob", a_card())
    first, second = (f"{name} #{stored[name].key.hex()[:8]}" for name in ("Bob", "Bob\u200b"))
    assert set(visit.names.all_inner_texts()) == {first, second, "علی"}

    story = visit.hide("for the second", to=second)
    theirs = AddressBook(twin, {"Page": mine.card("0" * 64)})
    assert open_from_contacts(tiny, theirs, story).secret == b"for the second"
    visit.reveal(story, "")
    expect(visit.verdict).to_have_text(f"You wrote this to {second}.")
    visit.tab("Contacts")
    for button in (second, "Remove", "Yes, remove"):
        visit.press(button)
    expect(visit.names).to_have_text(["Bob", "علی"])
