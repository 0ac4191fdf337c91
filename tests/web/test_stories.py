"""A story is for whom the form says, and no work is lost unless the user cancels it."""

import pytest
from playwright.sync_api import expect

import stega_core
from stega_core import AddressBook, Card, Identity
from tests.web.test_models import other_bundle
from tests.web.visits import PASSPHRASE, held_back, pieces_of, tiny_site, visiting

FRIENDS = "otter maple lantern quarry violin"


@pytest.fixture
def visit(browser):
    with visiting(browser, tiny_site()) as one:
        yield one


def expect_ready(visit, ready):
    expect(visit.verdict).to_contain_text("Ready" if ready else "before your changes")
    for button in ("Copy", "Share"):
        expect(visit.find("button", button)).to_have_count(int(ready))


def test_reading_a_story_does_not_change_who_can_open_the_next(visit, tiny):
    [theirs] = stega_core.hide_with_passphrase(tiny, FRIENDS, "theirs")
    visit.box("Passphrase").fill(PASSPHRASE)
    assert visit.reveal(theirs, FRIENDS) == "theirs"
    visit.tab("Write")
    expect(visit.box("Passphrase")).to_have_value(PASSPHRASE)
    visit.box("Secret").fill("mine")
    visit.press("Hide")
    assert stega_core.reveal_with_passphrase(tiny, PASSPHRASE, visit.finish("Story")) == b"mine"


def test_a_story_is_ready_only_while_all_that_decided_it_stands(browser):
    def write_with(writer):
        visit.tab("Settings")
        visit.page.get_by_role("radio", name=writer).check()
        visit.tab("Write")

    with visiting(browser, tiny_site(other=other_bundle())) as visit:
        story = visit.hide("at nine")
        for change, other, first in [
            (lambda style: visit.find("radio", style).check(), "Diary", "Message"),
            (visit.box("First words").fill, "Hello", ""),
            (visit.find("combobox", "Language").select_option, "es", "en"),
            (write_with, "other", "tiny"),
            (visit.box("Secret").fill, "at ten", "at nine"),
            (visit.box("Passphrase").fill, FRIENDS, PASSPHRASE),
        ]:
            change(other)
            expect_ready(visit, False)
            change(first)
            expect_ready(visit, True)
        expect(visit.box("Story")).to_have_value(story)


def test_a_story_to_a_removed_key_is_not_ready_even_if_the_name_returns(visit):
    visit.add("Ann", Identity.generate().card("0" * 64))
    visit.hide("for Ann", to="Ann")
    other = visit.another_tab()
    other.tab("Contacts")
    for button in ("Ann", "Remove", "Yes, remove"):
        other.press(button)
    expect_ready(visit, False)
    other.add("Ann", Identity.generate().card("0" * 64))
    expect(visit.page.get_by_role("option", name="Ann")).to_have_text(["Ann", "Ann (removed)"])
    expect_ready(visit, False)
    visit.choose("Who can read it", "Ann")
    expect_ready(visit, False)


def test_after_an_import_stories_are_of_the_new_card(visit, tiny):
    identity, ann = Identity.generate(), Identity.generate().card("0" * 64)
    visit.add("Ann", ann)
    visit.press("Send it in a story")
    visit.hide(None, to="Ann")
    visit.start_importing(AddressBook(identity, {"Ann": ann}).sealed(PASSPHRASE).encode())
    visit.press("Yes, replace")
    visit.press("Done")
    visit.tab("Write")
    expect_ready(visit, False)
    visit.choose("Who can read it", "Anyone with the passphrase")
    sent = stega_core.reveal_with_passphrase(tiny, PASSPHRASE, visit.hide(None))
    assert Card.parse(sent).key == identity.key


def test_cancel_keeps_the_previous_story(visit):
    story = visit.hide("at nine")
    visit.pick("Use a file", "big.bin", b"\xfe" * 8192)
    visit.find("button", "Remove").wait_for()
    visit.press("Hide")
    visit.press("Cancel")
    expect(visit.box("Story")).to_have_value(story)
    visit.press("Remove")
    expect_ready(visit, True)


def test_jobs_take_turns_and_cancel_ends_only_its_own(browser, tiny):
    site = tiny_site()
    [theirs] = stega_core.hide_with_passphrase(tiny, PASSPHRASE, "theirs")
    with visiting(browser, site) as visit:
        with held_back(site, pieces_of(site)[1]):
            visit.start_hiding("mine")
            visit.tab("Read")
            visit.box("Story").fill(theirs)
            visit.box("Passphrase").fill(PASSPHRASE)
            for button in ("Reveal", "Cancel", "Reveal"):
                visit.press(button)
            expect(visit.page.get_by_role("status").first).to_contain_text("Waiting")
        assert visit.finish("Secret") == "theirs"
        visit.tab("Write")
        assert stega_core.reveal_with_passphrase(tiny, PASSPHRASE, visit.finish("Story")) == b"mine"


def test_nothing_is_sealed_under_a_guessable_passphrase_but_any_is_read(visit, tiny):
    def take_the_offer():
        expect(visit.alert).to_contain_text("could guess")
        offered = visit.page.locator("code").inner_text()
        visit.press("Use this passphrase")
        expect(visit.alert).to_be_hidden()
        return offered

    assert "could guess" in visit.hide("at nine", "password1")
    assert visit.page.workers == []
    offered = take_the_offer()
    visit.press("Hide")
    assert stega_core.reveal_with_passphrase(tiny, offered, visit.finish("Story")) == b"at nine"

    card = visit.card()
    visit.press("Export a backup")
    visit.box("Passphrase").fill("password1")
    visit.press("Save as a file")
    offered = take_the_offer()
    backup = AddressBook.unsealed(visit.download("Save as a file"), offered)
    assert backup.identity.key == Card.parse(card).key

    [weak] = stega_core.hide_with_passphrase(tiny, "password1", "theirs")
    assert visit.reveal(weak, "password1") == "theirs"
