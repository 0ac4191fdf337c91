"""Which waiting secret goes next, which share a story, and the wait that their authors are told."""

import asyncio
import math
import time
from random import Random

import pytest
from sqlalchemy import update

from bot.errors import NotSent, Refused
from bot.service import stories, waiting
from bot.storage import groups
from bot.storage.models import PartRow

NOON = 20_000 * 86400 + 12 * 3600


def filling(number, stories=1):
    """A secret that takes so many stories, and leaves no room for another."""
    return b"\xff" + Random(number).randbytes(24 * stories - 13)


def carried(teller, user_id=None):
    """The series that the next story takes."""
    name = teller.begin(user_id or teller.member)
    series = teller.pending().work.carries
    asyncio.run(teller.finish(name))
    return series


def test_short_secrets_go_as_they_were_sent_whoever_wrote_them(teller):
    authors = [teller.author, teller.author, teller.guest, teller.author]
    sent = [teller.send(author, filling(number)) for number, author in enumerate(authors)]
    teller.tell(failure=NotSent)
    assert [carried(teller) for _ in range(5)] == [*sent, None]


def test_a_long_secret_takes_turns_with_others_but_not_with_its_authors_next(teller):
    long, after = teller.send(teller.author, filling(1, 3)), teller.send(teller.author, filling(2))
    other = teller.send(teller.guest, filling(3))
    assert [carried(teller) for _ in range(5)] == [long, other, long, long, after]


def test_a_conversation_has_one_story_on_its_way_and_another_goes_beside_it(teller):
    for number, author in enumerate([teller.author, teller.guest]):
        teller.send(author, filling(number))
    apart = teller.send(teller.author, filling(3), readers=())
    for _ in range(3):
        teller.begin()
    assert [work.carries for work in teller.owed("story")][1:] == [apart, None]


@pytest.mark.parametrize("unnamed", [False, True])
def test_an_authors_own_story_hurries_their_secret_unless_that_would_name_them(teller, unnamed):
    teller.ask(teller.author, stories.set_terms, None, unnamed=unnamed)
    first, own = teller.send(teller.guest, filling(1)), teller.send(teller.author, filling(2))
    taken = [carried(teller, teller.author) for _ in range(2)]
    assert taken == ([first, None] if unnamed else [own, first])


def test_short_messages_share_a_story_and_come_out_apart(teller):
    messages = [b"yes", b"no\nso", b"ok"]
    assert len({teller.send(teller.author, message) for message in messages}) == 1
    teller.tell()
    assert [reading.secret for reading in teller.read(teller.guest)] == messages


@pytest.mark.parametrize("between", ["other readers", "another's message", "its story"])
def test_messages_share_no_story_if_that_would_change_their_readers_or_order(teller, between):
    first = teller.send(teller.author, b"yes", readers=() if between == "other readers" else None)
    if between == "another's message":
        teller.send(teller.guest, b"why")
    if between == "its story":
        teller.begin()
    assert teller.send(teller.author, b"no") != first


def test_the_likely_wait_comes_from_the_daily_stories_or_the_rate_of_asking(teller, monkeypatch):
    def at(hours):
        monkeypatch.setattr(time, "time", lambda: NOON + 3600 * hours)

    def hours(series):
        return teller.ask(teller.author, waiting.receipt, series).wait / 3600

    for moment in (-8, -4):
        at(moment)
        teller.tell()
    at(-0.001)
    first = teller.send(teller.guest, filling(1))
    at(0)
    long = teller.send(teller.author, filling(2, 2))
    assert (hours(first), hours(long)) == (4, 12)
    teller.run(groups.set_schedule, teller.group, "13:00 18:00", "UTC")
    assert (hours(first), hours(long)) == (1, 12)
    teller.run(groups.set_schedule, teller.group, "", "")
    at(6.9 * 24)
    assert hours(long) == math.inf


def test_an_author_can_leave_only_so_many_waiting(teller, monkeypatch):
    monkeypatch.setattr(waiting, "MOST", 1)
    teller.send(teller.author, filling(1))
    with pytest.raises(Refused, match="too_many_waiting"):
        teller.send(teller.author, filling(2))


def test_a_secret_that_cannot_go_on_holds_up_nobody_and_starts_again(teller):
    stuck, behind = teller.send(teller.author, filling(1, 2)), teller.send(teller.guest, filling(2))
    assert [carried(teller) for _ in range(2)] == [stuck, behind]
    behind = teller.send(teller.guest, filling(3))
    teller.run(
        lambda session: session.execute(
            update(PartRow).filter_by(series=stuck).values(fingerprint="gone")
        )
    )
    assert [carried(teller) for _ in range(5)] == [stuck, behind, stuck, stuck, None]
    assert [reading.secret for reading in teller.read(teller.guest)] == [filling(1, 2)]


def test_nothing_expires_while_the_queue_moves(teller, monkeypatch):
    start = time.time()
    long, after = teller.send(teller.author, filling(1, 2)), teller.send(teller.author, filling(2))
    for days, series in ((5, long), (10, long), (15, after)):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86400)
        asyncio.run(waiting.expire(teller.instance))
        assert carried(teller) == series
