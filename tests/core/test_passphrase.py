"""Stories that need only a passphrase and the model, and the keys behind both kinds."""

from random import Random

import pytest

from stega_core import (
    MasterKey,
    Revealed,
    errors,
    generate_passphrase,
    hide_with_passphrase,
    is_easily_guessed,
    open_with_passphrase,
    reveal_with_passphrase,
)

SECRET = b"\xffthe key"
PASTES = {
    "name and time": "Ann Lee, [01.02.2026 10:31]\n{}",
    "name on the same line": "[10:31, 01/02/2026] Ann: {}",
    "name alone": "Ann Lee\n{}",
    "mail": "On Monday, Ann wrote:\n> {}",
    "mail on one line": "On Monday, Ann wrote: {}",
    "chatter": "Look at this one. It is so good.\n\n{}\n\nWhat do you think?",
    "chatter on the same line": "Look at this one! {}",
    "markup": "**{}**",
    "code": "```\n{}\n```",
    "HTML": '<blockquote class="a">{}</blockquote>',
    "quotation marks": "“{}”",
}


def test_a_story_opens_with_its_passphrase_however_it_is_typed(model):
    [text] = hide_with_passphrase(model, "caf\xe9 d'or", b"\0", prompt="a lighthouse")
    assert reveal_with_passphrase(model, " Cafe\u0301\xa0d’or\u200e\n", text) == b"\0"


def test_no_other_passphrase_or_text_opens(tiny, written, stretches):
    text = written.locked
    assert reveal_with_passphrase(tiny, " pass\n", text) == SECRET
    half = text[: len(text) // 2]
    for phrase, other in [("cafe noir", text), ("\u200b", text), ("pass", half), ("x", "")]:
        with pytest.raises(errors.WrongPassphrase):
            reveal_with_passphrase(tiny, phrase, other)


def test_a_story_is_found_in_a_paste(tiny, written, stretches):
    text = written.locked
    found = {name: open_with_passphrase(tiny, "pass", p.format(text)) for name, p in PASTES.items()}
    assert found == dict.fromkeys(PASTES, Revealed(SECRET, b"", mended=False))


def test_parts_read_in_any_order_with_anything_between_and_a_missing_one_is_named(
    tiny, written, stretches
):
    secret = Random(1).randbytes(170)
    first, second = written.parts
    for text in (
        f"{second}\n\n{first}",
        f"Ann, [01.02.2026 10:31]\n{first}\n\nAnn, [01.02.2026 10:32]\n{second}",
        f"{first[:-1]}\n{second}",
        f"{first}{second}".replace("\n", ""),
    ):
        assert reveal_with_passphrase(tiny, "pass", text) == secret
    with pytest.raises(errors.MissingParts, match="part 2 is missing"):
        reveal_with_passphrase(tiny, "pass", first)
    with pytest.raises(errors.SeveralSecrets):
        reveal_with_passphrase(tiny, "pass", f"{first}\n\n{written.locked}")


def test_thirty_copies_cost_no_more_than_a_few_do(tiny, written, stretches, work):
    text = written.locked
    stretches.clear()
    (once, _), stretched = work(reveal_with_passphrase, tiny, "pass", text), len(stretches)
    for copy in (f"{text}\n\n", f"Ann, [01.02.2026 10:31]\n{text}\n"):
        stretches.clear()
        tokens, secret = work(reveal_with_passphrase, tiny, "pass", 30 * copy)
        assert secret == SECRET and len(stretches) <= 2 * stretched
        assert tokens <= 5 * once


def test_ordinary_text_of_any_length_is_refused_after_little_work(tiny, stretches, work):
    prose = "We went to the market on Monday. It rained all day, and the bus was late.\n"
    for text in (prose * 5, prose * 13000, "?!" * 500_000, "A " * 500_000):
        tokens, outcome = work(reveal_with_passphrase, tiny, "pass", text)
        assert outcome is errors.WrongPassphrase and len(stretches) <= 24 and tokens <= 1500
        stretches.clear()


def test_raising_from_progress_cancels_a_reveal(tiny, stretches):
    [text] = hide_with_passphrase(tiny, "pass", SECRET, rng=Random(1))
    with pytest.raises(ZeroDivisionError):
        reveal_with_passphrase(tiny, "pass", text, progress=lambda share: 1 / 0)


def test_easily_guessed_passphrases_are_told_from_good_ones():
    weak = [
        "p",
        "Password123!",
        "qwertyuiopasdfghjklzxcvbnm",
        "abc" * 20,
        "otter maple",
        "1984" * 5,
    ]
    weak += ["0123456789" * 3]
    good = [
        "otter maple lantern quarry violin",
        "x7Kq9pLm2Zr4vB8n",
        "выдра клён фонарь карьер скрипка",
    ]
    generated = {generate_passphrase() for _ in range(50)}
    assert [phrase for phrase in weak if not is_easily_guessed(phrase)] == []
    assert [phrase for phrase in (*good, *generated) if is_easily_guessed(phrase)] == []
    assert len(generated) == 50


def test_a_bad_passphrase_or_profile_is_refused_without_a_model():
    with pytest.raises(errors.EmptyPassphrase):
        hide_with_passphrase(None, " \n", b"x")
    with pytest.raises(errors.InvalidPassphrase):
        hide_with_passphrase(None, "a\udcff", b"x")
    with pytest.raises(errors.UnknownProfile):
        hide_with_passphrase(None, "pass", b"x", profile="vlc:1")


def test_a_master_key_survives_copying_and_never_prints_itself(key):
    assert MasterKey.parse(f" {key.encode()}\r\n") == MasterKey.parse(key.encode()[:-1]) == key
    assert key.encode() not in repr(key)
    assert len({key.derive("a"), key.derive("b"), key.derive("a", salt=b"1"), key.material}) == 4
    for bad in ("", key.encode()[1:], key.encode() * 2, "é" * 43):
        with pytest.raises(errors.InvalidKey):
            MasterKey.parse(bad)
