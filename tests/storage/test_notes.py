"""A message's id is noted after it is sent, when its buttons may have been tapped already."""

import asyncio
from contextlib import closing

import pytest

from bot.keyring import Keyring
from bot.service.deployment import Deployment
from bot.service.notes import Draft, Notes, Step
from bot.storage import schema
from bot.storage.database import Database


@pytest.fixture
def notes(database_url, key):
    with closing(Database(database_url)) as database:
        schema.prepare(database)
        yield Notes(Deployment(None, database, Keyring((key,))), bot_id=1, user_id=2)


def test_noting_a_transcripts_id_never_undoes_a_tap(notes):
    first, fixed = Step(awaits="approval", nonce=1), Step(awaits="approval", nonce=2)

    async def play():
        await notes.expect(first)
        await notes.step_shown(first, 5)
        assert (await notes.step()).message_id == 5
        for _ in range(20):
            await notes.expect(first)
            await asyncio.gather(notes.step_shown(first, 5), notes.expect(fixed))
            assert await notes.step() == fixed

    asyncio.run(play())


def test_noting_a_panels_id_never_reopens_a_closed_draft(notes):
    draft = Draft(message_ids=(4,), places=())

    async def play():
        await notes.put("draft 01", draft)
        await notes.draft_shown(b"\1", draft, 5)
        assert (await notes.draft(b"\1")).panel_id == 5
        await notes.close_draft(b"\1")
        await notes.draft_shown(b"\1", draft, 6)
        assert await notes.draft(b"\1") is None

    asyncio.run(play())
