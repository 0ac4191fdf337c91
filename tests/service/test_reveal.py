import asyncio
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import update

import stega_core
from bot.chat.ui import outcomes
from bot.errors import NotSent
from bot.jobs.runner import Attempt
from bot.service import model_work, reveal, stories
from bot.service.results import JobResult
from bot.storage.models import PartRow
from bot.storage.stories import add
from bot.values import Policy
from bot.values.work import Failure
from stega_core.errors import MissingParts, StoryChanged


def worked(service, user_id, text):
    assert service.ask(user_id, reveal.start, text) == "queued"
    return service.pending(worked=True)


def test_a_single_reading_is_used_up_only_by_a_send_that_may_have_arrived(service):
    _, text = service.story(read_once=True)

    async def refuse(handover):
        raise NotSent

    with pytest.raises(NotSent):
        service.deliver(worked(service, service.member, text), refuse)
    result, given = service.deliver(worked(service, service.guest, text))
    assert (result.remarks, given) == (("used_up",), [b"kept"])
    assert not service.may_read(service.member)


def test_a_failure_is_stored_as_a_code_and_worded_at_the_edge(service, key):
    secret = b"\xff" + Random(1).randbytes(60)  # It reaches far past the cut.
    told = stega_core.hide(service.model, key, secret)
    service.written = JobResult.of(service.deployment.keyring, told, secret, None, None)
    _, text = service.story()
    request = worked(service, service.member, text[: text.index(" ", 100)])
    assert request.outcome.failure.code == "StoryCutShort"
    assert b"cut short" not in request.outcome.dump()
    for error in (MissingParts([3, 1], 4), StoryChanged(part=2, parts=3)):
        stored = Failure.model_validate_json(Failure.of(error).dump())
        assert outcomes.failure(stored) == str(error)


def test_a_passphrase_is_asked_for_and_a_wrong_one_gives_nothing(service):
    series, text = service.story()
    assert service.ask(service.author, stories.lock, series, "sesame")
    assert service.ask(service.member, reveal.start, text) == "needs_passphrase"
    step = asyncio.run(service.last.conversation.question())
    service.ask(service.member, reveal.guess, step, "barley")
    result, given = service.deliver(service.pending(worked=True))
    assert (result.code, given) == ("WrongLock", [])
    service.ask(service.member, reveal.guess, step, "sesame")
    assert service.deliver(service.pending(worked=True))[1] == [b"kept"]


def test_the_operator_is_bound_by_a_single_reading_but_not_by_the_readers(service):
    _, text = service.story(readers=(), read_once=True)
    given = []
    reveal.at_once(service.deployment, text, str, given.append, False)
    assert [found.secret for found in given] == [b"kept"] and not service.may_read(service.author)


def test_a_passphrase_opens_however_a_keyboard_types_it(service):
    series, text = service.story()
    service.ask(service.author, stories.lock, series, "It\u2019s\xa0ours")
    service.ask(service.member, reveal.start, text)
    service.ask(
        service.member, reveal.guess, asyncio.run(service.last.conversation.question()), "it's ours"
    )
    assert service.deliver(service.pending(worked=True))[1] == [b"kept"]


def test_a_cancelled_reveal_stops_the_model(service):
    _, text = service.story()
    service.ask(service.member, reveal.start, text)
    attempt = Attempt(service.last.id, 1, cancelled=True)
    asyncio.run(model_work.perform(service.deployment, attempt))
    assert service.pending().outcome is None


def test_a_damaged_copy_is_told_from_a_newer_story_with_the_same_first_words(service):
    series, text = service.story()
    twin = replace(service.written.rows[0], series=b"twin", spare_digest=b"other words")
    service.deployment.database.run(add, [twin], service.author, Policy(), False)
    service.deployment.database.run(
        lambda session: session.execute(update(PartRow).values(spare_digest=b"damaged"))
    )
    request = worked(service, service.member, text)
    assert request.outcome.series == series and service.deliver(request)[1] == [b"kept"]
