"""The sandbox as a whole: a small Telegram that runs inside the calling process."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from bot.sandbox.faults import Faults
from bot.sandbox.flood import FloodLimits
from bot.sandbox.groups import Group
from bot.sandbox.people import Person
from bot.sandbox.server import ApiServer
from bot.sandbox.state import Bot, Call, Json, Message, Tap, Update, User
from bot.sandbox.world import PATIENCE, World

T = TypeVar("T")

_FIRST_ID = 7_000_000_001  # Real ids no longer fit 32 bits.


class Sandbox:
    """Serves the Bot API at `url` while it is entered."""

    def __init__(self, *, flood_limits: bool = True) -> None:
        self.world = World()
        self.faults = Faults(self.world)
        self.flood_limits = FloodLimits(flood_limits)
        self._port = 0

    def __enter__(self) -> Self:
        self._serve()
        return self

    def __exit__(self, *_: object) -> None:
        with self.world.changing():
            self.world.closed = True
        self._server.stop()

    def _serve(self) -> None:
        self._server = ApiServer(self._port, self.world, self.faults, self.flood_limits)
        self._port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    @property
    def local_files(self) -> Path | None:
        """Set a folder to act as a self-hosted server in local mode, which serves no download."""
        return self.world.local_files

    @local_files.setter
    def local_files(self, folder: Path | None) -> None:
        self.world.local_files = folder

    @property
    def local_files_shared(self) -> bool:
        """If unset, that folder is on another machine: getFile names paths that don't exist."""
        return self.world.local_files_shared

    @local_files_shared.setter
    def local_files_shared(self, shared: bool) -> None:
        self.world.local_files_shared = shared

    @contextmanager
    def outage(self) -> Iterator[None]:
        """Refuse all connections from bots. People can still write."""
        self._server.stop()
        try:
            yield
        finally:
            self._serve()

    def add_bot(self, username: str, *, name: str | None = None, privacy: bool = True) -> Bot:
        with self.world.changing():
            bot_id = _FIRST_ID + len(self.world.users)
            token = f"{bot_id}:{secrets.token_urlsafe(26)}"
            bot = Bot(bot_id, name or username, username, token, privacy)
            self.world.users[bot_id] = bot
            return bot

    def add_person(self, name: str, username: str | None = None) -> Person:
        with self.world.changing():
            person = Person(self.world, _FIRST_ID + len(self.world.users), name, username)
            self.world.users[person.id] = person
            return person

    def add_group(
        self,
        title: str,
        owner: Person,
        members: Iterable[User] = (),
        *,
        basic: bool = False,
        forum: bool = False,
    ) -> Group:
        """A supergroup, unless `basic` is set. Its members are people and bots."""
        with self.world.changing():
            group = Group(self.world, title, owner, basic=basic, forum=forum)
            self.world.groups.append(group)
            for member in members:
                group.add(member)
            return group

    def deliver(self, bot: Bot, kind: str, body: Json) -> Update:
        """Give a bot any update, even of a kind that its `allowed_updates` leaves out."""
        with self.world.changing():
            return self.world.enqueue(bot, kind, body)

    def redeliver(self, bot: Bot, update: Update | None = None) -> None:
        """Deliver an update once more with the same id: the bot's latest, if none is given."""
        with self.world.changing():
            bot.repeats.append(update or bot.updates[-1])

    def age(self, seconds: float) -> None:
        """Make every message, tap and update so far this much older."""
        with self.world.changing():
            updates = [update for bot in self.world.bots for update in bot.updates]
            things: list[Message | Tap | Update] = [
                *self.history,
                *self.world.taps.values(),
                *updates,
            ]
            for thing in things:
                thing.date -= seconds

    @property
    def history(self) -> list[Message]:
        """Every message that any chat has ever had."""
        with self.world.condition:
            chats = [*self.world.groups, *self.world.private_chats.values()]
            return [message for chat in chats for message in chat.history]

    def calls(self, method: str | None = None, bot: Bot | None = None) -> list[Call]:
        with self.world.condition:
            return [
                c for c in self.world.calls if method in (None, c.method) and bot in (None, c.bot)
            ]

    def wait(self, found: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
        """Wait until something is true of the sandbox, and return it."""
        return self.world.wait(found, lambda: what, timeout)

    def answer(self, tap: Tap, timeout: float = PATIENCE) -> str:
        """Wait for the bot to answer a tap, and return the notice that it showed, if any."""
        self.wait(lambda: tap.answered, "the answer to a tap", timeout)
        return tap.text
