"""The use cases on a real database, with no Telegram and no sandbox."""

import asyncio
from contextlib import closing

import pytest

import stega_core
from bot.jobs.runner import Attempt
from bot.service import hide, model_work, post, requests, reveal, stories
from bot.service.caller import Caller, Instance
from bot.service.deployment import open_deployment
from bot.service.results import JobResult
from bot.settings import Settings
from bot.settings.keyring import Keyring
from bot.values import Policy
from bot.values.work import Hide

AUTHOR, MEMBER, GUEST, GROUP = 1, 2, 3, -100


class Directory:
    def __init__(self):
        self.members = {GROUP: {AUTHOR, MEMBER}}

    async def is_member(self, chat_id, user_id):
        return user_id in self.members[chat_id] if chat_id in self.members else None

    async def title(self, chat_id):
        return "Club" if chat_id in self.members else None


class Service:
    """The author and a member are in the admitted group. The guest is admitted, but is not."""

    author, member, guest, stranger, group = AUTHOR, MEMBER, GUEST, 4, GROUP

    def __init__(self, deployment, model, written):
        self.deployment, self.model, self.written = deployment, model, written
        self.directory = Directory()
        self.instance = Instance(deployment, 9, self.directory)

    def caller(self, user_id):
        return Caller(self.instance, user_id)

    def ask(self, user_id, use_case, *arguments, **options):
        self.last = self.caller(user_id)
        return asyncio.run(use_case(self.last, *arguments, **options))

    def pending(self, *, worked=False):
        """The request that the last call made."""
        if worked:
            asyncio.run(model_work.perform(self.deployment, Attempt(self.last.id, 1)))
        return asyncio.run(requests.load(self.deployment, self.last.id))

    def story(self, **terms):
        """Stores the author's story, as its delivery leaves it. Gives its series and its text."""
        outcome = self.written.outcome
        work = Hide(secret=b"kept", terms=Policy(**terms))
        self.deployment.database.run(hide.store, self.written, AUTHOR, work)
        self.ask(AUTHOR, hide.delivered, work, outcome, [1])
        return outcome.series, outcome.stories[0]

    def post(self, series, message_id=7):
        """The author posts it to the group."""

        async def send(chat_id, text):
            return message_id, False

        self.ask(AUTHOR, stories.post_to, series, 0)
        request = self.pending()
        asyncio.run(post.deliver(self.last, request, request.work, send))

    def deliver(self, request, send=None):
        """What came of a reveal, and the secrets that were handed over."""
        given = []

        async def keep(handover):
            given.append(handover.secret)
            return 1

        caller = Caller(self.instance, request.user_id, request.id)
        delivering = reveal.deliver(caller, request, request.work, request.outcome, send or keep)
        try:
            return asyncio.run(delivering), given
        finally:
            asyncio.run(request.close())

    def may_read(self, user_id):
        text = self.written.outcome.stories[0]
        return not isinstance(self.ask(user_id, reveal.start, text), reveal.NoSecret)


@pytest.fixture(scope="session")
def written(model, key):
    return JobResult.of(Keyring((key,)), stega_core.hide(model, key, b"kept"), b"kept", None, None)


@pytest.fixture
def service(tmp_path, model, key, written):
    settings = Settings(
        _env_file=None,
        model=model.name,
        data_dir=tmp_path,
        database_url=None,
        master_key=key.encode(),
        allowed_users=[GUEST],
        allowed_chats=[GROUP],
    )
    deployment = open_deployment(settings)
    deployment.shelf.add(model)
    with closing(deployment.database):
        yield Service(deployment, model, written)
