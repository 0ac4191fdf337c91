"""The tables. Times are seconds since the epoch, and Telegram's ids need 64 bits."""

from sqlalchemy import BigInteger, Double, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {int: BigInteger, float: Double, str: Text}  # noqa: RUF012


class StoryRecord(Base):
    """One hidden secret, however many stories it took. It outlives its parts, for /stories."""

    __tablename__ = "stories"

    series: Mapped[bytes] = mapped_column(primary_key=True)
    author_id: Mapped[int | None] = mapped_column(index=True)
    created_at: Mapped[float]
    shared_at: Mapped[float | None]
    """When it was sent to the circle, or first posted, or else written. None before 0007."""
    for_circle: Mapped[bool | None]
    """It was written under the disguise, so being in a group never admits anyone to it."""
    lifetime: Mapped[int] = mapped_column(default=0)
    expires_at: Mapped[float | None] = mapped_column(index=True)
    read_once: Mapped[bool] = mapped_column(default=False)
    protected: Mapped[bool | None]
    named: Mapped[bool] = mapped_column(default=False)
    """Only its readers may read it, even if none is left."""
    attributed: Mapped[bool | None]
    """Its readers are told who wrote it."""
    label: Mapped[bytes | None]
    """Sealed under its first salt and its secret."""
    locked: Mapped[bool] = mapped_column(default=False)
    """Its salts are sealed under a passphrase."""
    claimed_by: Mapped[int | None]
    claimed_for: Mapped[str | None]
    """The request that is delivering a read-once secret."""
    ended: Mapped[str | None]


def _of_story() -> Mapped[bytes]:
    return mapped_column(ForeignKey("stories.series", ondelete="CASCADE"), primary_key=True)


class PartRow(Base):
    """A `stega_core.Row`."""

    __tablename__ = "parts"

    series: Mapped[bytes] = _of_story()
    part: Mapped[int] = mapped_column(primary_key=True)
    parts: Mapped[int]
    version: Mapped[int]
    prompt: Mapped[str]
    lead: Mapped[int]
    bit_length: Mapped[int]
    salt: Mapped[bytes]
    profile: Mapped[str]
    fingerprint: Mapped[str]
    key_id: Mapped[str]
    digest: Mapped[bytes] = mapped_column(index=True)
    spare_digest: Mapped[bytes] = mapped_column(index=True)


class Posting(Base):
    __tablename__ = "postings"

    series: Mapped[bytes] = _of_story()
    chat_id: Mapped[int] = mapped_column(primary_key=True, index=True)


class PostedPart(Base):
    """Where a story can be fetched from."""

    __tablename__ = "posted_parts"

    series: Mapped[bytes] = _of_story()
    chat_id: Mapped[int] = mapped_column(primary_key=True, index=True)
    part: Mapped[int] = mapped_column(primary_key=True)
    topic_id: Mapped[int | None]
    bot_id: Mapped[int]
    message_id: Mapped[int | None]
    at: Mapped[float] = mapped_column(index=True)


class Exclusion(Base):
    """Someone whom the author left out."""

    __tablename__ = "exclusions"

    series: Mapped[bytes] = _of_story()
    user_id: Mapped[int] = mapped_column(primary_key=True)


class Reader(Base):
    """Someone whom the author named."""

    __tablename__ = "readers"

    series: Mapped[bytes] = _of_story()
    user_id: Mapped[int] = mapped_column(primary_key=True, index=True)


class ReadReceipt(Base):
    __tablename__ = "readings"

    series: Mapped[bytes] = _of_story()
    user_id: Mapped[int] = mapped_column(primary_key=True, index=True)


class PersonRow(Base):
    __tablename__ = "people"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str | None]
    admitted: Mapped[bool | None]
    """The owner's word. False keeps out even a member of an admitted group."""
    admitted_at: Mapped[float | None]
    preferences: Mapped[str | None]
    may_invite: Mapped[bool | None]
    invited_by: Mapped[int | None]
    app_locale: Mapped[str | None]
    """Their Telegram app's language, for messages that answer none of theirs."""
    notified_by: Mapped[int | None]
    """The bot that tells them of new stories."""
    seen_at: Mapped[float | None]
    """When they last wrote to a disguised bot in private."""


class GroupRow(Base):
    __tablename__ = "groups"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    title: Mapped[str | None]
    admitted: Mapped[bool] = mapped_column(default=False)
    moved_to: Mapped[int | None]
    """Its id as a supergroup."""


class Absence(Base):
    """When someone was not in a group, as far as a bot saw.

    With no group (0), when they were neither the owner nor in the settings. With their own private
    chat, when the owner kept them out. With no user, when the group was not admitted. With neither,
    when the disguise was on, for stories from before revision 0007.
    """

    __tablename__ = "absences"

    chat_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(primary_key=True)
    periods: Mapped[str]
    """Pairs of times, as JSON."""


class Topic(Base):
    """The Bot API can't list a group's topics, so those that were seen are kept."""

    __tablename__ = "topics"

    chat_id: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    seen_at: Mapped[float]


