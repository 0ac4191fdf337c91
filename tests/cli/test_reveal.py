"""`stega reveal` on a day of chat, with the real model."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from click.testing import CliRunner

from bot.cli import stega as command
from bot.cli import terminal
from bot.settings import load_settings
from bot.settings.contacts_file import contacts_path
from stega_core import AddressBook, Identity, errors, hide_for_contact, open_from_contacts
from stega_core.model.shelf import Shelf

ME, ANN, BOB, EVE = (Identity(bytes([n]) * 32) for n in range(1, 5))
MINE = {2: (ANN, ME, b"at nine"), 5: (BOB, ME, b"\xff\0"), 9: (ME, ANN, "sí".encode())}
CHAT = ["ok", "see you there", "Did anyone call the plumber?", "haha yes", "Not yet. I will."]
LONG = (
    "The landlord rang about the boiler again, so somebody has to be home between eight and noon "
    "on Thursday. I can't, I have the dentist."
)


@pytest.fixture(scope="module")
def stories(model):
    def write(n):
        writer, reader, secret = MINE.get(n, (ANN, EVE, b"no"))
        return hide_for_contact(
            model, writer, reader.card(model.fingerprint), secret, rng=Random(n)
        )[0]

    with ThreadPoolExecutor(10) as pool:
        return list(pool.map(write, range(10)))


@pytest.fixture(scope="module")
def book(model):
    return AddressBook(ME, {"Ann": ANN.card(model.fingerprint), "Bob": BOB.card(model.fingerprint)})


@pytest.fixture
def run(model, book, tmp_path, monkeypatch):
    """In this process, so that the model is loaded once."""
    shelf, printed = Shelf([model.name], cache_dir=tmp_path), []
    shelf.add(model)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.runtime.logs.configure", lambda level: None)
    monkeypatch.setattr("bot.settings.open_shelf", lambda settings: shelf)
    monkeypatch.setenv("STEGA_DATA_DIR", str(tmp_path))
    contacts_path(load_settings()).write_text(book.to_json())
    monkeypatch.setattr(terminal, "write", printed.append)

    def run(text, *options):
        printed.clear()
        result = CliRunner().invoke(command, ["reveal", "--contacts", *options], text)
        return result.exit_code, b"".join(printed), result.stderr

    return run


@pytest.mark.thorough
def test_a_day_of_chat_gives_my_secrets_in_order(run, stories):
    messages = [*(CHAT * 38)[:189], LONG]
    for n, story in enumerate(stories):
        messages.insert(20 * n + 7, story)
    chat = "\n".join(f"[29.12.2026 10:{n % 60:02}] Ann Lee: {m}" for n, m in enumerate(messages))
    status, printed, _ = run(chat, "--json")
    assert status == 0
    assert [json.loads(line) for line in printed.splitlines()] == [
        {"text": "at nine", "from": "Ann"},
        {"base64": base64.b64encode(b"\xff\0").decode(), "from": "Bob"},
        {"text": "sí", "to": "Ann"},
    ]


def test_several_secrets_are_refused_without_json(run, stories):
    status, printed, told = run(f"{stories[2]}\n\n{stories[5]}")
    assert (status, printed) == (1, b"") and "--json" in told


def test_a_strangers_story_is_refused_as_one_for_another_key(model, book, stories):
    for story in stories[:2]:
        with pytest.raises(errors.NotFromContact, match="each other's cards"):
            open_from_contacts([model], book, story)
