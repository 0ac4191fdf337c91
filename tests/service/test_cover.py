"""Secrets that ride in a storyteller's stories, on a clock that the test moves."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import delete, select

import stega_core
from bot.chat.ui import circle
from bot.errors import NotSent, Refused, Stale
from bot.jobs.runner import Attempt
from bot.service import chats, cover, hide, model_work, requests, reveal, slots, stories, waiting
from bot.service.caller import Caller, Instance
from bot.service.post import InDoubt
from bot.storage import groups, people
from bot.storage import waiting as stored
from bot.storage.models import Event, RequestRow
from bot.storage.stories import rows_with
from bot.values import Place, Policy
from bot.values.cover import WaitingSecret
from stega_lab.measure.tiny import tiny_model

ZONE = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 24, tzinfo=ZONE).timestamp()
"""The clocks change in the week from here."""


@pytest.fixture
def teller(service):
    deployment = service.deployment
    settings = deployment.settings.model_copy(
        update={"disguise": True, "story_seconds": 0, "model": "tiny"}
    )
    service.deployment = replace(deployment, settings=settings)
    service.instance, service.model = (
        Instance(service.deployment, 9, service.directory),
        tiny_model(),
    )
    service.deployment.shelf.add(service.model)
    deployment.database.run(people.set_admitted, {service.author: "Author"}, True)
    return service


def leave_waiting(service, secret, ride, parts=1, **terms):
    kept = WaitingSecret(
        series=secret[:16],
        author_id=service.author,
        ride=ride,
        place=Place(chat_id=service.group),
        secret=secret,
        terms=Policy(**terms),
        passphrase=None,
        key_id=service.deployment.keyring.current.id,
        parts=parts,
    )
    service.deployment.database.run(stored.put, 9, kept)


def opened(service, text):
    keys = service.deployment.keyring.keys
    rows = service.deployment.database.run(rows_with, stega_core.digests(keys, text))
    return stega_core.reveal(service.model, keys, text, rows).secret if rows else None


async def post(service, instance, request_id, posts, failure=None):
    """Does for a request what a bot would do at this moment. False while it isn't due."""

    async def send(chat_id, text):
        if failure:
            raise failure
        posts.append((time.time(), text))
        return 1, False

    if (request := await requests.load(service.deployment, request_id)) is None:
        return True
    if not request.outcome:
        await model_work.perform(service.deployment, Attempt(request_id, 1))
    request = await requests.load(service.deployment, request_id)
    caller = Caller(instance, request.user_id, request_id)
    if cover.delay(caller, request.work):
        return False
    with suppress(Stale):
        await cover.deliver(caller, request, request.work, request.outcome, send)
        await request.close()
    return True


def week(service, monkeypatch, start):
    """Two instances, each of which often restarts and forgets what it had in hand."""
    rng, posts, in_hand = Random(1), [], {1: set(), 2: set()}

    def started(bot_id):
        in_hand[bot_id].clear()
        note = lambda request_id, _: in_hand[bot_id].add(request_id)  # noqa: E731
        return Instance(service.deployment, bot_id, service.directory, note)

    async def live():
        instances = {bot_id: started(bot_id) for bot_id in in_hand}
        for half_hour in range(7 * 48):
            local = datetime.fromtimestamp(start + 1800 * half_hour, ZONE)
            for offset in range(-150, 90, 30) if f"{local:%H:%M}" in ("09:00", "18:30") else [0]:
                now = local.timestamp() + offset
                monkeypatch.setattr(time, "time", lambda now=now: now)
                for bot_id in rng.sample(sorted(instances), 2):
                    if rng.random() < 0.3:
                        instances[bot_id] = started(bot_id)
                    await requests.hold(instances[bot_id], in_hand[bot_id], True)
                    await slots.fill(instances[bot_id])
                    for request_id in list(in_hand[bot_id]):
                        if await post(service, instances[bot_id], request_id, posts):
                            in_hand[bot_id].remove(request_id)

    asyncio.run(live())
    return posts


