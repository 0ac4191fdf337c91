"""A master key: each story has a row, and the reader needs both."""

import base64
import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stega_core.errors import InvalidKey
from stega_core.formats import CURRENT
from stega_core.keys import Recipient, StoryStart
from stega_core.story import envelope
from stega_core.story.format import Format
from stega_core.story.options import Options
from stega_core.story.row import Row

KEY_BYTES = 32
_DIGEST_BYTES = 16
_SALT_BYTES = 24
"""In format 3 the tag follows these in the row's `salt`, so that it takes none of the words."""


@dataclass(frozen=True, repr=False)
class MasterKey:
    """The secret that the instances of one deployment share. It is only ever derived from."""

    material: bytes

    def __post_init__(self) -> None:
        if len(self.material) != KEY_BYTES:
            raise InvalidKey

    def __repr__(self) -> str:
        return f"MasterKey(id={self.id})"

    @classmethod
    def generate(cls) -> "MasterKey":
        return cls(secrets.token_bytes(KEY_BYTES))

    @classmethod
    def parse(cls, text: str) -> "MasterKey":
        """Reads what `encode` wrote: URL-safe Base64."""
        if not (match := re.fullmatch(r"([\w-]{43})=?", text.strip(), re.ASCII)):
            raise InvalidKey
        return cls(base64.urlsafe_b64decode(match[1] + "="))

    def encode(self) -> str:
        return base64.urlsafe_b64encode(self.material).decode()

    @cached_property
    def id(self) -> str:
        """A public name for the key."""
        return self.derive("key id", size=8).hex()

    def derive(self, purpose: str, *, salt: bytes | None = None, size: int = KEY_BYTES) -> bytes:
        """An independent key for each purpose and salt."""
        return HKDF(SHA256(), size, salt, f"stega-bot 1 {purpose}".encode()).derive(self.material)

    def story_key(self, salt: bytes) -> bytes:
        return self.derive("story", salt=salt, size=envelope.KEY_BYTES)

    def unseal(self, row: Row, form: Format, candidates: Iterable[bytes]) -> bytes | None:
        """The piece of a secret in whichever of a story's possible messages fits its row."""
        cut = _SALT_BYTES if form.version >= 3 else len(row.salt)
        sealed = (row.salt[cut:] + message for message in candidates)
        return form.envelope.unseal(self.story_key(row.salt[:cut]), sealed, row.context())

    def phrase_digest(self, form: Format) -> Callable[[bytes], bytes]:
        keyed = HMAC(self.derive(form.phrases.purpose), SHA256())

        def digest(phrase: bytes) -> bytes:
            mac = keyed.copy()
            mac.update(phrase)
            return mac.finalize()[:_DIGEST_BYTES]

        return digest


class RowRecipient(Recipient):
    """For one secret. Once it is hidden, `rows` has each story's row under its part's number."""

    has_rows = True

    def __init__(self, key: MasterKey) -> None:
        self._key = key
        self.rows: dict[int, Row] = {}

    def story_key(self, salt: bytes) -> bytes:
        return self._key.story_key(salt)

    def check(self, options: Options) -> None:
        """A row names its profile, so any will do."""

    def seal(self, start: StoryStart, noise: bytes) -> bytes:
        form, part, salt = CURRENT, start.part, noise[:_SALT_BYTES]
        row = Row(
            version=form.version,
            prompt=start.context.prompt,
            lead=start.lead,
            bit_length=8 * len(part.piece),
            salt=salt,
            profile=start.profile.name,
            fingerprint=start.context.model.fingerprint,
            key_id=self._key.id,
            digest=b"",
            spare_digest=b"",
            series=part.series,
            part=part.number,
            parts=part.count,
        )
        sealed = form.envelope.seal(self.story_key(salt), part.piece, row.context())
        self.rows[part.number] = replace(row, salt=salt + sealed[: form.envelope.tag_bytes])
        return sealed[form.envelope.tag_bytes :]

    def accepts(self, start: StoryStart, line: str) -> bool:
        """The story must be long enough for the two phrases that find its row."""
        form, number = CURRENT, start.part.number
        if phrases := form.phrases.pair(line, len(start.opening)):
            first, spare = map(self._key.phrase_digest(form), phrases)
            self.rows[number] = replace(self.rows[number], digest=first, spare_digest=spare)
        return bool(phrases)


class RowHolder:
    """A reader with master keys, and rows that may be of the stories in a text."""

    def __init__(self, keys: Sequence[MasterKey], rows: Iterable[Row]) -> None:
        self.keys, self.rows = {key.id: key for key in keys}, list(rows)
