import asyncio
from contextlib import ExitStack

import pytest
import telegram
from telegram.request import HTTPXRequest


class Client:
    """python-telegram-bot's own client, called without `await`."""

    def __init__(self, sandbox, account, runner, request):
        self.account = account
        self.run = runner.run
        self.bot = telegram.Bot(
            account.token,
            base_url=f"{sandbox.url}/bot",
            base_file_url=f"{sandbox.url}/file/bot",
            request=request,
            get_updates_request=request,
        )
        self._offset = 0

    def __getattr__(self, name):
        return lambda *args, **kwargs: self.run(getattr(self.bot, name)(*args, **kwargs))

    def updates(self):
        """The updates since the last call."""
        updates = self.get_updates(offset=self._offset)
        self._offset = max([self._offset, *(update.update_id + 1 for update in updates)])
        return list(updates)

    def heard(self):
        return [u.message for u in self.updates() if u.message and u.message.text]


@pytest.fixture
def connect(sandbox):
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())
        plain_http = {"verify": False, "trust_env": False}  # Loading certificates is slow.
        request = HTTPXRequest(read_timeout=60, httpx_kwargs=plain_http)
        stack.callback(lambda: runner.run(request.shutdown()))
        yield lambda name, **options: Client(
            sandbox, sandbox.add_bot(name, **options), runner, request
        )


@pytest.fixture
def a(connect):
    return connect("a_bot")


@pytest.fixture
def b(connect):
    return connect("b_bot")


@pytest.fixture
def person(sandbox):
    return sandbox.add_person("Sender", "sender")


@pytest.fixture
def private(person, a):
    """The person's chat with bot A, already started."""
    window = person.chat(a.account)
    window.send("/start")
    a.updates()
    return window


@pytest.fixture
def group(sandbox, person, a, b):
    group = sandbox.add_group("Club", person, [a.account, b.account])
    a.updates()
    b.updates()
    return group
