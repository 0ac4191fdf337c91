"""Who can read a story is never guessed, and nothing that was given is dropped in silence."""

from pathlib import Path

import click
import pytest

from bot.cli import stega as command
from stega_core import MasterKey, hide_with_passphrase
from stega_core.model.shelf import Shelf
from stega_lab.measure.tiny import tiny_model

GOOD = "otter maple lantern quarry violin"


@pytest.fixture
def run(run_as, monkeypatch):
    shelf = Shelf(["tiny"], cache_dir="cache")
    shelf.add(tiny_model())
    for module in ("bot.settings", "bot.service.deployment"):
        monkeypatch.setattr(f"{module}.open_shelf", lambda settings: shelf)
    return run_as


def introduce(run, one, other):
    for who, whom in ((one, other), (other, one)):
        card = run(whom.lower(), "contacts", "me").stdout
        run(who.lower(), "contacts", "add", whom, stdin=card)


def test_each_contact_gets_a_story_in_the_order_given(run):
    introduce(run, "Ann", "Bob")
    introduce(run, "Ann", "Cat")
    hidden = run("ann", "hide", "--to", "cat", "--to", "Bob", stdin="hi")
    assert "Story 1 is for Cat." in hidden.stderr and "Story 2 is for Bob." in hidden.stderr
    for who, story in zip(("cat", "bob"), hidden.stdout.split("\n\n\n"), strict=True):
        assert run(who, "reveal", "--contacts", stdin=story).stdout == "hi"
    refusal = run("ann", "hide", "--to", "Dan", "--to", "Bob", stdin="hi", status=1)
    assert not refusal.stdout and "Writing" not in refusal.stderr


def single_options(group, path=()):
    for name, inner in group.commands.items():
        for option in inner.params:
            if isinstance(option, click.Option) and not option.multiple:
                yield (*path, name), option
        if isinstance(inner, click.Group):
            yield from single_options(inner, (*path, name))


def test_no_command_takes_a_single_option_twice(run_as):
    options = list(single_options(command))
    assert len(options) > 30
    for path, option in options:
        name = option.opts[0]
        twice = [name, *(option.secondary_opts or [name])]
        if not option.is_flag:
            twice = [name, "hunter2", f"{name}=hunter2"]
        refusal = run_as("ann", *path, *twice, "--help", status=2).stderr
        assert f"Give {name}" in refusal and "only once" in refusal and "hunter2" not in refusal


def test_an_option_or_a_passphrase_that_would_go_unused_is_named(run):
    introduce(run, "Ann", "Bob")
    for arguments in (
        ["hide", "--to", "Bob", "--passphrase"],
        ["hide", "--database", "--passphrase"],
        ["hide", "--database", "--to", "Bob"],
        ["contacts", "me", "--qr", "--passphrase"],
        ["study", "--out", "study", "--quick", "--shipped", "30"],
    ):
        assert "--" in run("ann", *arguments, stdin="hi", passphrase=GOOD, status=2).stderr
    for arguments in (["hide", "--to", "Bob"], ["contacts", "me"]):
        told = run("ann", *arguments, stdin="hi", passphrase=GOOD, identity_passphrase=GOOD).stderr
        assert "STEGA_PASSPHRASE is set" in told and "contacts.key is not locked" in told


def test_with_no_terminal_a_doubtful_route_is_refused_with_the_choices(run):
    introduce(run, "Ann", "Bob")
    for who, settings in (("new", {"passphrase": GOOD}), ("ann", {})):
        refusal = run(who, "hide", stdin="hi", status=2, **settings)
        assert all(flag in refusal.stderr for flag in ("--passphrase", "--to", "--database"))
        assert not refusal.stdout and not Path(who, "master.key").exists()
    run("ann", "hide", "--database", stdin="hi")
    assert run("ann", "reveal", stdin=run("ann", "hide", stdin="ho").stdout).stdout == "ho"


def test_at_a_terminal_the_route_is_asked_for(stega, at_terminal):
    (stega.folder / "secret").write_text("hi")
    hiding = at_terminal("hide", "secret", passphrase=GOOD)
    assert "STEGA_PASSPHRASE is set" in hiding.sees("Type one of these: ")
    hiding.types("")
    hiding.sees("a name: ")
    hiding.types("passphrase")
    hiding.sees("100%")
    assert stega("reveal", "--passphrase", stdin=hiding.output(), passphrase=GOOD).stdout == b"hi"


def test_nothing_is_hidden_under_a_key_that_is_not_the_databases(run):
    run("ann", "hide", stdin="hi")
    refusal = run("ann", "hide", stdin="hi", master_key=MasterKey.generate().encode(), status=2)
    assert "master key" in refusal.stderr and not refusal.stdout
    old = Path("ann/master.key").read_text().strip()
    run("ann", "hide", stdin="hi", master_key=MasterKey.generate().encode(), old_keys=old, status=2)
    run("ann", "hide", stdin="hi")


@pytest.mark.parametrize(
    "weak",
    ["Password123!", "ＰＡＳＳＷＯＲＤ１２３", "qwerty" * 9999],
    ids=["common", "wide", "long"],
)
def test_nothing_is_written_exported_or_locked_under_a_guessable_passphrase(run, weak):
    run("ann", "contacts", "me")
    before = Path("ann/contacts.key").read_bytes()
    for arguments in (
        ["hide", "--passphrase"],
        ["contacts", "me", "--passphrase"],
        ["contacts", "export", "backup"],
        ["contacts", "lock"],
    ):
        settings = {"passphrase": weak, "identity_passphrase": weak}
        refusal = run("ann", *arguments, stdin="hi", status=2, **settings)
        assert "easily guessed" in refusal.stderr and "keygen --passphrase" in refusal.stderr
        assert weak not in refusal.stderr and not refusal.stdout
    assert Path("ann/contacts.key").read_bytes() == before and not Path("backup").exists()


def test_a_story_under_a_guessable_passphrase_is_read(run):
    [story] = hide_with_passphrase(tiny_model(), "p", b"hi")
    assert run("ann", "reveal", "--passphrase", stdin=story, passphrase="p").stdout == "hi"
