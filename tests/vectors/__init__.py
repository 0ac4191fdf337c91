"""Frozen stories that every release must read as the first one did.

`python -m tests.vectors [BACKEND]` checks them with nothing but stega_core's own needs.
"""

import json
from pathlib import Path

from stega_core import (
    AddressBook,
    Card,
    Identity,
    MasterKey,
    Row,
    StegaError,
    open_from_contacts,
    reveal,
    reveal_with_passphrase,
)

FOLDER = Path(__file__).parent


def load():
    files = sorted(FOLDER.glob("v*.json"))
    return {name: v for file in files for name, v in json.loads(file.read_bytes()).items()}


def dump_row(row):
    return json.loads(row.to_json())


def load_row(fields):
    return Row.from_json(json.dumps(fields))


def _letter(model, vector):
    contacts = {name: Card.parse(line) for name, line in vector["contacts"].items()}
    book = AddressBook(Identity(bytes.fromhex(vector["identity"])), contacts)
    letter = open_from_contacts(model, book, vector["text"])
    named = vector.get("to" if letter.own else "from") == letter.contact
    named &= vector.get("name") == letter.name
    return letter.secret.hex() if named else "the wrong writer"


def outcome(model, vector):
    """The secret in hexadecimal, or the error's name."""
    try:
        if "passphrase" in vector:
            return reveal_with_passphrase(model, vector["passphrase"], vector["text"]).hex()
        if "identity" in vector:
            return _letter(model, vector)
        rows = map(load_row, vector["rows"])
        return reveal(model, [MasterKey.parse(vector["key"])], vector["text"], rows).secret.hex()
    except StegaError as error:
        return type(error).__name__
