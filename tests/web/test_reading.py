"""A paste gives every secret in it, or says why it gives none."""

from random import Random

from playwright.sync_api import expect

from stega_core import AddressBook, Identity, Model, hide_with_passphrase
from tests.web.test_models import other_bundle
from tests.web.visits import PASSPHRASE, PATIENCE, tiny_site, visiting


def test_every_secret_of_a_chat_is_shown_whichever_writer_hid_it(browser, tiny):
    other = Model("other", other_bundle(), threads=1)
    half, _ = hide_with_passphrase(tiny, PASSPHRASE, bytes(range(255, 155, -1)))
    stories = [
        *hide_with_passphrase(tiny, PASSPHRASE, "first"),
        *hide_with_passphrase(tiny, "somebody else's", "not ours"),
        *hide_with_passphrase(other, PASSPHRASE, "second"),
        *hide_with_passphrase(tiny, PASSPHRASE, "third"),
        half,
    ]
    chat = "\n\n".join(f"Ann, [29.12.2026 15:0{n}]\n{story}" for n, story in enumerate(stories))
    with visiting(browser, tiny_site(other=other_bundle())) as visit:
        assert "number 2 is missing" in visit.reveal(chat)
        expect(visit.box("Secret 2 of 2")).to_have_value("third")
        expect(visit.page.get_by_text("The rest of this text may hold more")).to_be_visible()
        visit.press("Try “other”: 1 MB")
        for number, secret in enumerate(["first", "second", "third"], 1):
            expect(visit.box(f"Secret {number} of 3")).to_have_value(secret, timeout=PATIENCE)
        visit.press("Clear")
        expect(visit.box("Secret")).to_have_value("")
        expect(visit.alert).to_be_hidden()


def test_a_refusal_names_its_cause_and_hints_at_the_keyboard(browser, tiny):
    written, typed = "зелёный ёжик идёт домой", "зеленый ежик идет домой"
    [story] = hide_with_passphrase(tiny, written, "secret", rng=Random(1))
    with visiting(browser, tiny_site()) as visit:
        assert visit.reveal(story, typed) == "secret"
        refusal = visit.reveal(f"{story} ", "зеленый ежик спит")
        assert "Keyboards differ" in refusal and "ежик" not in refusal
        refusal = visit.reveal(story, PASSPHRASE)
        assert "No secret" in refusal and "Keyboards" not in refusal
        assert "Nothing in this text" in visit.reveal("12:30 + 45", typed)
        visit.start_importing(AddressBook(Identity.generate(), {}).sealed(written).encode(), typed)
        expect(visit.page.get_by_role("dialog")).to_contain_text("Keyboards differ")
