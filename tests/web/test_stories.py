"""From a secret to a chat: no work is lost, and the page says what has left it."""

import json
import re

from playwright.sync_api import expect

import stega_core
from tests.web.devices import other_bundle
from tests.web.visits import PASSPHRASE, Site, held_back, pieces_of, tiny_site, visiting

SHARE = """(outcome) => {
  navigator.share = outcome === "absent" ? undefined : async ({ text }) => {
    if (outcome !== "shared") throw new DOMException("", outcome);
    window.shared = text;
  };
}"""


def test_each_story_is_written_again_copied_or_shared_and_is_kept_until_it_is(browser, tiny):
    def share(outcome, index):
        visit.page.evaluate(SHARE, outcome)
        visit.find("button", "Share").nth(index).click()

    file = bytes(range(255, 155, -1)) + bytes(3)
    with visiting(browser, tiny_site(), permissions=["clipboard-read", "clipboard-write"]) as visit:
        visit.new_passphrase()
        visit.press("More")
        visit.choose("Style", "Diary")
        visit.fill(first_words="Hi Sam, it’s late")
        first = visit.hide("at nine")
        visit.press("Write another")
        another = visit.written()
        assert another != first and another.startswith("Hi Sam, it’s late")
        assert stega_core.reveal_with_passphrase(tiny, PASSPHRASE, another) == b"at nine"
        visit.press("Copy", "More")
        visit.pick("A file", "key.bin", file)
        visit.says("This takes about 2 stories. Allow about 1 minute.")
        stories = visit.hide(None).split("\n\n\n")
        visit.press("Write another")
        before, stories = stories, visit.written().split("\n\n\n")
        assert stories[0] == before[0] and stories[1] != before[1]
        read = stega_core.open_with_passphrase(tiny, PASSPHRASE, "\n\n".join(stories))
        assert (read.secret, read.name, stories[0].startswith("Hi Sam")) == (file, "key.bin", False)

        share("AbortError", -2)
        visit.says("Not shared.")
        visit.says("Copied or shared: 0 of 2.")
        share("shared", -2)
        visit.says("Copied or shared: 1 of 2.")
        assert visit.page.evaluate("shared") == stories[0]

        assert visit.reload().written().split("\n\n\n") == stories
        expect(visit.log.get_by_role("article")).to_have_count(1)
        expect(visit.log).not_to_contain_text("key.bin")
        other = visit.another_tab()
        share("absent", -1)
        visit.says("Sharing doesn’t work here, so it was copied.")
        visit.says("Copied or shared: 2 of 2.")
        assert visit.page.evaluate("navigator.clipboard.readText()") == stories[1]
        other.new_room()
        other.reload().enter("Friends")
        expect(other.log.get_by_role("article")).to_have_count(0)


def test_a_refusal_or_a_cancel_loses_nothing(browser):
    with visiting(browser, tiny_site()) as visit:
        visit.press("New passphrase")
        visit.fill(passphrase="password1")
        visit.press("Create")
        expect(visit.alert).to_contain_text("could guess")
        assert "nothing to hide" in visit.hide("")
        assert "8,192 bytes" in visit.hide("é" * 4097)
        visit.press("More")
        visit.fill(first_words="see you :-) @ann")
        expect(visit.alert).to_be_hidden()
        assert "A chat might change" in visit.hide("kept")
        visit.fill(first_words="")
        visit.pick("A file", "big.bin", bytes(8193))
        expect(visit.alert).to_contain_text("8,192 bytes")

        visit.press("More")
        visit.pick("A file", "big.bin", b"\xfe" * 8192)
        visit.says("This takes about 86 stories.")
        visit.press("Hide")
        expect(visit.page.locator(".growing")).to_have_text(re.compile(".{40}"))
        expect(visit.find("button", "Copy")).to_be_hidden()
        visit.press("Cancel", "Remove")
        expect(visit.box("Secret")).to_have_value("kept")
        expect(visit.log.get_by_role("article")).to_have_count(0)


def test_a_download_is_announced_shows_on_every_screen_and_jobs_wait_for_it(browser, tiny):
    site = Site(tiny_site(other=other_bundle()))
    listings = [one | {"languages": ["en", "es"]} for one in json.loads(site["models.json"][0])]
    site["models.json"] = [json.dumps(listings).encode()]
    [theirs] = stega_core.hide_with_passphrase(tiny, PASSPHRASE, "theirs")
    with visiting(browser, site) as visit:
        visit.new_passphrase()
        visit.press("More")
        expect(visit.find("combobox", "Language").get_by_role("option")).to_have_count(2)
        visit.says("a language model: 1 MB")
        assert site.asked_for_pieces() == []
        bar = visit.page.get_by_role("banner").get_by_role("progressbar")
        with held_back(site, pieces_of(site)[2]):
            visit.press("Download now")
            expect(bar).to_have_attribute("value", re.compile(r"0\.\d"))
            visit.press("Pause", "Delete")
            expect(bar).to_be_hidden()
            for secret in ("mine", "mine too"):
                visit.start_hiding(secret)
            visit.paste(theirs)
            visit.press("Cancel", "Read", "Settings")
            expect(bar).to_be_visible()
        visit.home()
        assert visit.settle() == ""
        visit.enter("Friends")
        visit.settle()
        assert sorted(visit.secrets.all_inner_texts()) == ["mine", "mine too", "theirs"]
        expect(visit.box("Story")).to_have_count(2)
