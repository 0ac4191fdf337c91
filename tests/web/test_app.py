"""Writing, reading and contacts, as a person does them."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import stega_core
from bot.web.site import site_of
from stega_core import SMALL_MODEL, AddressBook, Card, Identity
from stega_core.model.loading import load_bundle
from tests.web.browsers import page_files
from tests.web.visits import PASSPHRASE, tiny_site, visiting

MARKUP = '<img src=x onerror="alert(1)"> {name} &amp;'


@pytest.fixture
def visit(browser):
    with visiting(browser, tiny_site(), permissions=["clipboard-read", "clipboard-write"]) as one:
        yield one


def clipboard(visit):
    return visit.page.evaluate("navigator.clipboard.readText()")


def test_the_page_and_the_command_line_read_each_others_stories(browser, deploy):
    deployment = deploy(passphrase=PASSPHRASE)

    def stega(*arguments, stdin=""):
        done = deployment.run(*arguments, stdin=stdin.encode())
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    site = site_of(page_files(), {SMALL_MODEL: load_bundle(SMALL_MODEL)})
    with visiting(browser, site) as visit:
        assert stega("reveal", "--passphrase", stdin=visit.hide("at nine")) == "at nine"
        assert visit.reveal(stega("hide", "--passphrase", stdin="at ten")) == "at ten"
        expect(visit.verdict).to_have_text("Opened with the passphrase.")

        words = stega("contacts", "add", "Page", stdin=visit.card())
        assert visit.add("Ann", stega("contacts", "me")) == words.strip()
        assert stega("reveal", "--contacts", stdin=visit.hide("yes", to="Ann")) == "yes"
        assert visit.reveal(stega("hide", "--to", "Page", stdin="no"), "") == "no"
        expect(visit.verdict).to_have_text("From Ann.")


def test_backups_cross_in_both_directions(visit, deploy):
    deployment, ann = deploy(passphrase=PASSPHRASE), Identity.generate().card("0" * 64)
    assert not deployment.run("contacts", "add", "Ann", stdin=str(ann).encode()).returncode
    export = deployment.run("contacts", "export").stdout

    def restore(content, passphrase=PASSPHRASE):
        visit.pick(re.compile("Choose a file|backup.txt"), "backup.txt", content)
        visit.box("Passphrase").fill(passphrase)
        visit.press("Import")

    visit.tab("Contacts")
    visit.press("Import a backup")
    restore(b"\x89PNG")
    expect(visit.alert).to_contain_text("not a backup")
    restore(export.decode().encode("utf-16-le"))
    expect(visit.alert).to_contain_text("UTF-16")
    restore(export[:-20])
    expect(visit.alert).to_contain_text("cut short")
    restore(export, "another")
    expect(visit.alert).to_contain_text("doesn’t open with that passphrase")
    restore(b"\xef\xbb\xbf" + export.replace(b"\n", b"\r\n"))
    expect(visit.page.get_by_role("status")).to_have_text("Your card is restored. Added: Ann.")
    visit.press("Done")
    expect(visit.names).to_have_text(["Ann"])
    theirs = AddressBook.unsealed(export, PASSPHRASE)
    assert Card.parse(visit.card()).key == theirs.identity.key

    visit.add("Bob", Identity.generate().card("0" * 64))
    visit.press("Import a backup")
    restore(export)
    expect(visit.page.get_by_role("status")).to_contain_text("No contact was added")
    visit.press("Done")
    expect(visit.names).to_have_text(["Ann", "Bob"])

    visit.press("Export a backup")
    visit.box("Passphrase").fill(PASSPHRASE)
    done = deployment.run("contacts", "import", stdin=visit.download("Save as a file"))
    assert b"Contacts: 2" in done.stderr


def test_style_first_words_copy_and_another(visit, tiny):
    visit.find("radio", "Diary").check()
    visit.box("First words").fill("Hi Sam, it’s late")
    visit.press("Suggest one")
    passphrase = visit.box("Passphrase").input_value()
    story = visit.hide(MARKUP, passphrase)
    assert story.startswith("Hi Sam, it’s late")
    visit.press("Copy")
    expect(visit.find("button", "Copied")).to_be_visible()
    assert clipboard(visit) == story

    visit.press("Write another")
    another = visit.finish("Story")
    assert another != story
    assert stega_core.reveal_with_passphrase(tiny, passphrase, another) == MARKUP.encode()

    assert visit.reveal(story, passphrase.capitalize()) == MARKUP
    visit.box("Story").fill("another text")
    expect(visit.box("Secret")).to_have_value("")


def test_a_file_in_several_stories_comes_back_exactly_with_its_name(visit, tiny):
    content = bytes(range(255, 155, -1)) + bytes(3)
    visit.pick("Use a file", "key.bin", content)
    stories = visit.hide(None).split("\n\n\n")
    expect(visit.verdict).to_contain_text("in 2 stories")
    assert "number 1 is missing" in visit.reveal(stories[1])
    assert visit.reveal("\n\n".join(stories[::-1])) == ""
    expect(visit.box("Secret")).to_have_attribute("placeholder", "It is a file of 103 bytes.")
    expect(visit.verdict).to_contain_text("The file is named “key.bin”.")
    with visit.page.expect_download() as saved:
        assert visit.download("Save as a file") == content
    assert saved.value.suggested_filename == "key.bin"
    assert stega_core.open_with_passphrase(tiny, PASSPHRASE, "\n\n".join(stories)).name == "key.bin"


def test_a_decoy_needs_no_secret_or_passphrase_and_is_never_taken_for_one(visit):
    expect(visit.find("radio", "Message")).to_be_checked()
    visit.box("Secret").fill("kept")
    visit.press("Decoy")
    expect(visit.box("Passphrase")).to_be_hidden()
    visit.press("Hide")
    first = visit.finish("Story")
    expect(visit.verdict).to_have_text("Ready. This decoy hides nothing.")
    visit.press("Write another")
    assert visit.finish("Story") != first
    visit.press("Remove")
    expect(visit.box("Secret")).to_have_value("kept")
    expect(visit.verdict).to_contain_text("before your changes")


def test_refusals_say_what_to_do_and_lose_nothing(visit, tiny):
    assert "nothing to hide" in visit.hide("")
    assert "8,192 bytes" in visit.hide("é" * 4097)
    assert "passphrase first" in visit.hide("kept", " \u200b")
    visit.box("First words").fill("see you :-) @ann")
    assert "A chat might change" in visit.hide(None)
    visit.pick("Use a file", "big.bin", bytes(8193))
    expect(visit.alert).to_contain_text("8,192 bytes")
    assert "Paste a story" in visit.reveal(" ")
    visit.tab("Write")
    expect(visit.box("Secret")).to_have_value("kept")
    assert visit.page.workers == []


def test_the_story_grows_on_the_screen_and_can_be_cancelled(visit):
    visit.pick("Use a file", "big.bin", b"\xfe" * 8192)
    visit.start_hiding(None)
    expect(visit.box("Story")).to_have_value(re.compile(".{40}"))
    expect(visit.page.get_by_role("progressbar")).to_be_visible()
    expect(visit.find("button", "Copy")).to_be_hidden()
    visit.press("Cancel")
    expect(visit.box("Story")).to_have_value("")
    expect(visit.alert).to_be_hidden()
    visit.press("Remove")
    assert visit.reveal(visit.hide("after")) == "after"


def test_a_card_travels_in_a_story_and_names_stay_text(browser, visit):
    visit.card()
    visit.press("Send it in a story")
    story = visit.hide(None)
    with visiting(browser, tiny_site()) as other:
        other.reveal(story)
        other.press("Add a contact")
        other.press("Make a new card")
        other.box("Name").fill(MARKUP)
        other.press("Add")
        words = " ".join(other.page.locator("dialog ol").inner_text().split())
        other.press("Write to them")
        letter = other.hide("hello", to=MARKUP)
        assert other.reveal(letter, "") == "hello"
        expect(other.verdict).to_have_text(f"You wrote this to {MARKUP}.")
        assert visit.add("Bob", other.card()) == words
    assert visit.reveal(letter) == "hello", "a passphrase left in its box does no harm"
    assert "another card" in visit.add("bob", Identity.generate().card("0" * 64))
    assert "your own" in visit.add("Me", visit.card())

    visit.press("Bob")
    visit.press("Remove")
    visit.press("Yes, remove")
    expect(visit.names).to_have_count(0)
    assert "No secret was found" in visit.reveal(letter)


def test_the_qr_code_holds_the_card(visit):
    import zxingcpp

    card = visit.card()
    picture = Image.open(io.BytesIO(visit.find("img", "QR code").screenshot()))
    assert zxingcpp.read_barcode(picture).text == card


def test_two_tabs_keep_one_identity_and_each_others_contacts(visit):
    other = visit.another_tab()
    tabs = {"Ann": visit, "Bob": other}
    at_once = "(button, moment) => void setTimeout(() => button.click(), moment - Date.now())"

    def click_in_both(selector):
        buttons = [one.page.locator(selector).element_handle() for one in tabs.values()]
        moment = visit.page.evaluate("Date.now() + 400")
        for button in buttons:
            button.evaluate(at_once, moment)

    for one in tabs.values():
        one.tab("Contacts")
    click_in_both("#screen .primary")
    assert visit.box("Your card").input_value() == other.box("Your card").input_value()
    for name, one in tabs.items():
        one.start_adding(name, Identity.generate().card("0" * 64))
    click_in_both("dialog [type=submit]")
    for one in tabs.values():
        expect(one.page.locator(".rows li")).to_have_text(["Ann", "Bob"])
        one.press("Close")

    visit.press("Ann")
    visit.press("Write to them")
    visit.box("Secret").fill("for Ann alone")
    for button in ("Ann", "Remove", "Yes, remove"):
        other.press(button)
    expect(visit.page.get_by_text("Their card names")).to_be_hidden()
    visit.press("Hide")
    expect(visit.alert).to_contain_text("has been removed")


def test_it_works_by_keyboard_alone(visit):
    keyboard = visit.page.keyboard

    def reach(role, name):
        for _ in range(20):
            if visit.find(role, name).evaluate("one => one === document.activeElement"):
                return
            keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    reach("textbox", "Secret")
    keyboard.type("by keys")
    reach("textbox", "Passphrase")
    keyboard.type(f"{PASSPHRASE}\n")
    story = visit.finish("Story")
    reach("tab", "Write")
    keyboard.press("ArrowRight")
    reach("textbox", "Story")
    keyboard.insert_text(story)
    reach("textbox", "Passphrase")
    keyboard.insert_text(PASSPHRASE)
    reach("button", "Reveal")
    keyboard.press("Enter")
    assert visit.finish("Secret") == "by keys"
    expect(visit.find("button", "Reveal")).to_be_focused()
    reach("tab", "Read")
    keyboard.press("End")
    reach("button", "Erase everything")
    keyboard.press("Enter")
    expect(visit.page.get_by_role("dialog")).to_be_visible()
    keyboard.press("Escape")
    expect(visit.find("button", "Erase everything")).to_be_focused()


@pytest.mark.parametrize(
    ("locale", "direction", "button", "sizes"),
    [
        (
            "ru-RU",
            "ltr",
            "Взять файл",
            {1: "1 байт", 3: "3 байта", 212: "212 байт", 222: "222 байта"},
        ),
        ("fa-IR", "rtl", "استفاده از فایل", {12: "۱۲ بایت"}),
        ("de-DE", "ltr", "Use a file", {1: "1 byte", 101: "101 bytes"}),
    ],
)
def test_the_browsers_language_is_spoken_with_its_plurals(
    browser, locale, direction, button, sizes
):
    with visiting(browser, tiny_site(), locale=locale) as visit:
        expect(visit.page.locator("html")).to_have_attribute("dir", direction)
        for size, words in sizes.items():
            visit.pick(button, "a.bin", bytes(size))
            expect(visit.page.locator(".attached .hint")).to_have_text(words)
            visit.page.locator(".attached button").click()
