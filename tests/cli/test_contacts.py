"""Each person is a data folder, with no database and no master key."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bot.sandbox.process import environment
from bot.settings import Settings
from bot.settings.contacts_file import ContactsFile
from stega_core import DEFAULT_MODEL, SMALL_MODEL, AddressBook, Card, Identity
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf
from stega_lab.measure.tiny import tiny_model

WALK_THROUGH = re.search(
    r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/contacts.md").read_text(), re.DOTALL
)[1]


GOOD = "otter maple lantern quarry violin"


@pytest.fixture
def run(run_as):
    return lambda who, *arguments, **options: run_as(who, "contacts", *arguments, **options)


def saved(who):
    return ContactsFile(Settings(data_dir=who), lambda: GOOD).read()


def test_the_walk_through_runs_and_the_answer_crosses_back_ends(stega, paths):
    variables = environment(stega.deployment.sandbox, stega.deployment.settings)
    script = f'stega() {{ "{sys.executable}" -m bot "$@"; }}\n{WALK_THROUGH}'
    shown = subprocess.run(
        ["sh", "-ec", script], cwd=stega.folder, env=variables, capture_output=True, check=True
    )
    assert shown.stdout == b"at nine" and b"From Ann." in shown.stderr

    # Ann's card names the small model, so Bob's own default is not used.
    answer = stega("hide", "--to", "ann", stdin=b"\xff", data_dir="bob", model=DEFAULT_MODEL).stdout
    read = stega("reveal", "--contacts", stdin=answer, data_dir="ann", backend=paths[:2][-1])
    assert (read.stdout, read.errors) == (b"\xff", "From Bob.\n")
    read = stega("reveal", "--contacts", "story.txt", data_dir="ann")
    assert (read.stdout, read.errors) == (b"at nine", "Your own story, to Bob.\n")

    files = {path.name for path in stega.folder.rglob("*") if path.is_file()}
    assert not {"stega.db", "master.key"} & files
    assert (stega.folder / "ann/contacts.key").stat().st_mode & 0o777 == 0o600


def test_a_card_is_one_line_that_names_the_model_and_bad_ones_are_refused(run):
    ann, bob, eve = (run(who, "me").stdout for who in ("ann", "bob", "eve"))
    assert re.fullmatch("stega1[a-z2-7]{64}\n", ann)
    assert PINS[SMALL_MODEL].fingerprint.startswith(Card.parse(ann).model)
    with_code = run("ann", "me", "--qr")
    assert with_code.stdout == ann and "█" in with_code.stderr

    words = run("ann", "add", "Bob", stdin=bob).stdout
    for cause, name, card in [
        ("your own", "Me", ann),
        ("damaged", "Eve", eve[:-3]),
        ("no card", "Eve", ""),
        ("--replace", "bob", eve),
    ]:
        refusal = run("ann", "add", name, stdin=card, status=1)
        assert cause in refusal.stderr and not refusal.stdout
    assert run("ann", "list").stdout == f"Bob\t{SMALL_MODEL}\t{words}"
    assert run("ann", "add", "Bob", "--replace", stdin=eve).stdout != words
    run("ann", "remove", "BOB")
    assert "No contact" in run("ann", "remove", "Bob", status=1).stderr
    assert not run("ann", "list").stdout


def test_a_card_travels_inside_a_passphrase_story(run, monkeypatch):
    shelf = Shelf(["tiny"], cache_dir="cache")
    shelf.add(tiny_model())
    monkeypatch.setattr("bot.settings.open_shelf", lambda settings: shelf)
    story = run("ann", "me", "--passphrase", passphrase=GOOD).stdout
    assert "stega1" not in story
    run("bob", "add", "Ann", "--passphrase", stdin=story, passphrase=GOOD)
    assert saved("bob").card_of("Ann").key == saved("ann").identity.key


def test_locking_exporting_and_importing_lose_nothing_and_show_no_key(run):
    run("ann", "add", "Bob", stdin=run("bob", "me").stdout)
    book, lock = saved("ann"), {"identity_passphrase": GOOD}
    results = [
        run("ann", "lock", **lock),
        run("ann", "add", "Eve", stdin=run("eve", "me").stdout, **lock),
        run("ann", "list", identity_passphrase="other", status=1),
        run("ann", "export", "backup", passphrase=GOOD, **lock),
        run("ann", "export", "backup", passphrase=GOOD, status=1, **lock),
        run("new", "import", "backup", passphrase="other", status=1),
        run("new", "import", "backup", passphrase=GOOD),
        run("bob", "import", "backup", passphrase=GOOD, status=1),
    ]
    assert saved("new") == saved("ann") and saved("bob").identity != book.identity
    shown = [Path(name).read_text() for name in ("ann/contacts.key", "backup")]
    for text in (*shown, *(result.output for result in results)):
        assert book.identity.material.hex() not in text

    run("new", "add", "Dan", stdin=run("dan", "me").stdout)
    run("new", "remove", "Eve")
    run("new", "import", "backup", passphrase=GOOD)
    assert set(saved("new").contacts) == {"Bob", "Dan", "Eve"}
    run("bob", "import", "backup", "--replace", passphrase=GOOD)
    run("ann", "unlock", **lock)
    assert run("ann", "list").stdout == run("bob", "list").stdout

    Path("ann/contacts.key").write_text(book.to_json()[:-9])
    refusal = run("ann", "me", status=2).stderr
    assert "damaged" in refusal and book.identity.material.hex() not in refusal


def test_an_empty_export_is_called_that(run):
    assert "is empty" in run("ann", "import", stdin="\n", status=1).stderr


def test_a_file_with_two_names_that_look_alike_shows_them_apart(run, run_as):
    bob, twin, third = (Identity.generate().card("0" * 8) for _ in range(3))
    Path("ann").mkdir()
    Path("ann/contacts.key").write_text(
        AddressBook(contacts={"Bob": bob, "Bob\u200b": twin}).to_json()
    )
    listed = run("ann", "list").stdout.replace("\u200b", "").splitlines()
    labels = [line.split("\t")[0] for line in listed]
    assert labels == [f"Bob #{card.key.hex()[:8]}" for card in (bob, twin)]
    for arguments in (["hide", "--to", "Bob"], ["contacts", "remove", "Bob"]):
        assert "Several contacts" in run_as("ann", *arguments, stdin="hi", status=1).stderr
    run("ann", "remove", labels[1])
    assert "--replace" in run("ann", "add", "\u200eBob", stdin=str(third), status=1).stderr
    assert saved("ann").contacts == {"Bob": bob}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_file_in_utf_16_is_called_that(run_as, encoding):
    for arguments, text in [
        (["contacts", "add", "Bob"], run_as("bob", "contacts", "me").stdout),
        (["contacts", "import"], AddressBook().sealed("p")),
        (["reveal", "--passphrase"], "Once upon a time."),
    ]:
        refusal = run_as("ann", *arguments, stdin=text.encode(encoding), passphrase="p", status=1)
        assert "UTF-16" in refusal.stderr
