"""Rooms, contacts and getting about, as people do it on a phone."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bot.web.site import site_of
from stega_core import SMALL_MODEL, Room, RoomHolder, reveal_with
from stega_core.errors import RevealError
from stega_core.keys.address_book import invitations
from stega_core.keys.address_book.chain import date_of, today
from stega_core.model.loading import load_bundle
from tests.web.browsers import page_files, show_to_camera
from tests.web.visits import a_card, line_of, story_in, tiny_site, visiting

MARKUP = "<img src=x> {name} &amp;"
COUNT_TAPS = "window.taps = 0; addEventListener('pointerdown', () => taps++)"
CLIPBOARD = "navigator.clipboard.readText()"
ALLOWED = ["clipboard-read", "clipboard-write", "camera"]


def test_three_phones_and_the_command_line_make_a_room_and_talk(browser, camera, deploy):
    deployment = deploy()

    def stega(*arguments, stdin=""):
        done = deployment.run(*arguments, stdin=stdin.encode())
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def say(visit, secret):
        visit.fill(secret=secret)
        visit.page.evaluate("taps = 0")
        visit.find("button", "Hide").tap()
        story = visit.written()
        visit.find("button", "Copy").tap()
        visit.says("Copied")
        assert (visit.page.evaluate("taps"), visit.page.evaluate(CLIPBOARD)) == (2, story)
        return story

    def phone():
        return visiting(browser, site, COUNT_TAPS, permissions=ALLOWED)

    site = site_of(page_files(), {SMALL_MODEL: load_bundle(SMALL_MODEL)})
    said, chat = {"Ann": "at nine?", "Bob": "yes", "Cat": "ok", "Dev": "me too"}, {}
    with phone() as ann:
        ann.new_room("Garden", "Ann")
        chat["Ann"] = say(ann, said["Ann"])
        invitation = ann.invitation()
        show_to_camera(camera, ann.find("img", "QR code").screenshot())
        with phone() as bob:
            bob.press("Scan")
            bob.fill(your_name="Bob")
            bob.press("Join")
            chat["Bob"] = say(bob, said["Bob"])
        with phone() as cat:
            cat.join(f"Here it is:\n{invitation}\nSee you", "Cat")
            chat["Cat"] = say(cat, said["Cat"])
        stega("rooms", "join", "--as", "Dev", stdin=invitation)
        chat["Dev"] = stega("hide", "--room", "Garden", stdin=said["Dev"])
        day = "\n\n".join(f"{name}, [29.12.2026 15:02]\n{story}" for name, story in chat.items())
        day += "\n\nEve, [29.12.2026 15:09]\nlol"

        ann.press("Back", "Paste the replies")
        ann.fill(paste=day)
        ann.page.evaluate("taps = 0")
        ann.find("button", "Read").tap()
        assert (ann.settle(), ann.page.evaluate("taps")) == ("", 1)
        expect(ann.secrets).to_have_text(list(said.values()))
        ann.press("Garden")
        expect(ann.secrets).to_have_text(list(said.values()))
        expect(ann.log.locator(".byline b")).to_have_text(list(said))

    read = map(json.loads, stega("reveal", "--contacts", "--json", stdin=day).splitlines())
    assert {one["from"]: one["text"] for one in read} == said


def test_a_room_has_a_voice_marks_what_was_seen_and_is_renewed_and_left(browser, camera, tiny):
    def opens(room, story):
        try:
            return reveal_with(tiny, [RoomHolder([room], today())], story)[0].secret.decode()
        except RevealError:
            return None

    lines = [f"{number} is the number of the {'longest ' * 8}line" for number in range(12)]
    with visiting(browser, tiny_site(), permissions=ALLOWED) as visit:
        visit.press("New room")
        visit.unfold("More options")
        visit.fill(room_name=MARKUP, your_name="Ann", sound_like_this_chat="Bob: one line")
        visit.press("Create")
        expect(visit.alert).to_contain_text("at least three")
        visit.fill(sound_like_this_chat="\n".join(f"[15:02] Bob: {line}" for line in lines))
        expect(visit.alert).to_be_hidden()
        visit.choose("Stories can be read for", "7 days")
        visit.press("Create")
        room = invitations.accept(visit.invitation(), MARKUP, today())
        assert (room.name, room.days, room.voice) == (MARKUP, 7, tuple(lines))
        show_to_camera(camera, visit.find("img", "QR code").screenshot())
        visit.home()
        visit.press("Scan")
        visit.says(f"You are invited to the room {MARKUP}.")
        visit.press("Join")

        unsent = visit.hide("first", to=MARKUP)
        assert opens(room, unsent) == "first"
        visit.press("More", "A decoy")
        assert opens(room, visit.written()) is None
        theirs = story_in(tiny, room, MARKUP)
        assert visit.reveal(theirs) == MARKUP
        expect(visit.log.locator(".byline b")).to_have_text(MARKUP)
        expect(visit.log).not_to_contain_text("Seen before")
        visit.reload().reveal(theirs)
        expect(visit.log).to_contain_text("Seen before")

        visit.enter(MARKUP)
        visit.press("Details", "Renew the key, to remove someone", "Yes, renew the key")
        stays = room.rejoined(
            invitations.accept(visit.box("Invitation").input_value(), "Bob", today())
        )
        visit.says("The room’s key has been renewed.")
        visit.press("Back")
        visit.says("The room’s key has changed since this was written.")
        expect(visit.box("Story")).to_have_count(0)
        later = visit.hide("second")
        assert (opens(room, later), opens(stays, later)) == (None, "second")
        visit.reveal(theirs)
        visit.says("Under the room’s old key")
        visit.paste(line_of(room))
        visit.press("Join")
        expect(visit.alert).to_contain_text("You have a newer key")

        visit.enter(MARKUP)
        visit.press("Details", "Leave the room", "Yes, leave")
        visit.says("None yet.")
        assert "Nothing here can open" in visit.reveal(later)


def test_a_bad_invitation_or_clock_is_named_and_loses_nothing(browser, tiny):
    room = Room.create("Garden", "Bob", tiny.fingerprint, today())
    line, ahead = line_of(room), Room.create("Later", "Bob", tiny.fingerprint, today() + 9)
    with visiting(browser, tiny_site()) as visit:
        for given, words in [
            (line[:-9], "damaged or cut short"),
            (f"{line}\n{line_of(replace(room, name='Other'))}", "Paste one invitation"),
            (invitations.line(invitations.packed(ahead, ahead.day)), "dated in the future"),
        ]:
            assert words in visit.reveal(given)
            expect(visit.box("Paste")).to_have_value(given)
        visit.pick("Open a file", "invitation.txt", line.encode("utf-16-le"))
        expect(visit.alert).to_contain_text("UTF-16")
        visit.join(line, "Ann")
        visit.paste(line_of(Room.create("garden", "Cat", "0" * 64, today())))
        visit.says("This site lacks the room’s writer.")
        visit.press("Join")
        visit.says("another room with a name like this one")
        visit.fill(room_name="Cat’s garden")
        visit.press("Join")
        expect(visit.title).to_have_text("Cat’s garden")

        visit.page.clock.set_fixed_time(86400 * (today() + 400))
        assert "long after the room was last used" in visit.hide("kept", to="Garden")
        expect(visit.box("Secret")).to_have_value("kept")
        visit.page.get_by_role("button", name="Today is").click()
        visit.press("Yes, it is")
        expect(visit.alert).to_be_hidden()
        [read] = reveal_with(
            tiny, [RoomHolder([room.confirming(today() + 400)], today() + 400)], visit.hide(None)
        )
        assert date_of(read.key.day) == date_of(today() + 400)


def test_a_card_and_an_invitation_travel_in_stories(browser):
    site = tiny_site()
    with visiting(browser, site) as ann, visiting(browser, site) as bob:
        ann.new_passphrase()
        ann.press("More", "My card")
        bob.new_passphrase()
        bob.reveal(ann.written())
        bob.press("Add this card’s owner")
        bob.fill(name=MARKUP)
        bob.press("Add")
        words = " ".join(bob.page.locator("ol").inner_text().split())
        assert ann.add("Bob", bob.box("Your card").input_value()) == words
        assert "another card" in ann.add("bob", a_card())
        assert "your own" in ann.add("Me", ann.card())

        ann.new_room()
        ann.press("Invite")
        expect(ann.find("button", "Friends")).to_be_visible()
        bob.home()
        bob.pick("Open a file", "photo.png", ann.title.screenshot())
        expect(bob.alert).to_contain_text("no QR code")
        bob.pick("Open a file", "screenshot.png", ann.page.screenshot())
        bob.says("You are invited to the room Garden.")
        ann.press("Bob")
        bob.reveal(ann.written())
        expect(bob.log.locator(".byline b")).to_have_text(MARKUP)
        bob.press("Open the invitation to Garden")
        bob.fill(your_name="Bob")
        bob.press("Join")
        expect(bob.title).to_have_text("Garden")

        bob.press("Details", "Leave the room", "Yes, leave")
        bob.box("Paste").wait_for()
        letter = bob.hide("hello", to=MARKUP)
        expect(bob.log).not_to_contain_text("invitation")
        ann.enter("Bob")
        ann.press("Details")
        ann.fill(name="Robert")
        ann.press("Rename")
        expect(ann.title).to_have_text("Robert")
        assert ann.reveal(letter) == "hello"
        ann.enter("Robert")
        expect(ann.log.locator(".byline b")).to_have_text(["You", "Robert"])
        ann.press("Details", "Remove", "Yes, remove")
        expect(ann.names).to_have_count(2)
        assert "No secret" in ann.reveal(letter)


def test_it_works_by_keyboard_and_back_stays_within_the_page(browser):
    def use(role, name):
        for _ in range(20):
            assert visit.page.evaluate("document.activeElement !== document.body"), name
            if visit.find(role, name).evaluate("one => one === document.activeElement"):
                return keyboard.press("Enter") if role == "button" else None
            keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    with visiting(browser, tiny_site()) as visit:
        keyboard = visit.page.keyboard
        use("button", "New room")
        expect(visit.title).to_be_focused()
        use("textbox", "Room name")
        keyboard.type("Garden")
        use("textbox", "Your name")
        keyboard.type("Ann\n")
        expect(visit.title).to_have_text("Garden")
        use("button", "Not now")
        expect(visit.find("button", "Not now")).to_be_hidden()
        use("textbox", "Secret")
        keyboard.type("by keys")
        keyboard.press("Control+Enter")
        story = visit.written()
        expect(visit.box("Secret")).to_be_focused()
        visit.find("button", "Write another").press("Enter")
        assert visit.written() != story
        use("button", "Copy")
        visit.press("Details")
        for title in ("Garden", "Little Tales"):
            visit.page.go_back()
            expect(visit.title).to_have_text(title)
        visit.page.go_forward()
        expect(visit.secrets).to_have_text(["by keys"])


@pytest.mark.parametrize(
    ("locale", "direction", "button", "days"),
    [
        ("ru-RU", "ltr", "Новая комната", ["1 день", "7 дней"]),
        ("fa-IR", "rtl", "اتاق تازه", ["۱ روز", "۷ روز"]),
    ],
)
def test_the_browsers_language_is_spoken_with_its_plurals(browser, locale, direction, button, days):
    with visiting(browser, tiny_site(), locale=locale) as visit:
        expect(visit.page.locator("html")).to_have_attribute("dir", direction)
        visit.press(button)
        for words in days:
            expect(visit.page.locator("option").filter(has_text=words).first).to_be_attached()
        visit.page.go_back()
        visit.page.locator(".actions button").last.click()
        passphrase = visit.page.locator("input.masked")
        for typed, order in [("12 red horses, 3 blue!", "ltr"), ("۱۲ اسب سرخ!", "rtl")]:
            passphrase.fill(typed)
            expect(passphrase).to_have_css("direction", order)
