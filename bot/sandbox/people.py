"""People, and what they can do in a Telegram app."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Callable
from urllib.parse import parse_qs, urlsplit

from bot.sandbox import wire
from bot.sandbox.errors import NotPossible
from bot.sandbox.state import Bot, Chat, Json, Message, Tap, User
from bot.sandbox.world import PATIENCE
from bot.sandbox.writing import Account, Composer


class Person(Account):
    def chat(self, place: Bot | Chat, topic: Message | None = None) -> Window:
        """Open the private chat with a bot, or a group, or one of either's topics."""
        with self.world.changing():
            chat = self.world.private_chat(place, self) if isinstance(place, Bot) else place
        return Window(self, chat, topic)

    def open_link(self, link: str) -> Window:
        """Follow a bot's deep link and press Start. An invalid payload is dropped on the way."""
        address = urlsplit(link)
        name = address.path.strip("/").lower()
        bot = next((b for b in self.world.bots if str(b.username).lower() == name), None)
        if address.hostname != "t.me" or bot is None:
            raise NotPossible("That link leads to no bot here.")
        payload = parse_qs(address.query).get("start", [""])[0]
        window = self.chat(bot)
        valid = re.fullmatch(r"[A-Za-z0-9_-]{1,64}", payload)
        window.send(f"/start {payload}" if valid else "/start", raw=True)
        return window


class Window(Composer):
    """One chat as one person has it open."""

    person: Person

    # Buttons

    def tap(self, message: Message, label: str) -> Tap:
        """Tap an inline button. One that holds a deep link opens it."""
        with self._world.changing():
            button = message.button(label)
            if button is None or message.deleted:
                raise NotPossible(f"There is no button {label!r} on {message!r}")
            if button.url is None:
                return self.tap_data(message, str(button.data))
            opened = self.person.open_link(button.url)
            return Tap(opened.chat.bots[0], time.time(), answered=True, url=button.url)

    def tap_data(self, message: Message, data: str) -> Tap:
        """Send any data as a tap on any of a bot's messages, as a stale or altered app can."""
        bot = message.sender
        if not isinstance(bot, Bot) or len(data.encode()) > 64:
            raise NotPossible("A tap carries up to 64 bytes, on a message from a bot.")
        with self._world.changing():
            gone = {"message_id": message.id, "chat": wire.chat_of(message), "date": 0}
            query_id = str(secrets.randbits(62))
            query = {
                "id": query_id,
                "from": wire.user(self.person),
                "chat_instance": str(message.chat.id),
                "message": gone if message.deleted else self._world.render(message, bot),
                "data": data,
            }
            self._world.notify(bot, "callback_query", query)
            self.person.acted_at = self._world.tick
            return self._world.taps.setdefault(query_id, Tap(bot, time.time()))

    @property
    def keyboard(self) -> list[Json]:
        """The keys of the reply keyboard on show."""
        rows = (self.chat.keyboard or {}).get("keyboard", [])
        return [{"text": key} if isinstance(key, str) else key for row in rows for key in row]

    def pick_users(self, *people: User, request_id: int | None = None) -> Message:
        """Choose people in the keyboard's user picker. An altered app can name any request."""
        request = self._request("request_users", request_id)
        if not 0 < len(people) <= request.get("max_quantity", 1):
            raise NotPossible(f"Pick 1 to {request.get('max_quantity', 1)} people.")
        users = [
            wire.present(
                user_id=person.id,
                first_name=request.get("request_name") and person.name,
                username=request.get("request_username") and person.username,
            )
            for person in people
        ]
        shared = {"request_id": request["request_id"], "users": users}
        return self._post(service={"users_shared": shared})

    def pick_chat(self, group: Chat, *, request_id: int | None = None) -> Message:
        """Choose a group in the keyboard's chat picker."""
        request = self._request("request_chat", request_id)
        if not group.member(self.person).present:
            raise NotPossible("You are not in that group.")
        if request.get("bot_is_member") and self.chat.bots[0] not in group.bots:
            raise NotPossible("The bot is not in that group.")
        shared = {"request_id": request["request_id"], "chat_id": group.id}
        shared |= wire.present(title=request.get("request_title") and group.title)
        return self._post(service={"chat_shared": shared})

    def _request(self, kind: str, forged_id: int | None) -> Json:
        if forged_id is not None:
            return {"request_id": forged_id, "max_quantity": 10}
        requests: list[Json] = [key[kind] for key in self.keyboard if kind in key]
        if not requests:
            raise NotPossible("The keyboard has no such picker.")
        return requests[0]

    # Reading

    @property
    def messages(self) -> list[Message]:
        return [message for message in self.chat.messages if message.topic is self.topic]

    @property
    def replies(self) -> list[Message]:
        """What bots sent or edited here since this person last acted, even if it is gone."""
        return [message for message, _ in self._news(self.person.acted_at)]

    def copy(self, message: Message) -> str:
        """Copy a message's text, to paste it outside Telegram."""
        return self._take(message, "copying").text

    def save(self, message: Message) -> bytes:
        """Save a message's file."""
        file = self._take(message, "saving").file
        if file is None:
            raise NotPossible("That message has no file.")
        return file.data

    def description(self, bot: Bot, *, short: bool = False) -> str:
        """What anyone is shown of a bot: in the empty chat or, the short one, on its profile."""
        texts = bot.short_descriptions if short else bot.descriptions
        return texts.get(self.person.language) or texts.get("", "")

    def menu(self, bot: Bot) -> dict[str, str]:
        """The commands that the app offers here for a bot, with their descriptions."""
        chat, admin = self.chat, self.chat.member(self.person).admin
        scopes = [
            ("chat_member", chat.id, self.person.id),
            *([("chat_administrators", chat.id, 0)] if admin else []),
            ("chat", chat.id, 0),
            *([("all_chat_administrators", 0, 0)] if admin else []),
            ("all_private_chats" if chat.kind == "private" else "all_group_chats", 0, 0),
            ("default", 0, 0),
        ]
        menus = (bot.menus.get((s, code)) for s in scopes for code in (self.person.language, ""))
        commands = next((menu for menu in menus if menu), [])
        return {entry["command"]: entry["description"] for entry in commands}

    def expect(
        self,
        match: str | Callable[[Message], object] = "",
        *,
        button: str | None = None,
        since: Message | None = None,
        timeout: float = PATIENCE,
    ) -> Message:
        """Wait for a bot to send or edit a matching message after this person's last action.

        A string matches, whatever its case, any text that the message has had since then.
        `since` looks from an earlier message on instead.
        """
        tick = since.versions[0][0] if since else self.person.acted_at

        def matches(message: Message, texts: list[str]) -> object:
            if button is not None and (message.deleted or not message.button(button)):
                return False
            if callable(match):
                return match(message)
            return any(match.casefold() in text.casefold() for text in texts)

        def what() -> str:
            wanted = f"{match!r}" + (f" with a button {button!r}" if button else "")
            seen = "\n".join(map(repr, self.chat.history[-12:]))
            return f"{wanted} in {self.person.name}'s {self.chat!r}, which ends:\n{seen}"

        return self._world.wait(
            lambda: next((m for m, texts in self._news(tick) if matches(m, texts)), None),
            what,
            timeout,
        )

    def _news(self, tick: int) -> list[tuple[Message, list[str]]]:
        return [
            (message, [text for at, text in message.versions if at > tick])
            for message in self.chat.history
            if message.versions[-1][0] > tick
            and isinstance(message.sender, Bot)
            and message.topic is self.topic
        ]
