"""Cards, address books, and stories between two identities."""

import json
import textwrap
from random import Random

import pytest

from stega_core import (
    AddressBook,
    Card,
    Identity,
    Letter,
    errors,
    hide_for_contact,
    open_from_contacts,
    safety_words,
)
from stega_core.coders.embedding import Embedder
from stega_core.keys import address_book as books
from stega_core.keys.address_book import exports
from stega_lab.measure import damage
from tests.conftest import sha256
from tests.core.contact_samples import ALIKE, DIFFERENT, copies

SECRET = b"\xffthe key"


def person(n):
    return Identity(sha256(str(n).encode()))


def card(identity):
    return identity.card("0123abcd" * 8)


def book(identity, **contacts):
    return AddressBook(identity, {name: card(other) for name, other in contacts.items()})


ANN, BOB, EVE = map(person, "abe")


@pytest.fixture(scope="module")
def letter(tiny):
    [text] = hide_for_contact(tiny, ANN, card(BOB), SECRET, rng=Random(1))
    return text


@pytest.fixture
def messages(monkeypatch):
    """What each story that is written carries."""
    carried, init = [], Embedder.__init__

    def noting(self, coder, message, rng):
        carried.append(message)
        init(self, coder, message, rng)

    monkeypatch.setattr(Embedder, "__init__", noting)
    return carried


def test_a_story_names_its_writer_and_is_its_writers_own_when_reflected(tiny, letter):
    assert open_from_contacts(tiny, book(BOB, Eve=EVE, Ann=ANN), letter) == Letter(
        SECRET, "Ann", own=False, mended=False
    )
    assert open_from_contacts(tiny, book(ANN, Eve=EVE, Bob=BOB), letter) == Letter(
        SECRET, "Bob", own=True, mended=False
    )


def test_nobody_else_reads_it(tiny, letter):
    for others in (book(EVE, Ann=ANN, Bob=BOB), book(BOB, Eve=EVE), book(BOB)):
        with pytest.raises(errors.NotFromContact):
            open_from_contacts(tiny, others, letter)
    with pytest.raises(errors.InvalidCard, match="your own"):
        hide_for_contact(None, ANN, card(ANN), SECRET)


def test_a_full_book_costs_the_model_no_more(tiny, letter, work):
    crowd = {str(n): person(n) for n in range(books.MAX_CONTACTS - 1)}
    alone = work(open_from_contacts, tiny, book(BOB, Ann=ANN), letter)
    assert work(open_from_contacts, tiny, book(BOB, **crowd, Ann=ANN), letter) == alone
    with pytest.raises(errors.ContactConflict, match="1,000"):
        book(BOB, **crowd, Ann=ANN).adding("Eve", card(EVE))


def test_a_repeated_secret_shares_no_bits_even_after_the_same_opening(tiny, messages):
    for _ in range(20):
        hide_for_contact(tiny, ANN, card(BOB), SECRET, begin="The shop was shut.")
    assert {len(message) for message in messages} == {10 + 12}  # The packed secret has 10.
    numbers = [int.from_bytes(message) for message in messages]
    for byte in range(22):
        assert len({message[byte] for message in messages}) > 10
    differing = sum((a ^ b).bit_count() for a, b in zip(numbers[:10], numbers[10:20], strict=True))
    assert 0.43 < differing / (10 * 8 * 22) < 0.57  # Six standard deviations.


