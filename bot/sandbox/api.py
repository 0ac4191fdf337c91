"""The Bot API's methods. Each runs with the world locked."""

import json
import re
import time
from dataclasses import dataclass
from typing import Any

from bot.sandbox import updates, wire
from bot.sandbox.errors import ApiError, BadRequest, Forbidden
from bot.sandbox.flood import FloodLimits
from bot.sandbox.params import Params
from bot.sandbox.state import Attachment, Bot, Chat, Json, Message, Scope
from bot.sandbox.text import MAX_CAPTION, MAX_TEXT, Formatted
from bot.sandbox.world import World

_DELETE_SECONDS = 48 * 3600
_ANSWER_SECONDS = 10
_MAX_DOWNLOAD = 20 * 2**20


@dataclass(frozen=True)
class MethodCall:
    world: World
    flood: FloodLimits
    bot: Bot
    params: Params

    def answer(self, method: str) -> object:
        name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", method)
        if name in ("get_updates", "set_webhook", "delete_webhook", "get_webhook_info"):
            return getattr(updates, name)(self.world, self.bot, self.params)
        if not hasattr(self, f"do_{name}"):
            raise ApiError(404, "Not Found")
        return getattr(self, f"do_{name}")()

    # The bot itself

    def do_get_me(self) -> Json:
        abilities = {"can_join_groups": True, "can_read_all_group_messages": not self.bot.privacy}
        return wire.user(self.bot) | abilities

    def do_set_my_commands(self) -> bool:
        commands = self.params.json("commands") or []
        for entry in commands:
            if not re.fullmatch("[a-z0-9_]{1,32}", entry["command"]):
                raise BadRequest("BOT_COMMAND_INVALID")
            if not 0 < len(entry["description"]) <= 256:
                raise BadRequest("BOT_COMMAND_DESCRIPTION_INVALID")
        self.bot.menus[self._scope(), self._language()] = commands
        return True

    def do_get_my_commands(self) -> list[Json]:
        return self.bot.menus.get((self._scope(), self._language()), [])

    def do_delete_my_commands(self) -> bool:
        self.bot.menus.pop((self._scope(), self._language()), None)
        return True

    def do_set_my_description(self) -> bool:
        return self._describe(self.bot.descriptions, "description", 512)

    def do_get_my_description(self) -> Json:
        return {"description": self.bot.descriptions.get(self._language(), "")}

    def do_set_my_short_description(self) -> bool:
        return self._describe(self.bot.short_descriptions, "short_description", 120)

    def do_get_my_short_description(self) -> Json:
        return {"short_description": self.bot.short_descriptions.get(self._language(), "")}

    def _describe(self, texts: dict[str, str], name: str, limit: int) -> bool:
        if len(self.params.text(name)) > limit:
            raise BadRequest(f"{name} is too long")
        texts[self._language()] = self.params.text(name)
        return True

    def _language(self) -> str:
        if not re.fullmatch("([a-z]{2})?", self.params.text("language_code")):
            raise BadRequest("invalid language code specified")
        return self.params.text("language_code")

    def _scope(self) -> Scope:
        scope = self.params.json("scope") or {"type": "default"}
        if "chat_id" in scope:
            chat = self._chat(int(scope["chat_id"]))
            if chat.kind == "private" and not chat.started:
                raise BadRequest("chat not found")
        return scope["type"], int(scope.get("chat_id", 0)), scope.get("user_id", 0)

    # Sending

    def do_send_message(self) -> Json:
        return self._send(content=self._text())

    def do_send_document(self) -> Json:
        return self._send(**self._document(self.params, "document"))

    def _document(self, params: Params, name: str) -> dict[str, Any]:
        reference = params.text(name)
        file = self.params.uploads.get(reference.removeprefix("attach://") or name)
        file = file or self.world.files.get((self.bot, reference))
        if file is None:
            raise BadRequest("there is no document in the request")
        if not file.data:
            raise BadRequest("file must be non-empty")
        return {
            "file": file,
            "content": params.formatted("caption", "caption_entities", MAX_CAPTION),
        }

    def do_send_chat_action(self) -> bool:
        self._topic(self._writable_chat())
        return True

    def do_forward_message(self) -> Json:
        source = self._chat(self.params.number("from_chat_id"))
        message = source.find(self.params.number("message_id"))
        if message is None or (isinstance(message.sender, Bot) and message.sender is not self.bot):
            raise BadRequest("message to forward not found")  # Bots don't see each other's.
        if message.guarded or message.service:
            raise BadRequest("the message can't be forwarded")
        return self._send(**message.forwarded)

    def _text(self) -> Formatted:
        content = self.params.formatted("text", "entities", MAX_TEXT)
        if not content.text:
            raise BadRequest("message text is empty")
        return content

    def _send(self, **fields: Any) -> Json:
        chat = self._writable_chat()
        markup = self.params.markup(private=chat.kind == "private")
        message = Message(
            chat,
            self.bot,
            markup=markup,
            reply_to=self._replied(chat),
            topic=self._topic(chat),
            protected=self.params.flag("protect_content"),
            **fields,
        )
        self.flood.charge(self.bot, chat)
        if markup and ("keyboard" in markup or "remove_keyboard" in markup):
            chat.keyboard = markup if "keyboard" in markup else None
        return self.world.render(self.world.post(message), self.bot)

    def _replied(self, chat: Chat) -> Message | None:
        reply = self.params.json("reply_parameters") or {}
        message_id = reply.get("message_id") or self.params.number("reply_to_message_id")
        replied = chat.find(message_id)
        if message_id and not replied and not reply.get("allow_sending_without_reply"):
            raise BadRequest("message to be replied not found")
        return replied

    def _topic(self, chat: Chat) -> Message | None:
        thread_id = self.params.number("message_thread_id")
        first = chat.find(thread_id)
        if thread_id and (first is None or first.topic is not first):
            raise BadRequest("message thread not found")
        return first

    # Editing and deleting

    def do_edit_message_text(self) -> Json:
        return self._edit(self._text())

    def do_edit_message_media(self) -> Json:
        media = self.params.json("media")
        fields = {name: v if isinstance(v, str) else json.dumps(v) for name, v in media.items()}
        return self._edit(**self._document(Params(fields), "media"))

    def _edit(self, content: Formatted, file: Attachment | None = None) -> Json:
        chat = self._writable_chat()
        message = chat.find(self.params.number("message_id"))
        if message is None:
            raise BadRequest("message to edit not found")
        if message.sender is not self.bot or (message.markup and not message.buttons):
            raise BadRequest("message can't be edited")
        if message.file and not file:
            raise BadRequest("there is no text in the message to edit")
        markup = self.params.markup(private=chat.kind == "private")
        if markup and "inline_keyboard" not in markup:
            raise BadRequest("inline keyboard expected")
        if (content, markup, file) == (message.content, message.markup, message.file):
            raise BadRequest(
                "message is not modified: specified new message content and reply markup are "
                "exactly the same as a current content and reply markup of the message"
            )
        self.flood.charge(self.bot, chat)
        message.content, message.markup, message.file = content, markup, file
        self.world.edited(message)
        return self.world.render(message, self.bot)

    def do_delete_message(self) -> bool:
        chat = self._chat()
        message = chat.find(self.params.number("message_id"))
        if message is None:
            raise BadRequest("message to delete not found")
        own = message.sender is self.bot or chat.kind == "private"
        too_old = time.time() - message.date >= _DELETE_SECONDS
        if too_old or not (own or chat.member(self.bot).can_delete):
            raise BadRequest("message can't be deleted")
        message.deleted = True
        return True

    # Taps and files

    def do_answer_callback_query(self) -> bool:
        tap = self.world.taps.get(self.params.text("callback_query_id"))
        late = tap and (tap.answered or time.time() - tap.date > _ANSWER_SECONDS)
        if tap is None or tap.bot is not self.bot or late:
            raise BadRequest("query is too old and response timeout expired or query ID is invalid")
        if len(self.params.text("text")) > 200:
            raise BadRequest("MESSAGE_TOO_LONG")
        tap.answered, tap.text = True, self.params.text("text")
        tap.alert, tap.url = self.params.flag("show_alert"), self.params.text("url") or None
        return True

    def do_get_file(self) -> Json:
        file_id = self.params.text("file_id")
        file = self.world.files.get((self.bot, file_id))
        if file is None:
            raise BadRequest("wrong file_id or the file is temporarily unavailable")
        path = f"{file.kind}/{file_id}"
        if self.world.local_files:
            # As on a real server, the path holds the token.
            local = self.world.local_files.absolute() / self.bot.token / path
            if self.world.local_files_shared:
                local.parent.mkdir(parents=True, exist_ok=True)
                local.write_bytes(file.data)
            path = str(local)
        elif len(file.data) > _MAX_DOWNLOAD:
            raise BadRequest("file is too big")
        return wire.file_identity(file, file_id) | {"file_path": path}

    # Chats and members

    def do_get_chat(self) -> Json:
        gifts = (
            "unlimited_gifts limited_gifts unique_gifts premium_subscription gifts_from_channels"
        )
        chat_id = self.params.number("chat_id")
        public = (group for group in self.world.groups if group.public and group.id == chat_id)
        chat = next(public, None) or self._chat()
        return (
            wire.chat(chat)
            | wire.present(has_protected_content=chat.protected)
            | {
                "accent_color_id": 0,
                "max_reaction_count": 11,
                "accepted_gift_types": dict.fromkeys(gifts.split(), False),
            }
        )

    def do_get_chat_member(self) -> Json:
        chat, user = self._chat(), self.world.users.get(self.params.number("user_id"))
        if user is None:
            raise BadRequest("PARTICIPANT_ID_INVALID")
        if chat.members_hidden and user is not self.bot and not chat.member(self.bot).admin:
            raise BadRequest("member list is inaccessible")

        return wire.member(user, chat.member(user))

    def _chat(self, chat_id: int | None = None) -> Chat:
        chat_id = chat_id or self.params.number("chat_id")
        if user := self.world.users.get(chat_id):
            if isinstance(user, Bot):
                raise Forbidden("bots can't send messages to bots")
            return self.world.private_chat(self.bot, user)
        group = next((g for g in self.world.groups if chat_id in (g.id, g.old_id)), None)
        if group and group.public and self.bot not in group.members:
            raise Forbidden(f"bot is not a member of the {group.kind} chat")
        if group is None or self.bot not in group.members:
            raise BadRequest("chat not found")
        if chat_id == group.old_id:
            reason = "group chat was upgraded to a supergroup chat"
            raise BadRequest(reason, migrate_to_chat_id=group.id)
        if not group.member(self.bot).present:
            raise Forbidden(f"bot was kicked from the {group.kind} chat")
        return group

    def _writable_chat(self) -> Chat:
        chat = self._chat()
        if chat.blocked:
            raise Forbidden("bot was blocked by the user")
        if chat.kind == "private" and not chat.started:
            raise Forbidden("bot can't initiate conversation with a user")
        if not chat.member(self.bot).can_send:
            raise BadRequest("not enough rights to send text messages to the chat")
        return chat
