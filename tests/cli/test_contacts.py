"""Each person is a data folder, with no database and no master key."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from bot.cli import stega as command
from bot.sandbox.process import environment
from bot.settings import Settings
from bot.settings.contacts_file import ContactsFile
from stega_core import DEFAULT_MODEL, SMALL_MODEL, AddressBook, Card, Identity, passphrase
from stega_core.contacts import exports
from stega_core.hashing import sha256
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf
from tests.measure.tiny import tiny_model

WALK_THROUGH = re.search(
    r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/contacts.md").read_text(), re.DOTALL
)[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs `stega contacts` in this process, with a fast hash in the place of Argon2id."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.runtime.logs.configure", lambda level: None)
    for module in (exports, passphrase):
        monkeypatch.setattr(module, "stretch", lambda words, salt: 2 * sha256(words, salt))

    def run(who, *arguments, stdin=None, status=0, **settings):
        settings = {"data_dir": who, "model": SMALL_MODEL, "threads": "1"} | settings
        variables = {f"STEGA_{name.upper()}": value for name, value in settings.items()}
        result = CliRunner().invoke(
            command, ["contacts", *arguments], stdin, variables, catch_exceptions=False
        )
        assert result.exit_code == status, result.stderr
        return result

    return run


def saved(who):
    return ContactsFile(Settings(data_dir=who), lambda: "lock").read()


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
    story = run("ann", "me", "--passphrase", passphrase="p").stdout
    assert "stega1" not in story
    run("bob", "add", "Ann", "--passphrase", stdin=story, passphrase="p")
    assert saved("bob").card_of("Ann").key == saved("ann").identity.key


def test_locking_exporting_and_importing_lose_nothing_and_show_no_key(run):
    run("ann", "add", "Bob", stdin=run("bob", "me").stdout)
    book, lock = saved("ann"), {"identity_passphrase": "lock"}
    results = [
        run("ann", "lock", **lock),
        run("ann", "add", "Eve", stdin=run("eve", "me").stdout, **lock),
        run("ann", "list", identity_passphrase="other", status=1),
        run("ann", "export", "backup", passphrase="p", **lock),
        run("ann", "export", "backup", passphrase="p", status=1, **lock),
        run("new", "import", "backup", passphrase="other", status=1),
        run("new", "import", "backup", passphrase="p"),
        run("bob", "import", "backup", passphrase="p", status=1),
    ]
    assert saved("new") == saved("ann") and saved("bob").identity != book.identity
    shown = [Path(name).read_text() for name in ("ann/contacts.key", "backup")]
    for text in (*shown, *(result.output for result in results)):
        assert book.identity.material.hex() not in text

    run("new", "add", "Dan", stdin=run("dan", "me").stdout)
    run("new", "remove", "Eve")
    run("new", "import", "backup", passphrase="p")
    assert set(saved("new").contacts) == {"Bob", "Dan", "Eve"}
    run("bob", "import", "backup", "--replace", passphrase="p")
    run("ann", "unlock", **lock)
    assert run("ann", "list").stdout == run("bob", "list").stdout

    Path("ann/contacts.key").write_text(book.to_json()[:-9])
    refusal = run("ann", "me", status=2).stderr
    assert "damaged" in refusal and book.identity.material.hex() not in refusal


KILLED = """
import os, signal, sys
from pathlib import Path
from types import SimpleNamespace
from bot.settings.contacts_file import ContactsFile

folder = Path(sys.argv[1])
file = ContactsFile(SimpleNamespace(data_dir=folder, own_folder=lambda: folder), str)
steps = ("open", "write", "flush", "fsync", "replace", "unlink")
for fatal in range(1, 100):
    if not (child := os.fork()):
        book, seen = file.read().without("Bob"), []

        def watch(frame, event, function):
            if event == "c_call" and function.__name__ in steps:
                seen.append(function)
                if len(seen) == fatal:
                    os.kill(os.getpid(), signal.SIGKILL)

        with file.held():
            sys.setprofile(watch)
            file.save(book)
        os._exit(0)
    killed = os.waitpid(child, 0)[1]
    print(file.path.read_text())
    if not killed or not file.read().contacts:
        break
"""


def test_a_process_killed_at_each_step_of_saving_leaves_a_whole_file(tmp_path):
    old = AddressBook().adding("Bob", Identity.generate().card("0" * 8))
    ContactsFile(SimpleNamespace(data_dir=tmp_path), str).save(old)
    lines = subprocess.check_output(
        [sys.executable, "-c", KILLED, tmp_path], cwd=Path(__file__).parents[2]
    ).splitlines()
    *before, after = map(AddressBook.from_json, lines)
    assert len(before) >= 5 and all(book == old for book in before)
    assert after == old.without("Bob")
    assert not (tmp_path / "contacts.draft").exists()
