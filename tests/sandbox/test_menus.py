"""Who sees which commands and descriptions."""

import pytest
from telegram import BotCommandScopeChatMember
from telegram.error import BadRequest


def test_the_narrowest_scope_wins_and_then_the_language(a, person, private, group):
    member = BotCommandScopeChatMember(group.id, person.id)
    a.set_my_commands([("help", "Help")])
    a.set_my_commands([("help", "Hilfe")], language_code="de")
    a.set_my_commands([("hide", "Hide")], member)
    assert private.menu(a.account) == {"help": "Help"}
    person.language = "de"
    assert private.menu(a.account) == {"help": "Hilfe"}
    assert person.chat(group).menu(a.account) == {"hide": "Hide"}
    assert [entry.command for entry in a.get_my_commands(member)] == ["hide"]
    a.delete_my_commands(member)
    assert person.chat(group).menu(a.account) == {"help": "Hilfe"}
    private.send("/help")
    assert a.heard()[0].from_user.language_code == "de"


def test_a_stranger_sees_the_descriptions_in_their_language(a, person):
    a.set_my_description("Stories")
    a.set_my_description("Geschichten", "de")
    a.set_my_short_description("Tales")
    person.language = "de"
    window = person.chat(a.account)
    assert window.description(a.account) == "Geschichten"
    assert window.description(a.account, short=True) == "Tales"
    assert a.get_my_description().description == "Stories"
    assert a.get_my_short_description().short_description == "Tales"
    with pytest.raises(BadRequest, match="too long"):
        a.set_my_short_description("x" * 121)
