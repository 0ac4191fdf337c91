"""The parameters of a Bot API request, checked as Telegram checks them."""

import json
from dataclasses import dataclass, field
from typing import Any

from bot.sandbox.errors import BadRequest
from bot.sandbox.state import Attachment, Json
from bot.sandbox.text import Entity, Formatted, as_stored, utf16_offsets


@dataclass(frozen=True)
class Params:
    values: dict[str, str]
    uploads: dict[str, Attachment] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str) -> int:
        try:
            return int(self.values.get(name) or 0)
        except ValueError:
            raise BadRequest(f"invalid {name} specified") from None

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("true", "1")

    def json(self, name: str) -> Any:
        try:
            return json.loads(self.values.get(name) or "null")
        except ValueError:
            raise BadRequest(f"can't parse {name} JSON object") from None

    def formatted(self, name: str, entities: str, limit: int) -> Formatted:
        if self.text("parse_mode"):  # It would read a user's text as markup.
            raise BadRequest("the sandbox takes no parse_mode")
        text = self.text(name)
        stored = as_stored(Formatted(text, self._entities(entities, text)))
        if len(stored.text) > limit:
            raise BadRequest(f"message {'caption ' if name == 'caption' else ''}is too long")
        return stored

    def _entities(self, name: str, text: str) -> tuple[Entity, ...]:
        position = {offset: index for index, offset in enumerate(utf16_offsets(text))}
        entities = []
        for entity in self.json(name) or []:
            start, end = entity["offset"], entity["offset"] + entity["length"]
            if start not in position or end not in position:
                raise BadRequest("entity ends after the text or in the middle of a UTF-16 symbol")
            entities.append(
                Entity(entity["type"], position[start], position[end], entity.get("url"))
            )
        return tuple(entities)

    def markup(self, *, private: bool) -> Json | None:
        markup: Json = self.json("reply_markup") or {}
        if markup.get("inline_keyboard") == []:
            return None
        buttons = [button for row in markup.get("inline_keyboard", []) for button in row]
        if len(buttons) > 100 or len(self.text("reply_markup")) > 10_240:
            raise BadRequest("reply markup is too long")
        for button in buttons:
            if not button.get("text") or len(button) < 2:
                raise BadRequest("text buttons are unallowed in the inline keyboard")
            app = button.get("web_app")
            if app and not (private and app["url"].startswith("https://")):
                raise BadRequest("BUTTON_TYPE_INVALID")
            if not 0 < len(button.get("callback_data", "-").encode()) <= 64:
                raise BadRequest("BUTTON_DATA_INVALID")
        for key in (key for row in markup.get("keyboard", []) for key in row):
            request = isinstance(key, dict) and (
                key.get("request_users") or key.get("request_chat")
            )
            if request and not private:
                raise BadRequest("users and chats can be requested in private chats only")
            if request and not -(2**31) <= request["request_id"] < 2**31:
                raise BadRequest("request_id must be a 32-bit number")
            if request and not 1 <= request.get("max_quantity", 1) <= 10:
                raise BadRequest("max_quantity must be between 1 and 10")
        return markup or None
