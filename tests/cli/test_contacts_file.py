"""What the contacts' folder holds after links, kills and mishaps, and who waits for whom."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from bot.settings.contacts_file import ContactsFile
from stega_core import AddressBook, Identity

GOOD = "otter maple lantern quarry violin"
LOCK = {"identity_passphrase": GOOD}
BOOK = AddressBook().adding("Bartholomew", Identity.generate().card("0" * 8))
OTHER = AddressBook().adding("Wilhelmina", Identity.generate().card("0" * 8))


def in_the_clear(folder):
    """The files under a folder that show a private key or a contact's name."""
    words = [
        text
        for book in (BOOK, OTHER)
        for text in (book.identity.material.hex()[:24], *book.contacts)
    ]
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.name for path in files if any(word in path.read_text() for word in words)}


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path)


@pytest.fixture
def run(run_as):
    return lambda *arguments, **options: run_as("ann", "contacts", *arguments, **options)


def test_each_write_goes_through_a_symbolic_link(run):
    target, link = put("vault/mine.key", BOOK.to_json()), Path("ann/contacts.key")
    link.parent.mkdir()
    link.symlink_to("../vault/mine.key")
    run("lock", **LOCK)
    assert link.is_symlink() and not in_the_clear(".")
    run("remove", "Bartholomew", **LOCK)
    run("unlock", **LOCK)
    assert link.is_symlink() and AddressBook.from_json(target.read_text()).contacts == {}
    run("import", "--replace", stdin=OTHER.sealed("p"), passphrase="p")
    assert in_the_clear("vault") == {"mine.key", "mine.old-1"}
    assert os.listdir("ann") == ["contacts.key"]
    run("export", link.as_posix(), passphrase=GOOD, status=1)
    assert AddressBook.from_json(target.read_text()) == OTHER


@pytest.mark.parametrize("is_locked", [False, True])
def test_no_write_leaves_a_hard_link_with_the_old_contents(run, is_locked):
    path = put("ann/contacts.key", text := BOOK.sealed(GOOD) if is_locked else BOOK.to_json())
    os.link(path, "twin")
    for change in (
        ["unlock" if is_locked else "lock"],
        ["remove", "Bartholomew"],
        ["import", "--replace"],
    ):
        refusal = run(*change, stdin=OTHER.sealed("p"), passphrase="p", status=2, **LOCK)
        assert "hard link" in refusal.stderr
    assert path.samefile("twin") and path.read_text() == text
    assert in_the_clear("ann") <= {"contacts.key"}
    run("me", **LOCK)


@pytest.mark.parametrize("link", ["ann/contacts.key", "ann"])
def test_a_dangling_link_makes_no_new_identity(run, link):
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to("unplugged")
    for arguments in (["me"], ["list"], ["lock"], ["add", "Bob"]):
        refusal = run(*arguments, stdin=str(BOOK.card_of("Bartholomew")), status=2, **LOCK)
        assert "is a link to unplugged, which is missing" in refusal.stderr
    assert Path(link).is_symlink() and not Path(link).exists()


KILLED = """
import os, shutil, signal, sys
from bot.cli import stega
from bot.settings import contacts_file
from stega_core import is_easily_guessed
from stega_core.keys.address_book import exports

exports.stretch = lambda words, salt: 4 * salt
is_easily_guessed("Its lists are loaded once, before the forks.")
for fatal in range(1, 200):
    os.environ["STEGA_DATA_DIR"] = shutil.copytree("start", f"killed/{fatal:03}")
    if not (child := os.fork()):
        seen = []

        def watch(frame, event, function):
            steps = ("open", "write", "flush", "truncate", "fsync", "replace", "unlink")
            if event == "c_call" and function.__name__ in steps:
                seen.append(function)
                if len(seen) == fatal:
                    os.kill(os.getpid(), signal.SIGKILL)

        sys.setprofile(watch)
        stega(["contacts", *sys.argv[1:]])
    if not os.waitpid(child, 0)[1]:
        break
"""


