"""A location or a contact as the text that is hidden, and as the message that it was."""

from collections.abc import Awaitable, Callable
from functools import partial

from telegram import Bot, Message

from bot.values import Label


def _lines(*fields: str | None) -> str:
    return "\n".join(" ".join((field or "").splitlines()) for field in fields)


def as_secret(message: Message) -> tuple[bytes, Label] | None:
    """Plain lines, so that it reads well at the command line too."""
    if contact := message.contact:
        names = _lines(contact.phone_number, contact.first_name, contact.last_name)
        text = f"{names}\n{contact.vcard}" if contact.vcard else names.rstrip("\n")
        return text.encode(), Label(kind="contact")
    if point := message.location:
        venue = [message.venue.title, message.venue.address] if message.venue else []
        text = _lines(f"{point.latitude},{point.longitude}", *venue)
        return text.encode(), Label(kind="location")
    return None


def sender(
    bot: Bot, chat_id: int, secret: bytes, label: Label
) -> Callable[..., Awaitable[Message]]:
    if label.kind == "contact":
        phone, first, last, vcard = [*secret.decode().split("\n", 3), "", "", ""][:4]
        return partial(bot.send_contact, chat_id, phone, first, last or None, vcard=vcard or None)
    point, *venue = secret.decode().split("\n")
    latitude, longitude = map(float, point.split(","))
    if venue:
        return partial(bot.send_venue, chat_id, latitude, longitude, venue[0], venue[1])
    return partial(bot.send_location, chat_id, latitude, longitude)
