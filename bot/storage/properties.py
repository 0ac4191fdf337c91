"""What the whole deployment agrees on: its keys, its model, its owner and its bots."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from bot.storage import invitations, macs, stories
from bot.storage.models import Key, PartRow, Property

KEY, MODEL, OWNER = "key", "model", "owner"


def get(session: Session, name: str) -> str | None:
    found = session.get(Property, name)
    return found.value if found else None


def put(session: Session, name: str, value: str) -> None:
    session.merge(Property(name=name, value=value))


def agree(session: Session, name: str, value: str) -> str:
    """The deployment's value, which is this one if it had none."""
    if (known := get(session, name)) is not None:
        return known
    session.add(Property(name=name, value=value))
    return value


def disguises(session: Session) -> dict[str, bool]:
    """Whether each bot that has run here last had the disguise on."""
    bots = session.scalars(select(Property.name).where(Property.name.startswith("bot "))).all()
    return {
        name.removeprefix("bot "): get(session, f"disguise of {name}") == "True" for name in bots
    }


def unvisited_bots(session: Session) -> dict[str | None, str]:
    """The names, by id, of those that nobody in the circle has written to."""
    ids = {name: get(session, f"bot {name}") for name in disguises(session)}
    return {ids[name]: name for name in ids if get(session, f"visited {ids[name]}") is None}


def owner(session: Session) -> int | None:
    value = get(session, OWNER)
    return int(value) if value and macs.check(session, OWNER, value) else None


def make_owner(session: Session, invitation: str, user_id: int) -> bool:
    """Using one invitation voids them all."""
    if invitations.redeem(session, invitation) != invitations.OPERATOR:
        return False
    invitations.withdraw(session, invitations.OPERATOR)
    put(session, OWNER, str(user_id))
    macs.put(session, OWNER, str(user_id))
    return True


def key_ids(session: Session) -> set[str]:
    return set(session.scalars(select(Key.id)))


def stories_by_key(session: Session) -> dict[str, int]:
    counts = select(PartRow.key_id, func.count(PartRow.series.distinct())).group_by(PartRow.key_id)
    return dict.fromkeys(key_ids(session), 0) | {row[0]: row[1] for row in session.execute(counts)}


def retire_key(session: Session, key_id: str) -> None:
    for series in session.scalars(select(PartRow.series).filter_by(key_id=key_id).distinct()).all():
        stories.end(session, series, "revoked")
    macs.renew(session, of_stories=True)
    session.execute(delete(Key).filter_by(id=key_id))