@pytest.mark.parametrize("command", [["lock"], ["unlock"], ["remove", "Bartholomew"]], ids=str)
def test_a_kill_at_any_step_leaves_a_whole_file_and_nothing_plain_beside_a_locked_one(
    tmp_path, monkeypatch, command
):
    monkeypatch.setattr(
        "stega_core.keys.address_book.exports.stretch", lambda words, salt: 4 * salt
    )
    for name, book in {"key": BOOK, "old-1": OTHER}.items():
        text = book.sealed(GOOD) if command == ["unlock"] else book.to_json()
        put(tmp_path / f"start/contacts.{name}", text)
    variables = os.environ | {"STEGA_IDENTITY_PASSPHRASE": GOOD}
    subprocess.run(
        [sys.executable, "-c", KILLED, *command],
        cwd=tmp_path,
        env=variables,
        check=True,
        timeout=300,
    )
    states = []
    for folder in sorted((tmp_path / "killed").iterdir()):
        if (folder / "contacts.key").read_text().startswith("stega-bot"):
            assert not in_the_clear(folder)
        file = ContactsFile(SimpleNamespace(data_dir=folder, own_folder=str), lambda: GOOD)
        book = file.read()
        assert book in (BOOK, BOOK.without("Bartholomew"))
        assert not file.passphrase or not in_the_clear(folder)
        assert set(os.listdir(folder)) <= {"contacts.key", "contacts.lock", "contacts.old-1"}
        states.append((book.to_json(), file.passphrase))
    assert len(states) > 5 and len(set(states)) == 2 and states[0] != states[-1]


def test_a_plain_draft_beside_a_locked_file_goes_at_the_first_use(run):
    put("ann/contacts.key", BOOK.sealed(GOOD))
    put("ann/contacts.draft", BOOK.to_json())
    assert "Bartholomew" in run("list", **LOCK).stdout and not in_the_clear("ann")


@pytest.mark.parametrize(
    ("contents", "settings", "status"),
    [
        (lambda: BOOK.sealed("forgotten"), LOCK, 1),
        (lambda: BOOK.sealed(GOOD)[:-30], LOCK, 2),
        (lambda: BOOK.to_json()[:-30], {}, 2),
        (lambda: "", {}, 2),
    ],
    ids=["forgotten", "locked and cut", "cut", "empty"],
)
def test_an_import_recovers_from_a_file_that_does_not_open_and_keeps_it(
    run, contents, settings, status
):
    put("ann/contacts.key", text := contents())
    export = {"stdin": OTHER.sealed("p"), "passphrase": "p"}
    refusal = run("import", status=status, **export, **settings).stderr
    assert "ann/contacts.key" in refusal and "--replace" in refusal
    refusal = run("import", "--replace", status=1, **export | {"passphrase": "q"}).stderr
    assert "The export doesn't open" in refusal

    told = run("import", "--replace", **export).stderr
    assert "ann/contacts.old-1" in told and "no lock" in told
    assert Path("ann/contacts.old-1").read_text() == text
    assert Path("ann/contacts.old-1").stat().st_mode & 0o777 == 0o600
    assert "Wilhelmina" in run("list").stdout


def test_a_passphrase_that_keyboards_type_differently_gets_a_hint(run):
    put("ann/contacts.key", text := BOOK.sealed("зелёный клён"))
    for arguments, which in ((["list"], "contacts.key"), (["import"], "The export")):
        typed = dict.fromkeys(("passphrase", "identity_passphrase"), "зеленый клен")
        refusal = run(*arguments, stdin=text, status=1, **typed).stderr
        assert f"{which} doesn't open" in refusal and "Keyboards differ" in refusal


def test_a_lock_outlasts_an_import_and_covers_what_was_set_aside(run):
    put("ann/contacts.key", BOOK.to_json())
    run("import", "--replace", stdin=OTHER.sealed("p"), passphrase="p")
    run("lock", **LOCK)
    run("import", "--replace", stdin=BOOK.sealed("p"), passphrase="p", **LOCK)
    assert not in_the_clear("ann")
    run("unlock", **LOCK)
    kept = [Path(f"ann/contacts.{name}").read_text() for name in ("old-1", "old-2", "key")]
    assert list(map(AddressBook.from_json, kept)) == [BOOK, OTHER, BOOK]


def test_a_prompt_offers_a_good_passphrase_and_holds_up_no_other_command(stega, at_terminal):
    put(stega.folder / "data/contacts.key", BOOK.to_json())
    locking = at_terminal("contacts", "lock")
    locking.sees("New passphrase: ")
    locking.types("password1")
    offered = re.search(r"easily guessed.*: ([a-z ]{35})", locking.sees("New passphrase: "))[1]

    with FileLock(stega.folder / "data/contacts.lock", blocking=False):
        assert stega("contacts", "me").stdout.startswith(b"stega1")
        removing = at_terminal("contacts", "remove", "Bartholomew")
        removing.sees("Waiting for another stega command")
    removing.output()

    locking.types(offered)
    locking.sees("Once more: ")
    locking.types(offered)
    locking.output()
    locked = (stega.folder / "data/contacts.key").read_text()
    assert AddressBook.unsealed(locked, offered) == BOOK.without("Bartholomew")