def test_over_a_week_of_slots_the_times_are_the_same_with_and_without_secrets(teller, monkeypatch):
    database, runs = teller.deployment.database, []
    secrets = [f"number {number}".encode() for number in range(5)]
    for waits in ([], secrets):
        monkeypatch.setattr(time, "time", lambda: START - 1)
        database.run(lambda session: session.execute(delete(Event)))
        database.run(groups.set_schedule, teller.group, "09:00 18:30", ZONE.key)
        for secret in waits:
            leave_waiting(teller, secret, "slot")
        posts = week(teller, monkeypatch, START)
        runs.append([moment for moment, _ in posts])
        assert sorted(filter(None, (opened(teller, text) for _, text in posts))) == waits
    assert runs[0] == runs[1]
    assert [f"{datetime.fromtimestamp(t, ZONE):%H:%M:%S}" for t in runs[0]] == [
        "09:00:00",
        "18:30:00",
    ] * 7


def told(service, user_id, failure=None):
    posts = []
    service.ask(user_id, cover.ask, "a fox", Place(chat_id=service.group))
    assert asyncio.run(post(service, service.instance, service.last.id, posts, failure))
    return "".join(text for _, text in posts)


def test_a_long_secret_answers_its_authors_stories_a_part_at_a_time(teller):
    secret = b"\xff" + Random(1).randbytes(46)
    [whole] = stega_core.hide(teller.model, teller.deployment.keyring.current, secret)
    assert stega_core.cover.carriers_for([whole.row]) == 3
    leave_waiting(teller, secret, "story", parts=3)
    assert opened(teller, told(teller, teller.member)) is None
    assert not told(teller, teller.author, NotSent)
    parts = [told(teller, teller.author) for _ in range(3)]
    assert opened(teller, "\n\n".join(parts)) == secret
    assert not teller.ask(teller.author, waiting.own)
    assert opened(teller, told(teller, teller.author)) is None
    assert not asyncio.run(teller.caller(teller.member).access.is_admitted())
    assert isinstance(teller.ask(teller.guest, reveal.start, parts[0]), reveal.NoSecret)


def owed(service, kind="notice"):
    """The recorded requests, which outlast the process that made them."""
    query = select(RequestRow.id).filter_by(kind=kind).order_by(RequestRow.created_at)
    names = service.deployment.database.run(lambda session: session.scalars(query).all())
    return [asyncio.run(requests.load(service.deployment, name)).work for name in names]


TWO_PARTS = b"\xff" + Random(2).randbytes(30)


def test_a_part_in_doubt_goes_again_and_its_author_is_owed_a_notice_of_each(teller):
    leave_waiting(teller, TWO_PARTS, "story", parts=2)
    assert not told(teller, teller.author, InDoubt)
    parts = [told(teller, teller.author) for _ in range(2)]
    assert opened(teller, "\n\n".join(parts)) == TWO_PARTS
    lost, first, last = (circle.notice(notice, []) for notice in owed(teller))
    assert "goes again" in lost and "part 1 of 2. Send /story" in first and last.endswith("2 of 2.")


def test_a_secret_starts_again_when_its_groups_language_changes(teller):
    leave_waiting(teller, TWO_PARTS, "story", parts=2)
    told(teller, teller.author)
    [kept] = teller.ask(teller.author, waiting.own)
    teller.deployment.database.run(stored.put, 9, kept.model_copy(update={"language": "es"}))
    parts = [told(teller, teller.author) for _ in range(2)]
    assert opened(teller, "\n\n".join(parts)) == TWO_PARTS


def test_an_unnamed_secret_takes_someone_elses_story_and_never_its_authors(teller):
    leave_waiting(teller, b"who knows", "story", unnamed=True)
    assert opened(teller, told(teller, teller.author)) is None
    assert opened(teller, told(teller, teller.member)) == b"who knows"


@pytest.mark.parametrize("stopped", ["daily stories", "disguise", "group"])
def test_a_secret_whose_stories_have_stopped_goes_back_to_its_author(teller, stopped):
    run, settings = teller.deployment.database.run, teller.deployment.settings
    run(groups.set_schedule, teller.group, "09:00", "UTC")
    leave_waiting(teller, b"stranded", "slot", read_once=True)
    asyncio.run(waiting.hand_back(teller.instance))
    assert not owed(teller, "hide")
    if stopped == "daily stories":
        run(groups.set_schedule, teller.group, "", "")
    change = {"disguise": {"disguise": False}, "group": {"allowed_chats": []}}.get(stopped)
    deployment = replace(teller.deployment, settings=settings.model_copy(update=change))
    asyncio.run(waiting.hand_back(replace(teller.instance, deployment=deployment)))
    [work] = owed(teller, "hide")
    assert (work.secret, work.terms.read_once) == (b"stranded", True)
    assert not teller.ask(teller.author, waiting.own)


