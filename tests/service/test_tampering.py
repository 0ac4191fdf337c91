"""Someone who can write to the database, but has no key, gains nothing by it."""

import asyncio

import pytest
from cryptography.hazmat.primitives.hashes import SHA256, Hash
from sqlalchemy import inspect, text

from bot.errors import Refused, Stale
from bot.service import admin, stories
from bot.settings.keyring import Keyring
from bot.storage import groups, properties
from bot.storage.models import StoryRecord
from bot.storage.stories import add_posting
from stega_core import MasterKey

COLUMNS = {
    "author_id": "3",
    "lifetime": "0",
    "expires_at": "NULL",
    "read_once": "false",
    "protected": "false",
    "named": "false",
    "attributed": "false",
    "label": "x'00'",
    "locked": "true",
    "claimed_by": "3",
    "claimed_for": "'x'",
    "ended": "'read'",
    "for_circle": "true",
    "shared_at": "1e12",
}
EDITS = [
    *(f"UPDATE stories SET {column} = {value}" for column, value in COLUMNS.items()),
    "INSERT INTO readers SELECT series, 3 FROM stories",
    "UPDATE readers SET user_id = 3",
    "DELETE FROM exclusions",
    "DELETE FROM postings",
    "UPDATE postings SET chat_id = -7",
    "DELETE FROM signatures",
]


def edit(service, statement):
    assert service.deployment.database.run(lambda s: s.execute(text(statement)).rowcount)


def is_admitted(service, user_id):
    return asyncio.run(service.caller(user_id).access.is_admitted())


def test_every_column_of_a_story_is_tried():
    assert {column.name for column in inspect(StoryRecord).columns} == {
        *COLUMNS,
        "series",
        "created_at",
    }


@pytest.mark.parametrize("statement", EDITS)
def test_a_story_whose_access_was_edited_opens_for_nobody(service, statement):
    series, _ = service.story(
        readers=(service.member,), excluded=(service.guest,), lifetime=600, read_once=True
    )
    service.deployment.database.run(add_posting, series, service.group)
    service.directory.members[-7] = {service.member, service.guest}
    assert service.may_read(service.member)
    edit(service, statement)
    with pytest.raises(Stale):  # Which would sign it again.
        service.ask(service.author, stories.set_terms, series, lifetime=0)
    assert not any(map(service.may_read, (service.author, service.member, service.guest)))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE facts SET value = '4' WHERE name = 'owner'",
        "INSERT INTO people (id, admitted) VALUES (4, true)",
        "INSERT INTO groups (id, admitted) VALUES (-7, true)",
        "INSERT INTO groups (id, admitted, moved_to) VALUES (-100, false, -7)",
        "UPDATE people SET admitted = true",
        "UPDATE people SET admitted = NULL",
    ],
)
def test_nobody_is_admitted_or_made_the_owner_by_an_edit(service, statement):
    code = asyncio.run(admin.invite_owner(service.deployment, "a_bot")).partition("=")[2]
    service.ask(service.author, admin.become_owner, code)
    service.ask(service.author, admin.set_admitted, {service.member: "Removed"}, False)
    service.directory.members[-7] = {service.stranger}
    edit(service, statement)
    assert not (is_admitted(service, service.stranger) or is_admitted(service, service.member))
    with pytest.raises(Refused, match="owner_only"):
        service.ask(service.stranger, admin.admissions)


def test_an_invitation_cannot_be_planted_nor_a_default_reader_added(service):
    planted = Hash.hash(SHA256(), b"owner-x").hex()
    edit(service, f"INSERT INTO invitations VALUES ('{planted}', 1e12, 'operator')")
    with pytest.raises(Refused, match="stale_link"):
        service.ask(service.stranger, admin.become_owner, "owner-x")
    service.ask(service.author, stories.set_terms, None, readers=(service.member,))
    edit(service, "UPDATE people SET preferences = replace(preferences, '[2]', '[2,3]')")
    assert service.ask(service.author, stories.defaults)[0].terms.readers == ()


def test_signatures_follow_a_groups_upgrade_a_readers_forgetting_and_a_retired_key(service, key):
    database = service.deployment.database
    series, _ = service.story(readers=(service.member, service.guest))
    database.run(add_posting, series, -5)
    database.keyring = Keyring((passing := MasterKey.generate(), key))
    database.run(groups.move, -5, service.group)
    service.ask(service.guest, stories.forget)
    database.keyring = Keyring((key, passing))
    database.run(properties.retire_key, passing.id)
    database.keyring = Keyring((key,))
    assert service.may_read(service.member)
