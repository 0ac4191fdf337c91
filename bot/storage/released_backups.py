"""Checks a backup that has no seal, as the first two releases wrote them, as far as that can go.

A changed byte in a story's prompt or salt, or in a name, leaves no trace. What is written here of
those releases' tables is frozen with them.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from bot.errors import DamagedBackup, ForeignSeal
from bot.settings.keyring import Keyring, key_id_of
from bot.storage import schema, sqlite
from stega_core import PROFILES

_REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006")
_TYPES = {"BIGINT": int, "BOOLEAN": int, "DOUBLE": float, "BLOB": bytes}
_FACTS = {
    "key": "[0-9a-f]{16}",
    "model": "[0-9a-f]{64}",
    r"owner|bot \w+": r"\d+",
    r"disguise of bot \w+": "True|False",
}
_ODD_PARTS = """
    SELECT 1 FROM parts WHERE version NOT IN (1, 2) OR part NOT BETWEEN 1 AND parts
    OR lead < 0 OR bit_length < 1 OR key_id NOT IN (SELECT id FROM master_keys)
    OR length(fingerprint) != 64 OR fingerprint GLOB '*[^0-9a-f]*'
"""


def check(path: Path, keyring: Keyring) -> None:
    with (
        suppress(sqlite3.Error, ValueError, MemoryError),  # Their messages may quote the data.
        closing(sqlite3.connect(path)) as file,
    ):
        if _is_sound(file, path.stat().st_size, keyring):
            return
    raise DamagedBackup("is damaged, or is not a backup.")


def _rows(file: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    return file.execute(query, values).fetchall()


def _is_sound(file: sqlite3.Connection, size: int, keyring: Keyring) -> bool:
    [(length,)] = _rows(
        file, "SELECT page_size * page_count FROM pragma_page_size, pragma_page_count"
    )
    [(revision,)] = _rows(file, "SELECT version_num FROM alembic_version")
    if length != size or revision not in _REVISIONS:
        return False
    with sqlite.opened(None) as empty:
        schema.migrate(empty, revision)
        layout = _layout(sqlite.driver_of(empty))
    return (
        _layout(file) == layout
        and _rows(file, "PRAGMA integrity_check") == [("ok",)]
        and not _rows(file, "PRAGMA foreign_key_check")
        and all(_has_its_types(file, name) for kind, name, *_ in layout if kind == "table")
        and _values_are_possible(file)
        and (revision != "0006" or _signatures_hold(file, keyring))
    )


def _layout(file: sqlite3.Connection) -> list[Any]:
    """Not the statements themselves, which another version of SQLAlchemy may word otherwise."""
    found = _rows(file, "SELECT type, name FROM sqlite_master WHERE sql NOT NULL ORDER BY name")
    return [(*one, _rows(file, "SELECT * FROM pragma_table_info(?)", one[1])) for one in found]


def _has_its_types(file: sqlite3.Connection, table: str) -> bool:
    kinds = [kind for (kind,) in _rows(file, "SELECT type FROM pragma_table_info(?)", table)]
    return all(
        value is None
        or (type(value) is _TYPES.get(kind, str) and (kind != "BOOLEAN" or value in (0, 1)))
        for row in file.execute(f'SELECT * FROM "{table}"')
        for kind, value in zip(kinds, row, strict=True)
    )


def _values_are_possible(file: sqlite3.Connection) -> bool:
    return (
        not _rows(file, _ODD_PARTS)
        and all(name in PROFILES for (name,) in _rows(file, "SELECT DISTINCT profile FROM parts"))
        and not any("\0" in prompt for (prompt,) in file.execute("SELECT prompt FROM parts"))
        and all(
            re.fullmatch(form, value)
            for name, value in _rows(file, "SELECT name, value FROM facts")
            for names, form in _FACTS.items()
            if re.fullmatch(names, name)
        )
    )


def _signatures_hold(file: sqlite3.Connection, keyring: Keyring) -> bool:
    """One under a key that is not here can only be seen to exist."""
    signed = dict(_rows(file, "SELECT subject, sealed FROM signatures"))
    for subject, claim in _claims(file):
        if (sealed := signed.pop(subject, None)) is None:
            return False
        named, digest = (
            keyring.get(key_id_of(sealed)),
            Hash.hash(SHA256(), json.dumps(claim).encode()),
        )
        opening = None
        for key in keyring.keys:  # Each is tried, since the key's id may be what is damaged.
            with suppress(ForeignSeal):
                own = bytes.fromhex(key.id)
                if keyring.unseal(own + sealed[len(own) :], f"signature of {subject}") == digest:
                    opening = key
        if opening != named:
            return False
    return not signed


def _claims(file: sqlite3.Connection) -> Iterator[tuple[str, object]]:
    for (owner,) in _rows(file, "SELECT value FROM facts WHERE name = 'owner'"):
        yield "owner", owner
    people = _rows(file, "SELECT id, admitted, may_invite, preferences FROM people")
    for number, admitted, may_invite, preferences in people:
        said = {
            "admission": _flag(admitted),
            "inviter": _flag(may_invite),
            "preferences": preferences,
        }
        yield from ((f"{what} {number}", said[what]) for what in said if said[what] is not None)
    for number, admitted, moved_to in _rows(file, 'SELECT id, admitted, moved_to FROM "groups"'):
        yield f"group {number}", [bool(admitted), moved_to]
    readers, excluded = _ids(file, "user_id", "readers"), _ids(file, "user_id", "exclusions")
    groups, stories = _ids(file, "chat_id", "postings"), sqlite3.Cursor(file)
    stories.row_factory = sqlite3.Row
    for story in stories.execute("SELECT * FROM stories WHERE ended IS NULL"):
        series, label = story["series"], story["label"]
        claim = [story[name] for name in ("author_id", "lifetime", "expires_at")]
        claim += [_flag(story[name]) for name in ("read_once", "protected", "named", "locked")]
        claim += [story["claimed_by"], story["claimed_for"], readers[series], groups[series]]
        later = [_flag(story["attributed"]), excluded[series], label and label.hex()]
        yield f"story {series.hex()}", claim + later if any(later) else claim


def _flag(stored: int | None) -> bool | None:
    return None if stored is None else bool(stored)


def _ids(file: sqlite3.Connection, column: str, table: str) -> dict[bytes, list[int]]:
    found = defaultdict(list)
    for series, number in file.execute(f"SELECT series, {column} FROM {table} ORDER BY {column}"):
        found[series].append(number)
    return found
