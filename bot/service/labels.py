"""A secret's kind, name, caption and formatting. They are beside its row, so they cost no words.

The key comes from the first salt, so a label ends with its story, and a passphrase locks it. It
comes from the secret too, so it takes the story to read a label, unless the secret can be guessed:
with the master key, a guess can be tested against the row's tag. It is stretched as a passphrase
is, so that the label itself gives no quicker test.
"""

from itertools import pairwise

from bot.settings.keyring import Keyring
from bot.values import Label, Quote, StoredStory
from stega_core import Row
from stega_core.errors import WrongKey
from stega_core.keys.passphrase import stretch
from stega_core.story import envelope

_QUOTED_CHARS = 60


def _key(keyring: Keyring, first: Row, secret: bytes | None) -> bytes:
    if (master := keyring.get(first.key_id)) is None:
        raise WrongKey
    salt = first.salt if secret is None else first.salt + stretch(secret, first.series)
    return master.derive("label", salt=salt, size=envelope.KEY_BYTES)


def seal(keyring: Keyring, first: Row, secret: bytes, label: Label | None) -> bytes | None:
    if label is None:
        return None
    return envelope.seal(_key(keyring, first, secret), label.dump(), first.series)


def unseal(keyring: Keyring, first: Row, secret: bytes, sealed: bytes | None) -> Label | None:
    """In a database from before revision 0007, a label's key doesn't depend on the secret."""
    if sealed is None:
        return None
    for known in (secret, None):
        if plain := envelope.unseal(_key(keyring, first, known), [sealed], first.series):
            return Label.model_validate_json(plain)
    return None


def messages(secret: bytes, label: Label | None) -> list[bytes]:
    """Several may have shared the story."""
    cuts = label.cuts if label else ()
    return [secret[start + 1 : end] for start, end in pairwise([-1, *cuts, len(secret)])]


def _quote_key(keyring: Keyring, story: StoredStory) -> bytes | None:
    if not story.rows or (master := keyring.get(story.rows[0].key_id)) is None:
        return None
    return master.derive("quote", salt=story.rows[0].salt, size=envelope.KEY_BYTES)


def quote(keyring: Keyring, story: StoredStory, message: bytes, label: Label | None) -> Quote:
    """Only plain words are quoted, and none that their author has guarded."""
    is_guarded = story.locked or story.terms.read_once or story.terms.is_protected
    if (
        (key := _quote_key(keyring, story)) is None
        or is_guarded
        or (label and label.kind != "text")
    ):
        return Quote(series=story.series)
    words = " ".join(message.decode(errors="replace").split()) or "…"
    words = words if len(words) <= _QUOTED_CHARS else f"{words[:_QUOTED_CHARS]}…"
    return Quote(series=story.series, sealed=envelope.seal(key, words.encode(), story.series))


def quoted(keyring: Keyring, story: StoredStory, sealed: bytes | None) -> str:
    """Nothing, once that story has ended."""
    if sealed is None or (key := _quote_key(keyring, story)) is None:
        return ""
    return (envelope.unseal(key, [sealed], story.series) or b"").decode()
