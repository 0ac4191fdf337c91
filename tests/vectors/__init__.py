"""Frozen stories that every release must read as the first one did.

`python -m tests.vectors [BACKEND]` checks them with nothing but stega_core's own needs.
"""

import json
from pathlib import Path

from stega_core import MasterKey, Row, StegaError, reveal, reveal_with_passphrase

FOLDER = Path(__file__).parent


def load():
    files = sorted(FOLDER.glob("*.json"))
    return {name: v for file in files for name, v in json.loads(file.read_bytes()).items()}


def dump_row(row):
    return json.loads(row.to_json())


def load_row(fields):
    return Row.from_json(json.dumps(fields))


def outcome(model, vector):
    """The secret in hexadecimal, or the error's name."""
    try:
        if "passphrase" in vector:
            return reveal_with_passphrase(model, vector["passphrase"], vector["text"]).hex()
        rows = map(load_row, vector["rows"])
        return reveal(model, [MasterKey.parse(vector["key"])], vector["text"], rows).secret.hex()
    except StegaError as error:
        return type(error).__name__
