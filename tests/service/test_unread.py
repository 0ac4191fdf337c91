"""What the inbox lists and opens, and who gets a notice."""

import asyncio
import time

import pytest

from bot.chat.ui import outcomes
from bot.errors import Refused
from bot.service import chats, circle, reveal, stories, unread
from bot.service.waiting import own
from bot.storage import groups
from bot.storage.stories import note_reading


def waiting(service, user_id):
    return [entry.series for entry in service.ask(user_id, unread.latest)]


def notices(service):
    async def collect():
        return [notice async for notice in unread.Notices(service.instance).due()]

    return asyncio.run(collect())


def test_a_story_waits_for_its_readers_until_they_read_it(service):
    series, text = service.story()
    assert not waiting(service, service.member), "it has not been posted"
    service.post(series)
    users = (service.author, service.member, service.guest, service.stranger)
    assert [waiting(service, user) for user in users] == [[], [series], [], []]
    assert service.ask(service.member, unread.find, series).posts[0].message_id == 7
    service.ask(service.member, reveal.start, text)
    result, _ = service.deliver(service.pending(worked=True))
    assert result.sender.route.readers == (service.author,)
    assert result.sender.route.place.chat_id == service.group
    assert not waiting(service, service.member)


@pytest.mark.parametrize("end", ["expired", "revoked", "read by another", "left", "left out"])
def test_an_entry_that_no_longer_opens_is_as_one_that_never_was(service, monkeypatch, end):
    series, _ = service.story(lifetime=600, read_once=True)
    service.post(series)
    assert waiting(service, service.member) == [series]
    later, run = time.time() + 601, service.deployment.database.run
    {
        "expired": lambda: monkeypatch.setattr(time, "time", lambda: later),
        "revoked": lambda: service.ask(service.author, stories.revoke, series),
        "read by another": lambda: run(note_reading, series, service.guest),
        "left": lambda: service.directory.members[service.group].remove(service.member),
        "left out": lambda: service.ask(
            service.author, stories.set_terms, series, excluded=(service.member,)
        ),
    }[end]()
    assert not waiting(service, service.member)
    for asked in (series, b"no such story"):
        with pytest.raises(Refused, match="not_waiting"):
            service.ask(service.member, unread.find, asked)


def test_being_forgotten_does_not_end_an_exclusion(service):
    service.story(excluded=(service.member,))
    service.ask(service.member, stories.forget)
    assert service.may_read(service.guest) and not service.may_read(service.member)


def test_after_a_groups_upgrade_an_old_message_id_is_not_fetched(service):
    series, _ = service.story(unnamed=True)
    service.post(series)
    service.directory.members[-(10**12) - 5] = service.directory.members[service.group]
    service.deployment.database.run(groups.move, service.group, -(10**12) - 5)
    assert [entry.author for entry in service.ask(service.member, unread.latest)] == [None]
    entry = service.ask(service.member, unread.find, series)
    with pytest.raises(Refused, match="not_fetched"):
        service.ask(service.member, unread.fetch_of, entry, entry.posts)


def test_a_notice_goes_once_to_those_who_asked_and_may_read(service):
    for user in (service.author, service.member, service.guest):
        service.ask(user, unread.set_notices, True)
    series, _ = service.story()
    assert not notices(service)
    service.post(series)
    assert notices(service) == [service.member]
    assert not notices(service), "not even after a restart"


def test_the_circle_is_told_unasked_and_again_once_a_notice_has_been_cleared(teller, monkeypatch):
    for secret in (b"first of two to read", b"second of two to read"):
        teller.send(teller.author, secret)
        while teller.ask(teller.author, own):
            teller.tell()
    assert notices(teller) == [teller.guest], "one for both"
    assert not notices(teller)
    later = time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert notices(teller) == [teller.guest]


def test_a_reader_is_told_which_bot_cannot_fetch_until_one_of_the_circle_writes_to_it(teller):
    asyncio.run(chats.register(teller.deployment, "b_bot", teller.instance.bot_id))
    teller.send(teller.author, b"hi")
    teller.tell()
    [entry] = teller.ask(teller.guest, unread.latest)
    refusal = teller.ask(teller.guest, unread.why_not_fetched, entry, entry.posts[0])
    assert "@b_bot told that story" in outcomes.error(refusal)
    teller.ask(teller.author, circle.note_visit)
    refusal = teller.ask(teller.guest, unread.why_not_fetched, entry, entry.posts[0])
    assert str(refusal) == "not_fetched"