def test_styles_first_words_long_secrets_and_mending_work(tiny, letter):
    reader, secret = book(BOB, Ann=ANN, Eve=EVE), Random(1).randbytes(170)
    first, second = hide_for_contact(
        tiny, ANN, card(BOB), secret, rng=Random(1), style="diary", begin="So we"
    )
    assert first.startswith("So we")
    assert open_from_contacts(tiny, reader, f"{second}\n\nAnn wrote:\n{first}").secret == secret
    with pytest.raises(errors.MissingParts):
        open_from_contacts(tiny, reader, second)
    middle = letter.index(" ", len(letter) // 3)
    for copy in (damage.broken(letter, 30), letter[:middle] + letter[middle + 1 :]):
        assert open_from_contacts(tiny, reader, copy) == Letter(SECRET, "Ann", False, True)

    _, forged = hide_for_contact(tiny, EVE, card(BOB), secret, rng=Random(1))
    with pytest.raises(errors.SeveralSecrets):  # One part each from two contacts.
        open_from_contacts(tiny, reader, f"{first}\n\n{forged}")


def test_a_card_survives_a_messenger_and_no_typo_passes():
    own, rng = card(ANN), Random(1)
    line = str(own)
    wrapped = textwrap.indent("\r\n".join(textwrap.wrap(line, 30)), "> ")
    for copy in (line.capitalize(), f"`{line}`", f"Mine:\n{wrapped}\nok", bytes(own)):
        assert Card.parse(copy) == own
    assert Card.parse(f"\ufeff{line}\r\n".encode()) == own
    for at in range(len(line)):
        wrong = rng.choice(sorted(set("abcdefgh01234567") - {line[at]}))
        for copy in (line[:at] + wrong + line[at + 1 :], line[:at] + line[at + 1 :]):
            with pytest.raises(errors.InvalidCard):
                Card.parse(copy)
    with pytest.raises(errors.InvalidCard, match="too long"):
        Card.parse(line + " " * 70_000)


def test_safety_words_are_the_same_on_both_sides_and_cover_both_keys():
    words = safety_words(ANN, card(BOB))
    assert words == safety_words(BOB, card(ANN)) and len(words.split()) == 16
    for other in (safety_words(ANN, card(EVE)), safety_words(EVE, card(BOB))):
        assert len(set(other.split()) & set(words.split())) < 3


def test_replacing_a_key_is_deliberate_and_changing_a_model_is_not():
    held = book(ANN).adding(" Zoe\u0308  B ", card(BOB))
    assert held.name_of("ZOË b") == "Zoë B"
    refusals = [
        (errors.ContactConflict, "another key", "zoë b", card(EVE)),
        (errors.ContactConflict, "another name", "Bob", card(BOB)),
        (errors.InvalidCard, "your own", "Me", card(ANN)),
        *((errors.InvalidName, "64", name, card(EVE)) for name in ("", "a\x1b[0m", "a" * 65)),
    ]
    for error, words, name, given in refusals:
        with pytest.raises(error, match=words):
            held.adding(name, given)
    assert held.adding("zoë b", card(EVE), replace=True).contacts == {"Zoë B": card(EVE)}
    assert held.adding("Zoë B", BOB.card("f" * 64)).card_of("zoë b").model == "ffffffff"
    with pytest.raises(errors.UnknownContact):
        held.without("Zoë B").card_of("Zoë B")


def cause_of(work, *given, **options):
    with pytest.raises(errors.InvalidInput) as refusal:
        work(*given, **options)
    return refusal.value.parameters.get("cause", type(refusal.value).__name__)


@pytest.mark.parametrize("pair", ALIKE, ids=ascii)
def test_names_that_look_alike_are_one_name(pair):
    for first, second in (pair, pair[::-1]):
        held = book(ANN).adding(first, card(BOB))
        assert cause_of(held.adding, second, card(EVE)) == "ContactConflict"
        assert held.card_of(second) == card(BOB)
        assert held.adding(second, card(BOB)) == held


@pytest.mark.parametrize("pair", DIFFERENT, ids=ascii)
def test_names_that_differ_are_two_names(pair):
    held = book(ANN).adding(pair[0], card(BOB)).adding(pair[1], card(EVE))
    assert [held.card_of(name) for name in pair] == [card(BOB), card(EVE)]
    assert tuple(map(held.label_of, pair)) == pair


@pytest.mark.parametrize("pair", [*ALIKE, ("x" * 64, "\u0445" * 64)], ids=ascii)
def test_a_stored_pair_opens_is_shown_apart_and_is_never_guessed_at(pair):
    held = AddressBook.from_json(book(ANN, **{pair[0]: BOB, pair[1]: EVE}).to_json())
    labels = [held.label_of(name) for name in held.contacts]
    assert [label[-9:] for label in labels] == [f"#{one.key.hex()[:8]}" for one in (BOB, EVE)]
    assert [held.card_of(label) for label in labels] == [card(BOB), card(EVE)]
    for name in pair:
        assert cause_of(held.card_of, name) == cause_of(held.without, name) == "ambiguous"
        assert cause_of(held.adding, name, card(person(1)), replace=True) == "ambiguous"
    left = held.without(labels[1])
    assert left.label_of(pair[0]) == pair[0] and left.card_of(pair[1]) == card(BOB)
    assert left.merged(held) == book(ANN).merged(held) == held
    assert cause_of(left.merged, held.without(labels[0])) == "ContactConflict"


def test_a_name_that_shows_nothing_is_refused_but_a_stored_one_can_be_removed():
    assert cause_of(book(ANN).adding, "\u200b \u3164", card(BOB)) == "InvalidName"
    held = AddressBook.from_json(book(ANN, **{"\u200b": BOB}).to_json())
    assert not held.without(held.label_of("\u200b").replace("\u200b ", "")).contacts


@pytest.fixture
def quick_hash(monkeypatch):
    monkeypatch.setattr(exports, "stretch", lambda words, salt: 2 * sha256(words, salt))


@pytest.mark.parametrize("name", ["Bo", "Bob", "Bobo"])  # One for each length of Base64's padding.
def test_a_card_or_an_export_opens_however_it_was_passed_on(quick_hash, name):
    held = book(ANN, **{name: BOB})
    for copy in copies(held.sealed("p")):
        assert AddressBook.unsealed(copy, "p") == AddressBook.unsealed(copy.encode(), "p") == held
        assert cause_of(AddressBook.unsealed, copy, "q") == "passphrase"
    for copy in copies(f"{card(BOB)}\n"):
        assert Card.parse(copy) == Card.parse(copy.encode()) == card(BOB)
    titled = f"Copia de José\n{held.sealed('p')}".encode("cp1252")
    assert AddressBook.unsealed(titled, "p") == held


def test_a_card_or_an_export_that_does_not_open_names_the_cause(quick_hash):
    text = book(ANN, Bob=BOB).sealed("p")
    for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
        assert cause_of(AddressBook.unsealed, text.encode(encoding), "p") == "encoding"
        assert cause_of(Card.parse, str(card(BOB)).encode(encoding)) == "encoding"
    for end in range(21, len(text.rstrip("=\n"))):
        assert cause_of(AddressBook.unsealed, text[:end], "p") == "damaged"
    assert cause_of(AddressBook.unsealed, text + book(EVE).sealed("p"), "p") == "several"


def test_an_export_opens_only_whole_and_with_its_passphrase(quick_hash):
    held = book(ANN, Bob=BOB)
    text = held.sealed("otter's maple")
    assert ANN.material.hex() not in text + repr(held) + repr(ANN) and "Bob" not in text
    saved = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    assert AddressBook.unsealed(saved, "Otter’s maple") == held
    for copy, phrase in [(text, "otter"), (text[:-5], "otter's maple"), (text[5:], "p"), ("", "p")]:
        with pytest.raises(errors.InvalidAddressBook):
            AddressBook.unsealed(copy, phrase)

    fields = json.loads(held.to_json())
    [bob], own = fields["contacts"], {"name": "Me", "card": str(card(ANN))}
    twins = [bob, {"name": "Bob", "card": str(card(EVE))}], [bob, bob | {"name": "B"}]
    lists = (*twins, [own], [bob | {"name": 1}], [bob | {"card": []}], [1], None)
    for change in ({"identity": "00"}, {"identity": 1}, *({"contacts": c} for c in lists)):
        with pytest.raises(errors.InvalidAddressBook):
            AddressBook.from_json(json.dumps(fields | change))