def test_a_daily_story_goes_to_its_topic_even_if_the_instance_that_began_it_stops(
    teller, monkeypatch
):
    begun, taken, posts = [], [], []
    first, second = (
        Instance(
            teller.deployment, bot_id, teller.directory, lambda name, _, to=to: to.append(name)
        )
        for bot_id, to in ((1, begun), (2, taken))
    )
    monkeypatch.setattr(time, "time", lambda: START)
    teller.deployment.database.run(groups.set_schedule, teller.group, "00:01", ZONE.key, 5)
    leave_waiting(teller, b"on time", "slot")
    for instance in (first, second):
        asyncio.run(slots.fill(instance))
    assert begun and not taken and owed(teller, "story")[0].place.topic_id == 5
    monkeypatch.setattr(time, "time", lambda: START + 60)
    asyncio.run(slots.fill(second))
    asyncio.run(post(teller, first, begun[0], posts))
    assert not posts, "the first was only slow"
    assert taken == begun and asyncio.run(post(teller, second, taken[0], posts))
    assert opened(teller, posts[0][1]) == b"on time"


def test_a_story_that_a_stopped_instance_never_posted_gives_up_its_secret(teller, monkeypatch):
    leave_waiting(teller, b"held up", "story")
    teller.ask(teller.author, cover.ask, "", Place(chat_id=teller.group))
    later = time.time() + 1000
    monkeypatch.setattr(time, "time", lambda: later)
    asyncio.run(chats.sweep(teller.deployment))
    assert opened(teller, told(teller, teller.author)) == b"held up"


def test_a_carrier_that_fails_leaves_a_decoy_and_a_story_cannot_be_cancelled(teller):
    leave_waiting(teller, b"no such key", "story")
    [kept] = teller.ask(teller.author, waiting.own)
    teller.deployment.database.run(stored.put, 9, kept.model_copy(update={"key_id": "gone"}))
    teller.ask(teller.author, cover.ask, "", Place(chat_id=teller.group))
    assert not asyncio.run(requests.cancel(teller.caller(teller.author)))
    [text] = teller.pending(worked=True).outcome.stories
    assert opened(teller, text) is None and teller.ask(teller.author, waiting.own)


def test_a_secret_withdrawn_while_its_story_is_written_leaves_a_decoy(teller):
    leave_waiting(teller, b"second thoughts", "story")
    teller.ask(teller.author, cover.ask, "", Place(chat_id=teller.group))
    [text] = teller.pending(worked=True).outcome.stories
    assert opened(teller, text) == b"second thoughts"
    teller.ask(teller.author, waiting.withdraw, b"second thoughts")
    assert opened(teller, text) is None


def test_a_waiting_secret_is_sealed_and_expires(teller, monkeypatch, tmp_path):
    series, _ = teller.story()
    found = teller.ask(teller.author, stories.view, series)
    teller.ask(teller.author, waiting.start, found, "story", Place(chat_id=teller.group))
    [kept] = teller.ask(teller.author, waiting.own)
    assert kept.secret == b"kept" and kept.dump() not in (tmp_path / "stega.db").read_bytes()
    assert not teller.may_read(teller.author), "the story that was only shown has ended"
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    asyncio.run(waiting.expire(teller.instance))
    assert [notice.event for notice in owed(teller)] == ["expired"]


def test_strangers_get_no_story_and_members_leave_the_circles_queue_alone(teller):
    with pytest.raises(Refused, match="no_stories"):
        teller.ask(teller.stranger, cover.ask, "")
    assert teller.pending() is None
    for _ in range(6):
        teller.ask(teller.author, cover.ask, "")
    with pytest.raises(Refused, match="too_many_stories"):
        teller.ask(teller.author, cover.ask, "")
    teller.ask(teller.author, hide.start, b"x")
    assert teller.pending().kind == "hide"