class Schedule(Base):
    """The times of day at which a group gets a story."""

    __tablename__ = "schedules"

    chat_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    topic_id: Mapped[int | None]
    times: Mapped[str]
    zone: Mapped[str]
    since: Mapped[float]


class Key(Base):
    """The public id of a master key that has written here."""

    __tablename__ = "master_keys"

    id: Mapped[str] = mapped_column(primary_key=True)


class Property(Base):
    """Something that the whole deployment agrees on."""

    __tablename__ = "facts"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Mac(Base):
    """A message authentication code. It shows that a holder of the master key wrote what the
    other tables say of its subject."""

    __tablename__ = "signatures"

    subject: Mapped[str] = mapped_column(primary_key=True)
    series: Mapped[bytes | None] = mapped_column(
        ForeignKey("stories.series", ondelete="CASCADE"), index=True
    )
    sealed: Mapped[bytes]


class RequestRow(Base):
    """What a bot owes a user. It is deleted once that is delivered."""

    __tablename__ = "requests"

    id: Mapped[str] = mapped_column(primary_key=True)
    bot_id: Mapped[int]
    user_id: Mapped[int] = mapped_column(index=True)
    kind: Mapped[str]
    series: Mapped[bytes | None]
    created_at: Mapped[float]
    work: Mapped[bytes]
    """Sealed, as is the outcome."""
    outcome: Mapped[bytes | None]
    status_message: Mapped[int | None]
    sent: Mapped[str] = mapped_column(default="")
    """The ids of the messages delivered so far."""
    sending: Mapped[bool] = mapped_column(default=False)
    """A message is on its way. After a crash, nobody knows whether it arrived."""
    holder: Mapped[str]
    held_until: Mapped[float | None]
    """When another process may take it over. None while its user can't be written to."""


class StoredUpdate(Base):
    """What Telegram sent, from before it is told to forget it until it has been handled."""

    __tablename__ = "updates"

    id: Mapped[str] = mapped_column(primary_key=True)
    bot_id: Mapped[int]
    created_at: Mapped[float]
    starts: Mapped[int] = mapped_column(default=0)
    sealed: Mapped[bytes]


class JobRow(Base):
    """A request's model work, until it has an outcome."""

    __tablename__ = "jobs"

    request_id: Mapped[str] = mapped_column(
        ForeignKey("requests.id", ondelete="CASCADE"), primary_key=True
    )
    worker: Mapped[str | None]
    held_until: Mapped[float] = mapped_column(default=0)
    lane: Mapped[str | None] = mapped_column(index=True, unique=True)
    """Its user and kind, once it has begun. So each user has one job of a kind running."""
    progress: Mapped[float | None]
    starts: Mapped[int] = mapped_column(default=0)


class Waiting(Base):
    """A secret that waits for a story to ride in."""

    __tablename__ = "waiting"

    series: Mapped[bytes] = mapped_column(primary_key=True)
    bot_id: Mapped[int]
    author_id: Mapped[int] = mapped_column(index=True)
    created_at: Mapped[float]
    expires_at: Mapped[float]
    request_id: Mapped[str | None] = mapped_column(ForeignKey("requests.id", ondelete="SET NULL"))
    """The one that is writing or posting its next part."""
    sealed: Mapped[bytes]


class ConversationEntry(Base):
    """A sealed piece of a conversation."""

    __tablename__ = "notes"

    user_id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    series: Mapped[bytes | None] = mapped_column(index=True)
    """It is erased when this story ends."""
    sealed: Mapped[bytes]
    expires_at: Mapped[float] = mapped_column(index=True)


class Lapsing(Base):
    """A named row that is erased at a set time."""

    __abstract__ = True

    name: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float] = mapped_column(index=True)


class Event(Lapsing):
    """Something that has been seen or done, and so is not to be done again."""

    __tablename__ = "events"


class Claim(Lapsing):
    """A piece of work that several might take, and only one may."""

    __tablename__ = "claims"

    holder: Mapped[str]


class Usage(Lapsing):
    """One use of something that is counted, such as a guess at a passphrase."""

    __tablename__ = "usages"

    counter: Mapped[str] = mapped_column(index=True)


class Invitation(Lapsing):
    """A one-time link. Its name is a keyed hash of the code, so none can be read or planted."""

    __tablename__ = "invitations"

    host: Mapped[str]
    """A keyed hash of the inviter's id, or "operator" for a link that makes an owner."""


class Deletion(Base):
    """A message that a bot must delete."""

    __tablename__ = "deletions"

    bot_id: Mapped[int] = mapped_column(primary_key=True)
    chat_id: Mapped[int] = mapped_column(primary_key=True)
    message_id: Mapped[int] = mapped_column(primary_key=True)
    due_at: Mapped[float] = mapped_column(index=True)


class ChatMessage(Base):
    """The id of a message in a private chat, for as long as a bot could delete it."""

    __tablename__ = "chat_messages"

    chat_id: Mapped[int] = mapped_column(primary_key=True)
    bot_id: Mapped[int] = mapped_column(primary_key=True)
    message_id: Mapped[int] = mapped_column(primary_key=True)
    expires_at: Mapped[float] = mapped_column(index=True)
