"""Telegram's state as the JSON that one bot is shown."""

from collections.abc import Callable

from bot.sandbox.rich import rich_message
from bot.sandbox.state import Attachment, Bot, Chat, Json, Member, Message, User
from bot.sandbox.text import MAX_QUOTE, Formatted, utf16_offsets

FileIds = Callable[[Bot, Attachment], str]

_ANONYMOUS_ADMIN = {
    "id": 1087968824,
    "is_bot": True,
    "first_name": "Group",
    "username": "GroupAnonymousBot",
}
_CHANNEL = {"id": 136817688, "is_bot": True, "first_name": "Channel", "username": "Channel_Bot"}
_ADMIN_RIGHTS = """be_edited manage_chat manage_video_chats restrict_members promote_members
    change_info invite_users post_stories edit_stories delete_stories"""
_MEMBER_RIGHTS = """change_info invite_users pin_messages send_messages send_polls
    send_other_messages add_web_page_previews manage_topics send_audios send_documents send_photos
    send_videos send_video_notes send_voice_notes edit_tag react_to_messages"""


def present(**fields: object) -> Json:
    """Telegram leaves out a field that it has nothing to say in."""
    return {name: value for name, value in fields.items() if value}


def user(account: User) -> Json:
    identity = {"id": account.id, "is_bot": isinstance(account, Bot), "first_name": account.name}
    return identity | present(username=account.username, language_code=account.language)


def chat(place: Chat) -> Json:
    if place.kind == "private":
        person = next(member for member in place.members if member.id == place.id)
        return present(
            id=place.id, type="private", first_name=person.name, username=person.username
        )
    fields = present(id=place.id, type=place.kind, title=place.title, is_forum=place.forum)
    return fields | present(username=place.public and f"group{-place.id}")


def chat_of(sent: Message) -> Json:
    if sent.stranded:
        return {"id": sent.chat.old_id, "type": "group", "title": sent.chat.title}
    return chat(sent.chat)


def member(account: User, standing: Member) -> Json:
    fields: Json = {"user": user(account), "status": standing.status}
    if standing.admin:
        fields["is_anonymous"] = False
    if standing.status == "administrator":
        fields |= {f"can_{right}": False for right in _ADMIN_RIGHTS.split()}
        fields |= {"can_manage_chat": True, "can_delete_messages": standing.can_delete}
    if standing.status == "restricted":
        fields |= {f"can_{right}": standing.can_send for right in _MEMBER_RIGHTS.split()}
        fields["is_member"] = standing.is_member
    if standing.status in ("restricted", "kicked"):
        fields["until_date"] = 0
    return fields


def message(sent: Message, reader: Bot, file_ids: FileIds, *, nested: bool = False) -> Json:
    fields = present(
        message_id=sent.id,
        date=int(sent.date),
        chat=chat_of(sent),
        media_group_id=sent.album,
        edit_date=sent.edit_date and int(sent.edit_date),
        has_protected_content=sent.guarded,
        forward_origin=sent.forwarded_from and _origin(sent.forwarded_from),
        reply_markup=sent.markup if sent.buttons else None,
    )
    fields |= _sender(sent) | _thread(sent) | (sent.service or {})
    if sent.quoted:
        fields |= _quote(sent.quoted, reader, file_ids)
    if sent.file:
        fields |= _attachment(sent.file, file_ids(reader, sent.file))
        fields |= present(caption=sent.text, caption_entities=_entities(sent.content))
    elif sent.other:
        fields |= sent.other
    elif sent.rich:
        fields["rich_message"] = rich_message(sent.text)
    else:
        fields |= present(text=sent.text, entities=_entities(sent.content))
    # An ordinary message in a topic looks like a reply to the topic's first message.
    replied = sent.reply_to or sent.topic
    if replied and replied is not sent and not nested and _shown(replied, reader):
        fields["reply_to_message"] = message(replied, reader, file_ids, nested=True)
    return fields


def _quote(quoted: Message, reader: Bot, file_ids: FileIds) -> Json:
    """The reply names its origin, but only the quote has its text, and only the start of that."""
    reply: Json = {"origin": _origin(quoted.forwarded_from or quoted)}
    if quoted.chat.kind == "supergroup" and not quoted.stranded:
        reply |= {"chat": chat(quoted.chat), "message_id": quoted.id}
    if quoted.file:
        reply[quoted.file.kind] = _file(quoted.file, file_ids(reader, quoted.file))
    quote = quoted.text and {"text": quoted.text[:MAX_QUOTE], "position": 0}
    return present(external_reply=reply, quote=quote)


def _shown(replied: Message, reader: Bot) -> bool:
    another_bots = isinstance(replied.sender, Bot) and replied.sender is not reader
    return not replied.deleted and not (another_bots and replied.chat.kind == "group")


def _sender(sent: Message) -> Json:
    if sent.sender_chat is None:
        return {"from": user(sent.sender)}
    placeholder = _ANONYMOUS_ADMIN if sent.sender_chat is sent.chat else _CHANNEL
    return {"from": placeholder, "sender_chat": chat(sent.sender_chat)}


def _thread(sent: Message) -> Json:
    if sent.topic:
        return {"message_thread_id": sent.topic.id, "is_topic_message": True}
    # A chain of replies in a supergroup has a thread id as well, but no message can be sent to it.
    if sent.reply_to and sent.chat.kind == "supergroup":
        return {"message_thread_id": sent.reply_to.id}
    return {}


def _origin(original: Message) -> Json:
    date = int(original.date)
    if original.sender_chat:
        return {"type": "chat", "date": date, "sender_chat": chat(original.sender_chat)}
    return {"type": "user", "date": date, "sender_user": user(original.sender)}


def _entities(content: Formatted) -> list[Json]:
    offsets = utf16_offsets(content.text) if content.entities else []
    return [
        {"type": e.type, "offset": offsets[e.start], "length": offsets[e.end] - offsets[e.start]}
        | present(url=e.url)
        for e in content.entities
    ]


def file_identity(file: Attachment, file_id: str) -> Json:
    return {"file_id": file_id, "file_unique_id": f"{id(file):x}", "file_size": len(file.data)}


def _attachment(file: Attachment, file_id: str) -> Json:
    fields: Json = {file.kind: _file(file, file_id)}
    if file.kind == "animation":
        named = present(file_name=file.name, mime_type=file.mime_type)
        fields["document"] = file_identity(file, file_id) | named
    return fields


def _file(file: Attachment, file_id: str) -> Json | list[Json]:
    fields = file_identity(file, file_id)
    size = {"width": 512, "height": 512}
    match file.kind:
        case "photo":
            return [fields | size]
        case "sticker":
            return fields | size | {"type": "regular", "is_animated": False, "is_video": False}
        case "document":
            return fields | present(file_name=file.name, mime_type=file.mime_type)
        case "video_note":
            return fields | {"length": 384, "duration": file.duration}
        case _:
            fields |= size if file.kind in ("animation", "video") else {}
            fields |= present(file_name=file.name)
            return fields | {"duration": file.duration, "mime_type": file.mime_type}
