"""A location or a contact as the text that is hidden.

It is revealed as that text too. Telegram can't put either under a spoiler, or into a message
that is there already.
"""

from telegram import Message

from bot.values import Label, Span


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


def map_link(location: str) -> Span:
    """Over a hidden location's first line."""
    point = location.partition("\n")[0]
    latitude, _, longitude = point.partition(",")
    url = f"https://www.openstreetmap.org/#map=18/{latitude}/{longitude}"  # A fragment isn't sent.
    return Span(style="text_link", start=0, end=len(point), url=url)
