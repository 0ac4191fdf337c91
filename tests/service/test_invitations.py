"""What the circle's state machine leaves out: a link's end, and an inviter who is not the owner."""

import asyncio
import time

import pytest

from bot.errors import Stale
from bot.service import admin, circle, invitations

NEW = 7


@pytest.fixture
def teller(teller):
    link = asyncio.run(admin.invite_owner(teller.deployment, "bot"))
    teller.ask(teller.author, admin.become_owner, link.partition("=")[2])
    return teller


def test_nobody_is_approved_once_the_link_has_expired(teller, monkeypatch):
    start, (code, _) = time.time(), teller.ask(teller.author, invitations.invite)
    monkeypatch.setattr(time, "time", lambda: start + 23 * 3600)
    teller.ask(NEW, invitations.apply, code, None, None)
    [applicant] = teller.ask(teller.author, invitations.applicants)
    monkeypatch.setattr(time, "time", lambda: start + 25 * 3600)
    assert not teller.ask(teller.author, invitations.applicants)
    with pytest.raises(Stale):
        teller.ask(teller.author, invitations.approve, applicant.key)


def test_only_the_owners_link_brings_back_someone_who_was_removed(teller):
    teller.ask(teller.author, circle.set_may_invite, {teller.guest: "Guest"}, True)
    teller.ask(teller.author, admin.set_admitted, {NEW: "New"}, False)
    hosts = teller.guest, teller.author
    for host in hosts:
        teller.ask(NEW, invitations.apply, teller.ask(host, invitations.invite)[0], None, None)
    assert [len(teller.ask(host, invitations.applicants)) for host in hosts] == [0, 1]
    assert [len(teller.ask(host, invitations.links)) for host in hosts] == [1, 2]
