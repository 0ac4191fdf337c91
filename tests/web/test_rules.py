"""The rules that need no model, held to stega_core's on seeded random input."""

import json
from itertools import chain
from random import Random

import pytest

from stega_core import (
    LANGUAGES,
    SMALL_MODEL,
    AddressBook,
    Identity,
    Options,
    StegaError,
    is_easily_guessed,
)
from stega_core.coders.trees import FixedLength, VariableLength
from stega_core.formats.v3 import screen
from stega_core.keys.address_book.names import look_alikes, skeletons
from stega_core.keys.passphrase import fold_further, fold_passphrase
from stega_core.limits import file_name
from stega_core.model.loading import load_bundle
from stega_core.model.pins import MULTILINGUAL_MODEL
from stega_core.packing import language_of
from stega_core.story import alphabet, characters, folding, layout
from stega_core.story.alphabet import State
from tests.core.contact_samples import ALIKE, DIFFERENT, copies
from tests.web.browsers import core_with

PLAIN = [
    *(" the", " Ann", " I", " it's", " Mr.", " a.m.", "ing", " 12", "3", " café", " Привет"),
    *(" سلام", " ۱۲۳", "٤", "公园", "の", "ไทย", "。", "，", "、", *" .,!?:;\"'-()$%&/—"),
]
ODD = [
    *characters.TYPED,
    *"\n\n\r\x85\u2028*_~|`#<>@İıÉßＡ，¿–یک한ガ🙂☺𠀀\u0301\u0323\u064e\u0651\x1c\0²",
    *("\r\n", "<b>", "</p>", "I\u0307", "<|im_end|>", "<|end_of_text|>", "  ", "'S", "-\n"),
]


def texts(pieces, count=1500, longest=12):
    rng = Random(len(pieces))
    return ["".join(rng.choices(pieces, k=rng.randint(1, longest))) for _ in range(count)]


def refusal(error):
    return {"error": type(error).__name__, "cause": error.parameters.get("cause", "")}


@pytest.fixture(scope="module")
def core(browser):
    with core_with(browser) as started:
        yield started


def agree(core, name, calls, own):
    """Gives the results, so that a test can see that they are of every kind."""
    results = core.each(name, calls)
    for call, found in zip(calls, results, strict=True):
        try:
            expected = own(*call)
        except StegaError as error:
            expected = refusal(error)
        assert found == expected, call
    return results


def test_a_copy_is_folded_alike(core):
    calls = [[text] for text in texts([*PLAIN * 2, *ODD, *'"."' * 9, "\ud800"], 4000)]
    agree(core, "fold", calls, folding.fold)


def test_a_passphrase_is_folded_and_judged_alike(core):
    calls = [[text] for text in texts([*PLAIN, *ODD, *"ҚƏ۳٢ёЁеى،؛؟", "ب ", ", "])]
    agree(core, "foldPassphrase", calls, lambda text: fold_passphrase(text).decode())
    agree(core, "foldFurther", calls, lambda text: fold_further(text).decode())
    words = [*PLAIN, "password", "qwerty", "1984", " zebra", " Kumquat", " jolt", "X7", "🙂"]
    calls = [[f"a{text}"] for text in texts(words, 300, 6)]
    found = core.each("isEasilyGuessed", calls)
    assert 60 < sum(found) < 240
    # They are two implementations of one estimate, so a few cases near the bar may differ.
    differing = [c for c, f in zip(calls, found, strict=True) if f != is_easily_guessed(*c)]
    assert len(differing) <= 3, differing
    weak = [
        "Password123!",
        "michael jennifer",
        "qwertyuiop" * 999,
        "ＰＡＳＳＷＯＲＤ１２３",
        "🙂🙃😉😊😇",
    ]
    assert set(agree(core, "isEasilyGuessed", [[w] for w in weak], is_easily_guessed)) == {True}
    suggested = core.each("generatePassphrase", [[]] * 20)
    assert len(set(suggested)) == 20 and not any(map(is_easily_guessed, suggested))


