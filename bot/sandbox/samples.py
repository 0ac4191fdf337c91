"""Sample JSON for the kinds of content and of update that the sandbox doesn't otherwise model."""

import time

from bot.sandbox import wire
from bot.sandbox.state import Chat, Json, Member, User

_CHANNEL = {"id": -1_001_999_999_998, "type": "channel", "title": "Another channel"}
_PLACE = {"latitude": 48.8584, "longitude": 2.2945}
_IMAGE = {"file_id": "sample", "file_unique_id": "sample", "width": 512, "height": 512}
_PRICE = {"currency": "XTR", "total_amount": 1}


def sample_content(kind: str, text: str) -> Json:
    """The fields of a message of one of `OTHER_KINDS`."""
    return _contents(text)[kind]


def sample_update(kind: str, person: User, chat: Chat, text: str = "text") -> Json:
    """The body of an update of one of `OTHER_UPDATES`, with `text` wherever it can hold some."""
    return _updates(person, chat, text)[kind]


def _poll(text: str) -> Json:
    options = [{"persistent_id": word, "text": word, "voter_count": 0} for word in ("yes", "no")]
    flags = "is_closed is_anonymous allows_multiple_answers allows_revoting members_only"
    poll = {"id": "1", "type": "regular", "question": text, "options": options}
    return poll | {"total_voter_count": 0} | dict.fromkeys(flags.split(), False)


def _contents(text: str) -> dict[str, Json]:
    tasks = [{"id": 1, "text": text}]
    draw = {"winners_selection_date": 2_000_000_000, "winner_count": 1, "prize_description": text}
    values: Json = {
        "location": _PLACE,
        "venue": {"location": _PLACE, "title": text, "address": "1 Main Street"},
        "contact": {"phone_number": "+15555550100", "first_name": text},
        "poll": _poll(text),
        "poll_option_added": {"option_persistent_id": "maybe", "option_text": text},
        "dice": {"emoji": "🎲", "value": 4},
        "story": {"chat": _CHANNEL, "id": 1},
        "checklist": {"title": "To do", "tasks": tasks},
        "checklist_tasks_added": {"tasks": tasks},
        "live_photo": _IMAGE | {"duration": 2},
        "paid_media": {"star_count": 1, "paid_media": [{"type": "preview"}]},
        "game": {"title": "A game", "description": text, "photo": [_IMAGE]},
        "invoice": {"title": "A bill", "description": text, "start_parameter": ""} | _PRICE,
        "giveaway": {"chats": [_CHANNEL]} | draw,
        "giveaway_winners": {"chat": _CHANNEL, "giveaway_message_id": 1, "winners": []} | draw,
        "web_app_data": {"data": text, "button_text": "Open"},
        "passport_data": {"data": [], "credentials": {"data": "", "hash": "", "secret": ""}},
        "hologram": {"text": text},  # Stands for whatever Telegram adds next.
    }
    companions: dict[str, Json] = {
        "venue": {"location": _PLACE},
        "live_photo": {"photo": [_IMAGE], "caption": text},
        "paid_media": {"caption": text},
    }
    return {kind: {kind: value} | companions.get(kind, {}) for kind, value in values.items()}


def _updates(person: User, chat: Chat, text: str) -> dict[str, Json]:
    now, user = int(time.time()), wire.user(person)
    event = {"chat": wire.chat(chat), "date": now}
    # These messages are in no chat of the sandbox, so their id must mean none that is.
    about = event | {"message_id": 2_000_000_000}
    post = about | {"chat": _CHANNEL, "sender_chat": _CHANNEL, "text": text}
    said = about | {"from": user, "text": text}
    business = {"business_connection_id": "1", "chat": {"id": person.id, "type": "private"}}
    query = {"id": "1", "from": user}
    boost = {"boost_id": "1", "source": {"source": "premium", "user": user}}
    heart = {"type": "emoji", "emoji": "❤"}
    address = dict.fromkeys(("state", "city", "street_line1", "street_line2", "post_code"), text)
    standing = wire.member(person, chat.member(person))
    return {
        "channel_post": post,
        "edited_channel_post": post | {"edit_date": now},
        "business_connection": {
            "id": "1",
            "date": now,
            "user": user,
            "user_chat_id": person.id,
            "is_enabled": True,
        },
        "business_message": said | business,
        "edited_business_message": said | business | {"edit_date": now},
        "deleted_business_messages": business | {"message_ids": [about["message_id"]]},
        "guest_message": said | {"guest_query_id": "1"},
        "message_reaction": about | {"user": user, "old_reaction": [], "new_reaction": [heart]},
        "message_reaction_count": about | {"reactions": [{"type": heart, "total_count": 1}]},
        "inline_query": query | {"query": text, "offset": ""},
        "chosen_inline_result": {"result_id": "1", "from": user, "query": text},
        "callback_query": query | {"chat_instance": "1", "inline_message_id": "1", "data": "x"},
        "shipping_query": query
        | {"invoice_payload": "x", "shipping_address": address | {"country_code": "FR"}},
        "pre_checkout_query": query | _PRICE | {"invoice_payload": "x"},
        "purchased_paid_media": {"from": user, "paid_media_payload": "x"},
        "poll": _poll(text),
        "poll_answer": {
            "poll_id": "1",
            "user": user,
            "option_ids": [0],
            "option_persistent_ids": ["yes"],
        },
        "chat_member": event
        | {
            "from": user,
            "old_chat_member": wire.member(person, Member("left")),
            "new_chat_member": standing,
        },
        "chat_join_request": event | {"from": user, "user_chat_id": person.id, "bio": text},
        "chat_boost": {
            "chat": event["chat"],
            "boost": boost | {"add_date": now, "expiration_date": now + 3600},
        },
        "removed_chat_boost": boost | {"chat": event["chat"], "remove_date": now},
        "managed_bot": {"user": user, "bot": {"id": 1, "is_bot": True, "first_name": "Managed"}},
        "telepathy": {"from": user, "text": text},  # Stands for whatever Telegram adds next.
    }


OTHER_KINDS = tuple(_contents(""))
TEXTLESS_KINDS = tuple(k for k in OTHER_KINDS if sample_content(k, "a") == sample_content(k, "b"))
OTHER_UPDATES = tuple(_updates(User(1, "", None), Chat(-1, "group", ""), ""))
