"""A story opens only for those who had come when it was posted."""

import asyncio
import time
from dataclasses import replace

import pytest
from sqlalchemy import delete, update

from bot.service import admin, hide, stories
from bot.storage import absences, groups, people
from bot.storage import stories as records
from bot.storage.models import Absence, Mac, PersonRow, StoryRecord
from bot.values.work import Hide

NEW, OTHER_GROUP = 7, -200


def join(service, user_id, joined=True):
    service.directory.members[service.group].add(user_id)
    change = service.group, user_id, time.time(), joined
    for _ in range(2):  # As two bots would.
        service.deployment.database.run(absences.note_change, *change)


def by_name(service):
    service.deployment.database.run(people.set_admitted, {NEW: "New"}, True)


def in_the_settings(service):
    service.deployment.database.run(absences.note_start, [], [service.group], False)
    settings = service.deployment.settings.model_copy(update={"allowed_users": {NEW}})
    service.instance = replace(
        service.instance, deployment=replace(service.deployment, settings=settings)
    )
    service.deployment.database.run(absences.note_start, [NEW], [service.group], False)


def with_their_group(service):
    service.directory.members[OTHER_GROUP] = {NEW}
    service.deployment.database.run(groups.admit, OTHER_GROUP, "Other")


def as_the_owner(service):
    link = service.ask(NEW, lambda caller: admin.invite_owner(caller.deployment, "bot"))
    service.ask(NEW, admin.become_owner, link.partition("=")[2])


WAYS = [by_name, in_the_settings, with_their_group, as_the_owner, lambda s: join(s, NEW)]


@pytest.mark.parametrize("come", WAYS)
@pytest.mark.parametrize("first", [True, False])
def test_every_way_in_counts_from_when_it_was_taken(service, come, first):
    if first:
        come(service)
    service.story()
    if not first:
        come(service)
    assert service.may_read(NEW) is first


def test_it_is_the_posting_that_counts_and_a_second_admission_takes_nothing_away(service):
    series, _ = service.story()
    join(service, NEW)
    service.post(series)
    join(service, late := 8)
    by_name(service)
    assert service.may_read(NEW) and not service.may_read(late)
    service.directory.members[OTHER_GROUP] = service.directory.members[service.group]
    service.deployment.database.run(groups.move, service.group, OTHER_GROUP)
    assert service.may_read(NEW) and not service.may_read(late)


@pytest.mark.parametrize("away", [False, True])
def test_someone_who_comes_back_misses_only_what_was_posted_while_they_were_away(service, away):
    series, _ = service.story()
    if away:
        join(service, service.member, joined=False)
    service.post(series)
    join(service, service.member, joined=False)
    join(service, service.member)
    assert service.may_read(service.member) is not away


def out_of_the_group(service, present):
    if not present:  # Nobody sees them come back.
        join(service, service.member, joined=False)


def removed_by_the_owner(service, present):
    service.deployment.database.run(people.set_admitted, {service.member: ""}, present)


def group_out_of_the_settings(service, present):
    chat_ids = [service.group] if present else []
    service.deployment.database.run(absences.note_start, [], chat_ids, False)


@pytest.mark.parametrize("be", [out_of_the_group, removed_by_the_owner, group_out_of_the_settings])
def test_what_was_written_while_someone_was_out_stays_shut_when_they_are_back(service, be):
    group_out_of_the_settings(service, True)
    be(service, False)
    service.story()
    be(service, True)
    assert not service.may_read(service.member)


@pytest.mark.parametrize("before_0007", [False, True])
def test_turning_the_disguise_off_opens_no_earlier_story_to_the_group(service, before_0007):
    run = service.deployment.database.run
    run(absences.note_start, [], [service.group], before_0007)
    work = Hide(secret=b"kept", disguised=not before_0007)
    run(hide.store, service.written, service.author, work)
    story = run(records.get, service.written.outcome.series)
    story = replace(story, shared_at=0) if before_0007 else story
    may_read = [asyncio.run(service.caller(user).access.may_read(story)) for user in (2, 3)]
    assert may_read == [False, True], "a member, and someone in the settings"


def test_an_author_can_name_a_latecomer_for_a_story_that_was_never_posted(service):
    series, _ = service.story()
    by_name(service)
    service.ask(service.author, stories.set_terms, series, readers=(NEW,))
    assert service.may_read(NEW)


@pytest.mark.parametrize(
    "edit",
    [
        update(PersonRow).values(admitted_at=None),
        update(PersonRow).values(admitted_at=1.0),
        update(StoryRecord).values(shared_at=1e12),
        update(Absence).values(periods="[]"),
        delete(Absence),
        delete(Mac).where(Mac.subject.startswith("absence")),
    ],
)
def test_editing_a_time_in_the_database_opens_nothing(service, edit):
    service.story()
    by_name(service)
    join(service, NEW)
    service.deployment.database.run(lambda session: session.execute(edit))
    assert not service.may_read(NEW)