def test_the_alphabet_admits_the_same_bytes(core):
    def own(data):
        outline = alphabet.outline(bytes.fromhex(data).decode(errors="surrogateescape"))
        state = outline and alphabet.advance(State(), outline)
        return [bool(state), bool(state) and alphabet.ends_sentence(state, "")]

    edges = [
        chr(code)
        for ranges in (characters.LETTERS, characters.UNSPACED_LETTERS, characters.PICTURES)
        for span in characters.listed(ranges)
        for code in (span[0] - 1, span[0], span[-1], span[-1] + 1)
    ]
    marks = [chr(code) for span in alphabet._SPANS if span[0] - span[1] < 3 for code in span[:2]]
    rng = Random(0)
    whole = [f"a{text}".encode() for text in texts([*PLAIN * 2, *marks], 6000, 5) + edges]
    cut = [
        data[:-1] + rng.randbytes(rng.randrange(2)) for data in whole[::3] + whole[-len(edges) :]
    ]
    results = agree(core, "grammar", [[data.hex()] for data in whole + cut if data], own)
    assert set(map(tuple, results)) == {(False, False), (True, False), (True, True)}


def test_first_words_are_taken_or_refused_alike(core):
    def own(text):
        try:
            options = Options(begin=text)
        except StegaError:
            return None
        return {"typed": options.typed, "coded": options.opening}

    given = [f"Hi{text}" for text in texts([*PLAIN * 3, *[" Go."] * 20, *"’…🙂@\n"], longest=8)]
    found = [None if "error" in one else one for one in core.each("begin", ([t] for t in given))]
    assert found == list(map(own, given))
    assert 100 < found.count(None) < len(found) - 100


def test_trees_and_paragraphs_are_alike(core):
    rng = Random(0)
    tables = [sorted(rng.choices(range(1, 7), k=rng.randint(1, 8)))[::-1] for _ in range(400)]
    for coder in (FixedLength(), VariableLength()):
        calls = [[type(coder).__name__, table] for table in tables]
        agree(core, "shares", calls, lambda _, table, coder=coder: coder.shares(table))

    words = [*[" went"] * 9, " Ann", ". She", ". Mr. Li", '. "Go', '!" He', " é. Él"]
    calls = [[f"So{text}.", rng.randrange(30)] for text in texts(words, 300, 150)]
    agree(core, "paragraphs", calls, lambda line, kept: layout.paragraphs(line, kept))


def test_the_same_texts_are_screened_out(core):
    def own(text, code):
        found = screen.is_unfit(text, code), screen.LINK.search(text), screen.CLAIM.search(text)
        return list(map(bool, found))

    calls = []
    for code in LANGUAGES:
        lists = screen.LISTS[code]
        listed = [*lists["words"].replace("*", "").upper().split(), *lists["phrases"]][::9]
        pieces = [*PLAIN, *listed, *" " * 20, " My", " mind", " was", " I", " am a", "www"]
        calls += [[text, code] for text in texts(pieces, 200, 5)]
    results = agree(core, "screen", calls, own)
    assert all(set(column) == {True, False} for column in zip(*results, strict=True))


def test_a_files_name_and_a_texts_language_are_taken_alike(core):
    calls = [[text] for text in texts([*PLAIN, *ODD, *"/\\. ", "x" * 60])]
    agree(core, "fileName", calls, file_name)
    assert len(set(agree(core, "languageOf", calls, language_of))) > 5


@pytest.mark.parametrize("source", [SMALL_MODEL, MULTILINGUAL_MODEL])
def test_text_is_tokenised_alike(core, source):
    from tokenizers import Tokenizer

    definition = load_bundle(source).tokenizer
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.encode_special_tokens = True
    letters = characters.chars(f"{characters.LETTERS} {characters.UNSPACED_LETTERS}")
    others = ["<|im_end|>", "<|end_of_text|>", "'S", "'ll", "\n", "  ", "🙂", "constructor"]
    given = texts([*PLAIN, *others], 2000) + texts([*letters[:4500], *PLAIN * 60], 3000)
    expected = [one.ids for one in tokenizer.encode_batch(given, add_special_tokens=False)]
    found = core.tokenise(definition, given)
    assert [text for text, a, b in zip(given, found, expected, strict=True) if a != b] == []


