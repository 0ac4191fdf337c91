"""Menus and descriptions are set only where they differ, and nothing waits for them."""

import pytest

from bot.chat.ui import storyteller, texts
from bot.sandbox import Fault


def changes(sandbox):
    return [call for call in sandbox.calls() if call.method.startswith(("setMy", "deleteMy"))]


@pytest.fixture(scope="module")
def process(module_deploy, quick_model):
    deployment = module_deploy(**quick_model)
    sandbox = deployment.sandbox
    account, friend = sandbox.add_bot("a_bot"), sandbox.add_person("Finn")
    flood = sandbox.faults.add(Fault.FLOOD, "setMyCommands", retry_after=900)
    process = deployment.bot(account, allowed_users=friend.id, wait=False)
    process.flood, process.friend = flood, friend.chat(account)
    process.friend.chat.started = True
    process.outsider = sandbox.add_person("Sam").chat(account)
    return process


def restart(process):
    process.stop()
    before = len(changes(process.sandbox))
    process.start()
    return before


def test_the_bot_answers_while_a_setter_is_held_and_a_second_start_sets_nothing(process):
    process.flood.wait()
    process.friend.send("/help")
    assert process.friend.expect(texts.HELP()) and not process.outsider.menu(process.account)
    restart(process)
    assert process.ready() and "hide" in process.outsider.menu(process.account)
    before = restart(process)
    assert process.ready() and len(changes(process.sandbox)) == before


def test_a_new_disguise_takes_the_old_menu_down_while_its_setters_are_held(process):
    sandbox, account = process.sandbox, process.account
    if "hide" not in process.outsider.menu(account):  # It is run by itself.
        process.flood.wait()
        restart(process)
        process.ready()
    process.stop()
    flood = sandbox.faults.add(Fault.FLOOD, "setMyCommands", retry_after=900, times=None)
    process.settings["disguise"] = True
    process.start()
    process.friend.send("/help")
    flood.wait(2)  # A public menu, and the friend's own.
    assert not process.outsider.menu(account)
    sandbox.wait(lambda: process.outsider.description(account), "the description")
    process.outsider.send("/hide x")
    assert process.outsider.expect(storyteller.UNKNOWN_COMMAND())
    process.stop()
    assert flood.hits == 2, "a setter that is held is left alone"
    flood.cancel()

    process.start().ready()
    sandbox.wait(lambda: "hide" in process.friend.menu(account), "the circle's menu")
    assert "invite" not in process.friend.menu(account), "he may not invite"
    assert list(process.outsider.menu(account)) == ["story", "help"]
    process.stop()
    calls, before = len(sandbox.calls()), len(changes(sandbox))
    process.start().ready()
    own = str(process.friend.person.id)
    sandbox.wait(
        lambda: any(own in call.params.get("scope", "") for call in sandbox.calls()[calls:]),
        "a look at the circle's menu",
    )
    process.stop()
    assert len(changes(sandbox)) == before
