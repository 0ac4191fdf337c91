"""A message's id is noted after it is sent, when its buttons may have been tapped already."""

import asyncio
from contextlib import closing

import pytest

from bot.service.conversation import Conversation
from bot.service.deployment import Deployment
from bot.settings.keyring import Keyring
from bot.storage import schema
from bot.storage.database import Database
from bot.values import Dictation
from bot.values.conversation import Panel
from bot.values.questions import AskApproval


@pytest.fixture
def conversation(database_url, key):
    with closing(Database(database_url)) as database:
        schema.prepare(database)
        yield Conversation(Deployment(None, database, Keyring((key,))), bot_id=1, user_id=2)


def test_noting_a_transcripts_id_never_undoes_a_tap(conversation):
    heard = Dictation(text="heard", doubts=())
    first, fixed = AskApproval(dictation=heard, nonce=1), AskApproval(dictation=heard, nonce=2)

    async def play():
        await conversation.put(first)
        await conversation.amend(first, message_id=5)
        assert (await conversation.question()).message_id == 5
        for _ in range(20):
            await conversation.put(first)
            await asyncio.gather(conversation.amend(first, message_id=5), conversation.put(fixed))
            assert await conversation.question() == fixed

    asyncio.run(play())


def test_noting_a_panels_id_never_reopens_a_closed_draft(conversation):
    draft = Panel(message_ids=(4,), places=())

    async def play():
        await conversation.put(draft, "01")
        await conversation.amend(draft, b"\1", panel_id=5)
        assert (await conversation.get(Panel, b"\1")).panel_id == 5
        await conversation.drop(Panel, b"\1")
        await conversation.amend(draft, b"\1", panel_id=6)
        assert await conversation.get(Panel, b"\1") is None

    asyncio.run(play())