def test_contacts_are_added_or_refused_alike(core):
    own, *others = (Identity(bytes([n]) * 32) for n in range(1, 5))
    ann, bob, eve = (other.card("ab" * 32) for other in others)
    book = AddressBook(own, {"Ann": ann, "Straße": bob})
    names = ["Eve", " ann ", "STRASSE", "E\u0301va  B", "", "x" * 65, "a\u202eb", "a\nb", "<b>"]
    cards = {str(card): card for card in (ann, eve, own.card("ab" * 32), others[0].card("c" * 64))}

    def by_name(fields):
        return fields if "error" in fields else sorted(fields["contacts"], key=str)

    for name in names:
        for line, card in cards.items():
            try:
                expected = json.loads(book.adding(name, card).to_json())
            except StegaError as error:
                expected = refusal(error)
            found = core.adding(json.loads(book.to_json()), name, line)
            assert by_name(found) == by_name(expected), (name, line)


def test_the_same_names_look_alike(core):
    table = sorted(look_alikes())[::4]
    names = [*chain(*ALIKE, *DIFFERENT), *table, *texts([*PLAIN, *ODD, *"ΣςẞǅᏸᎠᾳ"], 1000)]
    names = [name for name in names if not {"\x1c", "\x85"} & set(name)]  # No name has these.
    found = core.each("skeletons", [[name] for name in names])
    assert [name for name, own in zip(names, found, strict=True) if {*own} != skeletons(name)] == []

    bob, eve = (Identity(bytes([n]) * 32).card("ab" * 32) for n in (1, 2))
    for pairs, is_refused in ((ALIKE, True), (DIFFERENT, False)):
        for first, second in pairs:
            fields = json.loads(AddressBook(contacts={first: bob}).to_json())
            assert ("error" in core.adding(fields, second, str(eve))) == is_refused, ascii(second)


def test_a_stored_pair_of_look_alikes_opens_and_is_shown_apart(core):
    bob, eve, other = (Identity(bytes([n]) * 32).card("ab" * 32) for n in range(1, 4))
    book = AddressBook(contacts={"Bob": bob, "Bob\u200b": eve})
    fields = json.loads(book.to_json())
    assert core.unsealed(book.sealed("p"), "p") == fields
    labels = [core.labelOf(fields, name) for name in book.contacts]
    assert labels == list(map(book.label_of, book.contacts)) and all("#" in x for x in labels)
    assert core.adding(fields, "bob", str(other))["cause"] == "ambiguous"
    first = fields | {"contacts": fields["contacts"][:1]}
    assert core.labelOf(first, "Bob") == "Bob"


def test_a_card_or_an_export_is_read_however_it_was_passed_on(core):
    card = Identity.generate().card("0" * 64)
    book = AddressBook().adding("Ann 🙂", card)
    fields, phrase = json.loads(book.to_json()), "x" * 300
    text = core.sealed(fields, phrase)
    assert AddressBook.unsealed(text, phrase).to_json() == book.to_json()
    for copy in copies(text):
        assert core.unsealed(copy, phrase) == fields, copy
    for copy in copies(f"{card}\n"):
        assert core.card(copy) == str(card)

    def as_a_browser_reads(saved):
        return saved.encode("utf-16").decode(errors="replace")

    assert core.card(as_a_browser_reads(str(card)))["cause"] == "encoding"
    assert core.unsealed(text, "another")["cause"] == "passphrase"
    twice = core.sealed(fields | {"contacts": fields["contacts"] * 2}, phrase)
    wrong = ["", "hello", twice, text[:30], text[:-9], text + twice, as_a_browser_reads(text)]
    refusals = agree(core, "unsealed", [[copy, phrase] for copy in wrong], AddressBook.unsealed)
    causes = ["", "", "", "damaged", "damaged", "several", "encoding"]
    assert [one["cause"] for one in refusals] == causes
