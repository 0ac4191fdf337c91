import asyncio

import pytest

from bot.errors import Refused
from bot.service import admin


def make_owner(service, user_id):
    code = asyncio.run(admin.invite_owner(service.deployment, "a_bot")).partition("=")[2]
    service.ask(user_id, admin.become_owner, code)
    return code


def is_admitted(service, user_id):
    return asyncio.run(service.caller(user_id).access.is_admitted())


def test_an_invitation_works_once_and_only_the_owner_admits(service):
    code = make_owner(service, service.author)
    with pytest.raises(Refused, match="stale_link"):
        service.ask(service.member, admin.become_owner, code)
    with pytest.raises(Refused, match="owner_only"):
        service.ask(service.member, admin.set_admitted, {service.stranger: "S"}, True)
    assert not is_admitted(service, service.stranger)
    assert service.ask(service.author, admin.set_admitted, {service.stranger: "S"}, True)
    assert is_admitted(service, service.stranger)


def test_removal_overrides_a_group_but_not_the_settings(service):
    make_owner(service, service.author)
    names = {service.member: "Member", service.guest: "Guest"}
    assert not service.ask(service.author, admin.set_admitted, names, False)
    assert is_admitted(service, service.guest) and not is_admitted(service, service.member)
    assert service.ask(service.author, admin.admissions).removed == names


def test_a_group_is_admitted_only_if_the_bot_is_in_it(service):
    make_owner(service, service.author)
    assert not service.ask(service.author, admin.admit_group, -5)
    service.directory.members[-5] = {service.stranger}
    assert service.ask(service.author, admin.admit_group, -5)
    assert is_admitted(service, service.stranger)
    service.ask(service.author, admin.remove_group, "-5")
    assert not is_admitted(service, service.stranger)
