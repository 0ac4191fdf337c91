"""`stega rooms`, as a group uses it."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bot.sandbox.process import environment
from stega_core import AddressBook, RoomHolder, errors, reveal_with
from stega_core.keys.address_book.chain import date_of, today
from stega_lab.measure.tiny import tiny_model
from tests.test_docs import examples

GOOD = "otter maple lantern quarry violin"


def test_the_walk_through_runs(stega):
    settings = stega.deployment.settings | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    script = examples("docs/contacts.md", "bash")
    env = environment(stega.deployment.sandbox, settings)
    printed = subprocess.check_output(
        ["bash", "-ec", script], cwd=stega.folder, env=env, timeout=800
    )
    found = [json.loads(line) for line in printed.splitlines()]
    assert [(one["from"], one["text"]) for one in found] == re.findall(r"say (\w+) '(.*)'", script)
    assert len(found) == 10 and {one["room"] for one in found} == {"Garden"}
    assert (stega.folder / "chat.txt").read_text().count(": ") >= 10


@pytest.fixture(scope="module")
def tiny():
    return tiny_model()


@pytest.fixture
def run(run_as, tiny, monkeypatch):
    """With the tiny model alone, and a clock that `run.after(days)` moves."""
    from stega_core.model.shelf import Shelf

    (shelf := Shelf(["tiny"])).add(tiny)
    monkeypatch.setattr(shelf, "installed", lambda: ["tiny"])
    monkeypatch.setattr("bot.settings.open_shelf", lambda settings: shelf)
    began = time.time()
    run_as.after = lambda days: monkeypatch.setattr(time, "time", lambda: began + days * 86400)
    run_as("ann", "rooms", "create", "Club", "--as", "Ann")
    run_as.invitation = run_as("ann", "rooms", "invite", "club").stdout
    run_as("bob", "rooms", "join", "--as", "Bob", stdin=run_as.invitation)
    return run_as


def say(run, who, secret):
    return run(who, "hide", "--room", "Club", stdin=secret).stdout


def read(run, who, story, status=0):
    return run(who, "reveal", "--contacts", stdin=story, status=status)


def test_a_story_names_its_sender_and_day_and_is_marked_when_it_comes_again(run):
    story, day = say(run, "ann", "hi"), date_of(today())
    run.after(21)
    first, again = read(run, "bob", story), read(run, "bob", story)
    assert (first.stdout, first.stderr) == ("hi", f"From Ann in Club, {day}.\n")
    assert "seen it before" in again.stderr
    printed = run("bob", "reveal", "--contacts", "--json", stdin=story).stdout
    assert json.loads(printed) == {
        "text": "hi",
        "from": "Ann",
        "room": "Club",
        "date": str(day),
        "seen": True,
    }


def test_a_newcomer_reads_no_earlier_day(run):
    story = say(run, "ann", "hi")
    run.after(1)
    run("cat", "rooms", "join", "--as", "Cat", stdin=run("bob", "rooms", "invite", "Club").stdout)
    assert "before your invitation" in read(run, "cat", story, status=1).stderr
    assert read(run, "cat", say(run, "ann", "new")).stdout == "new"


def test_files_that_are_taken_after_the_window_hold_no_key_to_an_older_story(run, tiny):
    story, day = say(run, "ann", "hi"), today()
    [chain] = AddressBook.from_json(Path("bob/contacts.key").read_text()).rooms[0].chains
    export = run("bob", "contacts", "export", passphrase=GOOD).stdout
    run("bob", "contacts", "import", "--replace", stdin=export, passphrase=GOOD)
    run.after(31)
    run("bob", "contacts", "list")
    files = [path.read_text() for path in Path("bob").iterdir() if path.stat().st_size]
    assert len(files) == 2 and not any(chain.key.hex() in text for text in files)
    for text in files:  # Whoever has them sets the clock as they like.
        with pytest.raises(errors.NotInRoom):
            reveal_with(tiny, [RoomHolder(AddressBook.from_json(text).rooms, day)], story)
    assert read(run, "bob", say(run, "ann", "still here")).stdout == "still here"
    run("bob", "rooms", "leave", "Club")
    assert not [path for path in Path("bob").iterdir() if "Club" in path.read_text()]


def test_one_command_renews_the_key_and_writes_each_contacts_invitation(run):
    run("cat", "rooms", "join", "--as", "Cat", stdin=run.invitation)
    for one, other in (("ann", "bob"), ("bob", "ann")):
        run(one, "contacts", "add", other, stdin=run(other, "contacts", "me").stdout)
    unread, before = say(run, "ann", "older"), Path("ann/contacts.key").read_text()
    run("ann", "rooms", "renew", "Club", "--to", "nobody", status=1)
    assert Path("ann/contacts.key").read_text() == before
    letter = run("ann", "rooms", "renew", "Club", "--to", "bob").stdout
    run("bob", "rooms", "join", "--as", "Bob", stdin=letter)
    story = say(run, "bob", "newer")
    assert [read(run, "ann", story).stdout, read(run, "bob", unread).stdout] == ["newer", "older"]
    read(run, "cat", story, status=1)
    assert "former members" in read(run, "bob", say(run, "cat", "forged")).stderr
    assert (
        "renewed"
        in run("bob", "rooms", "join", "--as", "Bob", stdin=run.invitation, status=1).stderr
    )


@pytest.mark.parametrize("slip", [3650, -3650])
def test_a_clock_that_is_wrong_by_ten_years_costs_nothing(run, slip):
    story = say(run, "ann", "hi")
    run.after(slip)
    assert read(run, "bob", story).stdout == "hi"
    assert "The clock says" in run("bob", "hide", "--room", "Club", stdin="x", status=1).stderr
    run.after(0)
    assert read(run, "bob", story).stdout == "hi"
    assert read(run, "ann", say(run, "bob", "back")).stdout == "back"


def test_after_a_year_away_one_member_confirms_the_date_and_their_story_convinces_the_rest(run):
    run.after(365)
    run("ann", "rooms", "confirm", "Club")
    assert read(run, "bob", say(run, "ann", "hi")).stdout == "hi"
    assert run("bob", "rooms", "list").stdout.split("\t")[:3] == [
        "Club",
        "Bob",
        str(date_of(today() - 30)),
    ]
    run("bob", "rooms", "leave", "Club")
    assert not run("bob", "rooms", "list").stdout


def test_a_rooms_voice_travels_in_its_invitation(run):
    lines = ["Ann: who has the keys to the shed", "Bob: not me sorry", "Ann: ok I will ask around"]
    Path("voice.txt").write_text("\n".join(lines))
    run("ann", "rooms", "create", "Shed", "--as", "Ann", "--voice", "voice.txt")
    run("bob", "rooms", "join", "--as", "Bob", stdin=run("ann", "rooms", "invite", "Shed").stdout)
    shed = AddressBook.from_json(Path("bob/contacts.key").read_text()).room_named("Shed")
    assert shed.voice == tuple(line[5:] for line in lines)
    assert read(run, "bob", run("ann", "hide", "--room", "Shed", stdin="hi").stdout).stdout == "hi"


def test_a_rooms_decoy_opens_for_nobody(run):
    decoy = run("ann", "story", "--room", "Club").stdout
    assert len(decoy.split()) > 10 and not read(run, "bob", decoy, status=1).stdout
    both = run("ann", "story", "--room", "Club", "--route", "contact", status=2)
    assert "only one" in both.stderr


def test_at_a_terminal_the_first_use_locks_the_file_unless_told_not_to(stega, at_terminal):
    typist = at_terminal("rooms", "create", "Club", "--as", "Ann")
    typist.sees("[Y/n]")
    typist.types("")
    for question in ("New passphrase", "Once more"):
        typist.sees(question)
        typist.types(GOOD)
    typist.output()
    assert "Club" not in (stega.folder / "data/contacts.key").read_text()
    assert stega("rooms", "list", identity_passphrase=GOOD).stdout.startswith(b"Club\tAnn")
