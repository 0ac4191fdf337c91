"""Secrets that ride in a storyteller's stories, on a clock that the test moves."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import delete

import stega_core
from bot.errors import NotSent, Refused
from bot.service import chats, cover, hide, requests, reveal, slots, stories, waiting
from bot.service.caller import Instance
from bot.service.post import InDoubt
from bot.storage import groups
from bot.storage import waiting as stored
from bot.storage.models import Event
from bot.values import Place

ZONE = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 27, tzinfo=ZONE).timestamp()
"""The clocks change in the next night."""
TWO_PARTS = b"\xff" + Random(2).randbytes(30)
OTHER_GROUP = -200


def live(teller, monkeypatch, days):
    """Two instances, each of which often restarts and forgets what it had in hand."""
    rng, in_hand = Random(1), {1: set(), 2: set()}

    def started(bot_id):
        in_hand[bot_id].clear()
        note = lambda request_id, _: in_hand[bot_id].add(request_id)  # noqa: E731
        return Instance(teller.deployment, bot_id, teller.directory, note)

    async def run():
        instances = {bot_id: started(bot_id) for bot_id in in_hand}
        for half_hour in range(days * 48):
            local = datetime.fromtimestamp(START + 1800 * half_hour, ZONE)
            for offset in range(-150, 90, 30) if f"{local:%H:%M}" in ("09:00", "18:30") else [0]:
                now = local.timestamp() + offset
                monkeypatch.setattr(time, "time", lambda now=now: now)
                for bot_id in rng.sample(sorted(instances), 2):
                    if rng.random() < 0.3:
                        instances[bot_id] = started(bot_id)
                    await requests.hold(instances[bot_id], in_hand[bot_id], True)
                    await slots.fill(instances[bot_id])
                    for request_id in list(in_hand[bot_id]):
                        if await teller.finish(request_id, instance=instances[bot_id]):
                            in_hand[bot_id].remove(request_id)

    teller.posts.clear()
    asyncio.run(run())
    return list(teller.posts.values())


def test_the_daily_stories_times_are_the_same_with_and_without_secrets(
    teller, monkeypatch, thorough
):
    days, runs = 7 if thorough else 2, []
    secrets = [b"\xff" + Random(number).randbytes(15) for number in range(3)]
    for waits in ([], secrets):
        monkeypatch.setattr(time, "time", lambda: START - 1)
        teller.run(lambda session: session.execute(delete(Event)))
        teller.run(groups.set_schedule, teller.group, "09:00 18:30", ZONE.key)
        for secret in waits:
            teller.send(teller.author, secret)
        posts = live(teller, monkeypatch, days)
        runs.append([told.at for told in posts])
        assert sorted(filter(None, (teller.opened(told.text) for told in posts))) == sorted(waits)
    assert runs[0] == runs[1]
    clocks = [f"{datetime.fromtimestamp(moment, ZONE):%H:%M:%S}" for moment in runs[0]]
    assert clocks == ["09:00:00", "18:30:00"] * days


def test_a_long_secret_takes_anyones_stories_a_part_at_a_time(teller):
    secret = b"\xff" + Random(1).randbytes(46)
    [whole] = stega_core.hide(teller.model, teller.deployment.keyring.current, secret)
    teller.send(teller.author, secret)
    [kept] = teller.ask(teller.author, waiting.own)
    assert stega_core.cover.carriers_for([whole.row]) == kept.parts == 3
    assert not teller.tell(failure=NotSent)
    parts = [teller.tell(user) for user in (teller.member, teller.author, teller.member)]
    assert teller.opened(*parts) == secret
    assert not teller.ask(teller.author, waiting.own)
    assert teller.opened(teller.tell()) is None
    assert isinstance(teller.ask(teller.member, reveal.start, parts[0]), reveal.NoSecret)


def test_a_part_in_doubt_goes_again_and_its_author_is_owed_a_notice_of_each(teller):
    teller.send(teller.author, TWO_PARTS)
    assert not teller.tell(failure=InDoubt)
    assert teller.opened(teller.tell(), teller.tell()) == TWO_PARTS
    assert [notice.event for notice in teller.owed()] == ["in_doubt", "carried", "carried"]


def test_whoever_read_a_story_that_was_in_doubt_does_not_get_its_secret_again(teller):
    teller.send(teller.author, b"once")
    name = teller.begin()
    [text] = teller.pending(worked=True).outcome.stories
    asyncio.run(teller.finish(name, InDoubt))
    teller.ask(teller.guest, reveal.start, text)
    assert teller.deliver(teller.pending(worked=True))[1] == [b"once"]
    assert teller.opened(teller.tell()) == b"once" and not teller.read(teller.guest)


def test_a_secret_starts_again_when_its_groups_language_changes(teller):
    teller.send(teller.author, TWO_PARTS)
    teller.tell()
    [kept] = teller.ask(teller.author, waiting.own)
    teller.run(stored.put, 9, kept.model_copy(update={"language": "es"}))
    assert teller.opened(teller.tell(), teller.tell()) == TWO_PARTS


def test_when_the_disguise_is_turned_off_a_secret_goes_back_to_its_author(teller):
    teller.ask(teller.author, stories.set_terms, None, read_once=True)
    teller.send(teller.author, b"stranded")
    asyncio.run(waiting.reroute(teller.instance))
    assert not teller.owed("hide")
    settings = teller.deployment.settings.model_copy(update={"disguise": False})
    deployment = replace(teller.deployment, settings=settings)
    asyncio.run(waiting.reroute(replace(teller.instance, deployment=deployment)))
    [work] = teller.owed("hide")
    assert (work.secret, work.terms.read_once) == (b"stranded", True)
    assert work.terms.readers == (teller.guest,) and not teller.ask(teller.author, waiting.own)


def test_when_its_group_is_lost_a_secret_waits_and_then_starts_again_in_another(teller):
    teller.send(teller.author, TWO_PARTS)
    teller.tell()
    teller.directory.members[OTHER_GROUP] = teller.directory.members.pop(teller.group)
    for _ in range(2):
        asyncio.run(waiting.reroute(teller.instance))
    teller.send(teller.author, b"more")
    teller.run(groups.admit, OTHER_GROUP, "Other")
    asyncio.run(waiting.reroute(teller.instance))
    assert [notice.event for notice in teller.owed()] == ["carried", "stranded", "moved"]
    for _ in range(3):
        teller.tell(group=OTHER_GROUP)
    assert [reading.secret for reading in teller.read(teller.guest)] == [TWO_PARTS, b"more"]


def test_a_daily_story_goes_to_its_topic_even_if_the_instance_that_began_it_stops(
    teller, monkeypatch
):
    begun, taken = [], []
    first, second = (
        Instance(
            teller.deployment, bot_id, teller.directory, lambda name, _, to=to: to.append(name)
        )
        for bot_id, to in ((1, begun), (2, taken))
    )
    monkeypatch.setattr(time, "time", lambda: START)
    teller.run(groups.set_schedule, teller.group, "00:01", ZONE.key, 5)
    teller.send(teller.author, b"on time")
    for instance in (first, second):
        asyncio.run(slots.fill(instance))
    assert begun and not taken and teller.owed("story")[0].place.topic_id == 5
    monkeypatch.setattr(time, "time", lambda: START + 60)
    asyncio.run(slots.fill(second))
    asyncio.run(teller.finish(begun[0], instance=first))
    assert not teller.posts, "the first was only slow"
    assert taken == begun and asyncio.run(teller.finish(taken[0], instance=second))
    [told] = teller.posts.values()
    assert teller.opened(told.text) == b"on time"


def test_a_story_that_a_stopped_instance_never_posted_gives_up_its_secret(teller, monkeypatch):
    teller.send(teller.author, b"held up")
    teller.begin()
    later = time.time() + 1000
    monkeypatch.setattr(time, "time", lambda: later)
    asyncio.run(chats.sweep(teller.deployment))
    assert teller.opened(teller.tell()) == b"held up"


def test_a_carrier_that_fails_leaves_a_decoy_and_a_story_cannot_be_cancelled(teller):
    teller.send(teller.author, b"no such key")
    [kept] = teller.ask(teller.author, waiting.own)
    teller.run(stored.put, 9, kept.model_copy(update={"key_id": "gone"}))
    teller.begin(teller.author)
    assert not asyncio.run(requests.cancel(teller.caller(teller.author)))
    [text] = teller.pending(worked=True).outcome.stories
    assert teller.opened(text) is None and teller.ask(teller.author, waiting.own)


def test_a_secret_withdrawn_while_its_story_is_written_leaves_a_decoy(teller):
    series = teller.send(teller.author, b"second thoughts")
    teller.begin()
    [text] = teller.pending(worked=True).outcome.stories
    assert teller.opened(text) == b"second thoughts"
    teller.ask(teller.author, waiting.withdraw, series)
    assert teller.opened(text) is None


def test_a_waiting_secret_is_sealed_and_expires(teller, monkeypatch, tmp_path):
    series, _ = teller.story()
    found = teller.ask(teller.author, stories.view, series)
    teller.ask(teller.author, waiting.start, found, Place(chat_id=teller.group))
    [kept] = teller.ask(teller.author, waiting.own)
    assert kept.secret == b"kept" and kept.dump() not in (tmp_path / "stega.db").read_bytes()
    assert not teller.may_read(teller.author), "the story that was only shown has ended"
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    asyncio.run(waiting.expire(teller.instance))
    assert [notice.event for notice in teller.owed()] == ["expired"]


def test_strangers_get_no_story_and_members_leave_the_circles_queue_alone(teller):
    with pytest.raises(Refused, match="no_stories"):
        teller.ask(teller.stranger, cover.ask, "")
    assert teller.pending() is None
    for _ in range(teller.deployment.settings.stories_per_hour):
        teller.ask(teller.author, cover.ask, "")
    with pytest.raises(Refused, match="too_many_stories"):
        teller.ask(teller.author, cover.ask, "")
    teller.ask(teller.author, hide.start, b"x")
    assert teller.pending().kind == "hide"
