"""The use cases on a real database, with no Telegram and no sandbox."""

import asyncio
import itertools
import shutil
import time
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple
from unittest.mock import patch

import pytest
from sqlalchemy import select

import stega_core
from bot.errors import Stale
from bot.jobs.runner import Attempt
from bot.service import cover, hide, labels, model_work, post, requests, reveal, stories, unread
from bot.service.caller import Caller, Instance
from bot.service.deployment import open_deployment
from bot.service.results import JobResult
from bot.settings import Settings
from bot.settings.keyring import Keyring
from bot.storage import people, schema
from bot.storage.database import Database
from bot.storage.models import RequestRow
from bot.storage.stories import rows_with
from bot.values import Place, Policy, Route
from bot.values.work import Hide
from stega_core.keys.passphrase import stretch
from tests.conftest import sha256

AUTHOR, MEMBER, GUEST, GROUP = 1, 2, 3, -100
_message_ids = itertools.count(1)


class Directory:
    def __init__(self):
        self.members = {GROUP: {AUTHOR, MEMBER}}

    async def is_member(self, chat_id, user_id):
        return user_id in self.members[chat_id] if chat_id in self.members else None

    async def title(self, chat_id):
        return "Club" if chat_id in self.members else None

    async def is_usable(self, chat_id):
        return chat_id in self.members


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
            return next(_message_ids)

        caller = Caller(self.instance, request.user_id, request.id)
        delivering = reveal.deliver(caller, request, request.work, request.outcome, send or keep)
        try:
            return asyncio.run(delivering), given
        finally:
            asyncio.run(request.close())

    def may_read(self, user_id):
        text = self.written.outcome.stories[0]
        return not isinstance(self.ask(user_id, reveal.start, text), reveal.NoSecret)


class Told(NamedTuple):
    at: float
    text: str


class Reading(NamedTuple):
    secret: bytes
    message_id: int
    result: reveal.Delivered


class Teller(Service):
    """Under the disguise. The author and the guest are the circle, and the member is outside it."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.run, self.posts = self.deployment.database.run, {}
        self.run(people.set_admitted, {AUTHOR: "Author"}, True)

    def send(self, user_id, secret, readers=None, route=None):
        """As a message of a conversation. It gives the series that will carry it."""
        route = route or Route(place=Place(chat_id=GROUP), ride=True, readers=readers)
        self.ask(user_id, hide.start, secret, route=route)
        request = self.pending(worked=True)
        asyncio.run(request.close())
        return request.outcome.series

    async def finish(self, request_id, failure=None, instance=None):
        """Does for a story what a bot would do at this moment. False while it isn't due."""

        async def send(chat_id, text):
            if failure:
                raise failure
            self.posts[number := next(_message_ids)] = Told(time.time(), text)
            return number, False

        if (request := await requests.load(self.deployment, request_id)) is None:
            return True
        if not request.outcome:
            await model_work.perform(self.deployment, Attempt(request_id, 1))
        request = await requests.load(self.deployment, request_id)
        caller = Caller(instance or self.instance, request.user_id, request_id)
        if cover.delay(caller, request.work):
            return False
        with suppress(Stale):
            await cover.deliver(caller, request, request.work, request.outcome, send)
            await request.close()
        return True

    def begin(self, user_id=MEMBER, group=GROUP):
        self.ask(user_id, cover.ask, "a fox", Place(chat_id=group))
        return self.last.id

    def tell(self, user_id=MEMBER, failure=None, group=GROUP):
        """The answer to a /story, if it was posted."""
        before = len(self.posts)
        assert asyncio.run(self.finish(self.begin(user_id, group), failure))
        return "".join(told.text for told in list(self.posts.values())[before:])

    def opened(self, *texts):
        """What the master key finds in them."""
        keys, text = self.deployment.keyring.keys, "\n\n".join(texts)
        rows = self.run(rows_with, stega_core.digests(keys, text))
        return stega_core.reveal(self.model, keys, text, rows).secret if rows else None

    def read(self, user_id):
        """All that waits for them, as one tap reads it."""

        async def listed(caller):
            return [entry async for entry in unread.in_order(caller)]

        readings = []
        for entry in self.ask(user_id, listed):
            text = "\n\n".join(self.posts[posted.message_id].text for posted in entry.posts)
            self.ask(user_id, reveal.start, text, passed=(entry.series,))
            result, given = self.deliver(request := self.pending(worked=True))
            readings += [Reading(*one, result) for one in zip(given, request.sent, strict=True)]
        return readings

    def owed(self, kind="notice", **conditions):
        """The recorded requests, which outlast the process that made them."""
        query = select(RequestRow.id).filter_by(kind=kind, **conditions)
        names = self.run(lambda s: s.scalars(query.order_by(RequestRow.created_at)).all())
        return [asyncio.run(requests.load(self.deployment, name)).work for name in names]


@pytest.fixture(scope="session")
def tiny(quick_model):
    return stega_core.load_model(quick_model["model"], threads=1)


@pytest.fixture(scope="session")
def written(tiny, key):
    return JobResult.of(Keyring((key,)), stega_core.hide(tiny, key, b"kept"), b"kept", None, None)


@pytest.fixture(scope="session")
def open_service(tmp_path_factory, quick_model, tiny, key, written):
    empty = tmp_path_factory.mktemp("empty") / "stega.db"
    with closing(Database(f"sqlite:///{empty}")) as database:
        schema.prepare(database)

    @contextmanager
    def opened(folder, *, disguise=False, **more):
        shutil.copy(empty, folder)
        settings = Settings(
            _env_file=None,
            data_dir=folder,
            database_url=None,
            master_key=key.encode(),
            allowed_users=[GUEST],
            disguise=disguise,
            story_seconds=0,
            **quick_model | {"allowed_chats": [GROUP]} | more,
        )
        deployment = open_deployment(settings)
        deployment.shelf.add(tiny)
        # Every story of a storyteller's takes one Argon2id, which test_labels.py has in earnest.
        with (
            closing(deployment.database),
            patch.object(labels, "stretch", sha256 if disguise else stretch),
        ):
            yield (Teller if disguise else Service)(deployment, tiny, written)

    return opened


@pytest.fixture
def service(open_service, tmp_path):
    with open_service(tmp_path) as service:
        yield service


@pytest.fixture
def teller(open_service, tmp_path):
    with open_service(tmp_path, disguise=True, stories_per_hour=12) as teller:
        yield teller
