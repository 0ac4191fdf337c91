"""Stories to a contact. They are laid out as passphrase stories are, under the pair's key.

No public key rides in a story, where it would cost 80 words and wouldn't look random. The price
is that there is no forward secrecy.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from random import Random, SystemRandom
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256, SHA512
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stega_core import errors, rowless
from stega_core.contacts.book import AddressBook
from stega_core.contacts.cards import Card, Identity
from stega_core.model import Model
from stega_core.model.engine import Job, aside
from stega_core.parts import Meter, Progress
from stega_core.request import request_for
from stega_core.scanning import Contents, Models, only, open_all
from stega_core.story.format import Format
from stega_core.versions import FORMAT_2


@dataclass(frozen=True)
class Letter:
    secret: bytes = field(repr=False)
    contact: str = field(repr=False)
    """The name of its writer, or of its reader if it is one's `own`."""
    own: bool
    mended: bool


class _Pairs:
    """Key 2n is for stories to contact n, and the next is for stories from them.

    A salt's last byte is its key's, which the envelope doesn't use. So a reader passes over nearly
    every wrong key after one HMAC, and doesn't try it at each length.
    """

    def __init__(self, identity: Identity, cards: Iterable[Card]) -> None:
        self._identity, self._cards = identity, list(cards)
        self._keys: dict[bytes, dict[int, bytes]] = {}

    @cached_property
    def _pairs(self) -> list[bytes]:
        pairs, own = [], self._identity.key
        for card in self._cards:
            if card.key == own:
                raise errors.InvalidCard(cause="own")
            shared = self._identity.shared_with(card)
            for writer, reader in ((own, card.key), (card.key, own)):
                info = b"stega-bot 2 contact" + writer + reader
                pairs.append(HKDF(SHA256(), 32, None, info).derive(shared))
        return pairs

    def fresh(self, form: Format, noise: bytes, opening: bytes) -> Job[tuple[bytes, bytes]]:
        yield from ()
        key = _story_key(self._pairs[0], noise[:-1], opening)
        return noise[:-1] + key[-1:], key

    def keys(self, form: Format, salt: bytes, opening: bytes) -> Job[Mapping[int, bytes]]:
        if salt + opening not in self._keys:
            self._keys[salt + opening] = yield from aside(partial(self._fitting, salt, opening))
        return self._keys[salt + opening]

    def _fitting(self, salt: bytes, opening: bytes) -> dict[int, bytes]:
        keys = (_story_key(pair, salt[:-1], opening) for pair in self._pairs)
        return {index: key for index, key in enumerate(keys) if key[-1] == salt[-1]}


def _story_key(pair: bytes, noise: bytes, opening: bytes) -> bytes:
    mac = HMAC(pair, SHA512())
    mac.update(noise + opening)
    return mac.finalize()


def hide_for_contact(
    model: Model,
    identity: Identity,
    card: Card,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    style: str = "story",
    begin: str | None = None,
    language: str = "en",
    progress: Progress | None = None,
) -> list[str]:
    """One story, or several if the secret is long. Its reader needs `model`: see `card.model`."""
    options: dict[str, Any] = {
        "prompt": prompt,
        "profile": profile,
        "style": style,
        "begin": begin,
        "language": language,
    }
    return hide_with(SystemRandom(), model, identity, card, secret, progress=progress, **options)


def hide_with(
    rng: Random,
    model: Model,
    identity: Identity,
    card: Card,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    style: str = "story",
    begin: str | None = None,
    language: str = "en",
    progress: Progress | None = None,
) -> list[str]:
    """For experiments that must repeat. A seeded `rng` repeats its keys, which is unsafe."""
    request = request_for(secret, prompt, profile, style, begin, FORMAT_2.version, language)
    rowless.check_profile(profile)
    if card.key == identity.key:
        raise errors.InvalidCard(cause="own")
    return rowless.hide(rng, model, _Pairs(identity, [card]), request, Meter(progress))


def open_all_from_contacts(
    model: Models, book: AddressBook, text: str, *, progress: Progress | None = None
) -> list[Letter | errors.RevealError]:
    """Every secret in `text` to or from a contact, in order. An error stands for one not whole."""
    if not book.contacts:
        raise errors.NotFromContact(cause="none")
    source, names = _Pairs(book.identity, book.contacts.values()), list(book.contacts)

    def letter(opened: Contents) -> Letter:
        contact, incoming = divmod(opened.key, 2)
        return Letter(opened.secret, names[contact], not incoming, opened.mended)

    def refusal(cause: str) -> errors.RevealError:
        return errors.NotFromContact(cause=cause)

    return [
        letter(one) if isinstance(one, Contents) else one
        for one in open_all(model, source, text, [FORMAT_2], Meter(progress), refusal)
    ]


def open_from_contacts(
    model: Models, book: AddressBook, text: str, *, progress: Progress | None = None
) -> Letter:
    """The one secret in `text`, and who wrote it."""
    return only(open_all_from_contacts(model, book, text, progress=progress))
