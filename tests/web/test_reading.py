"""A paste gives every secret in it to its conversation, or says why it gives none."""

from random import Random
from urllib.parse import quote

from playwright.sync_api import expect

from stega_core import Model, Room, hide_with_passphrase
from stega_core.keys.address_book.chain import today
from tests.web.devices import other_bundle
from tests.web.visits import PASSPHRASE, a_card, line_of, story_in, tiny_site, visiting

FRIENDS = "otter maple lantern quarry violin"
AS_SAFARI = """Object.defineProperty(HTMLElement.prototype, "autocorrect", {
  set(wanted) { this.setAttribute("autocorrect", wanted ? "on" : "off"); },
})"""


def test_each_secret_of_a_chat_goes_to_its_conversation_and_parts_wait_for_the_rest(
    browser, tiny, thorough
):
    other, file = Model("other", other_bundle(), threads=1), bytes(range(255, 155, -1)) + bytes(3)
    room = Room.create("Garden", "Bob", tiny.fingerprint, today())
    first, last = story_in(tiny, room, file, name="key.bin").split("\n\n\n")
    messages = [
        *hide_with_passphrase(tiny, PASSPHRASE, "first"),
        *hide_with_passphrase(other, FRIENDS, "second"),
        f"my card is {a_card()}",
        story_in(tiny, room, "third"),
        last,
    ]
    chat = "\n\n".join(f"Ann, [29.12.2026 15:0{n}]\n{text}" for n, text in enumerate(messages))
    with visiting(browser, tiny_site(other=other_bundle())) as visit:
        visit.join(line_of(room), "Ann")
        visit.new_passphrase()
        visit.new_passphrase(FRIENDS, "Choir")
        assert visit.reveal(chat) == "first\nthird"
        visit.says("number 1 is missing")
        expect(visit.find("button", "Add this card’s owner")).to_be_visible()
        visit.unfold("Is something missing?")
        visit.press("Try “other”: 1 MB")
        assert visit.settle() == ""
        expect(visit.secrets).to_have_text(["first", "second", "third"])
        for name, secret in [("Friends", "first"), ("Choir", "second"), ("Garden", "third")]:
            visit.enter(name)
            expect(visit.secrets).to_have_text([secret])

        visit.reveal(first)
        expect(visit.page.get_by_text("is missing")).to_be_hidden()
        with visit.page.expect_download() as saved:
            assert visit.download("Save as a file") == file
        assert saved.value.suggested_filename == "key.bin"

        if not thorough:
            return
        for part in (last, first):  # As a share sheet hands them over: each in a new page.
            visit.page.goto("about:blank")
            visit.open(f"{visit.address}#story={quote(part, safe='')}").press("Read")
            assert visit.settle() == ""
        visit.says("key.bin")
        expect(visit.find("button", "Save as a file")).to_be_visible()


def test_a_refusal_names_its_cause_and_goes_when_that_does(browser, tiny):
    written, typed = "зелёный ёжик идёт домой", "зеленый ежик идет домой"
    [story] = hide_with_passphrase(tiny, written, "secret", rng=Random(1))
    with visiting(browser, tiny_site(), AS_SAFARI) as visit:
        expect(visit.box("Paste")).to_have_attribute("autocorrect", "off")
        assert "Paste something" in visit.reveal(" ")
        assert "Type its passphrase" in visit.reveal(story)
        refusal = visit.reveal(story, "зеленый ежик спит")
        assert "Keyboards differ" in refusal and "ежик" not in refusal
        expect(visit.names).to_have_count(0)
        visit.fill(passphrase=typed)
        expect(visit.alert).to_be_hidden()
        assert visit.reveal(story) == "secret"
        assert "Nothing in this text" in visit.reveal("12:30 + 45")

        visit.reload().enter("Passphrase 1")
        expect(visit.secrets).to_have_count(0)
        visit.fill(passphrase=PASSPHRASE)
        visit.press("Continue")
        expect(visit.alert).to_contain_text("not this conversation’s passphrase")
        visit.fill(passphrase=written)
        visit.press("Continue")
        expect(visit.box("Secret")).to_be_visible()
