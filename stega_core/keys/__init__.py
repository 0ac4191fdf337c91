"""What a kind of key must do. Each kind is one file: a `Recipient`, and its `KeyHolder`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from stega_core.errors import RevealError, UnknownProfile
from stega_core.formats.v3.envelope import NOISE_BYTES, SHORT_SIV, with_check
from stega_core.story.context import Context
from stega_core.story.options import Options
from stega_core.story.parts import Part, label
from stega_core.story.profiles import NAMED, Profile
from stega_core.story.voices import Voice


@dataclass(frozen=True, repr=False)
class StoryStart:
    """All that is settled about a story before its payload is written."""

    context: Context
    profile: Profile
    opening: str
    lead: int
    """The opening's tokens."""
    part: Part


class Recipient(ABC):
    """Whom a story is for. Most kinds need to give only `story_key`."""

    has_rows = False
    """Whether the reader is told each story's prompt, profile and size."""
    salt_bytes = 0
    """The random bytes that start the message, in the clear."""
    sender: str | None = None
    """A name to pack with the secret."""
    voice: Voice | None = None
    """In the place of the style's and the language's."""

    @abstractmethod
    def story_key(self, salt: bytes) -> bytes:
        """64 bytes. With no salt it is the same for every story."""

    def check(self, options: Options) -> None:
        """Refuses, before any model work, what its reader couldn't read."""
        if options.profile not in NAMED:
            raise UnknownProfile(f"With a passphrase or a contact, use one of {', '.join(NAMED)}.")

    def seal(self, start: StoryStart, noise: bytes) -> bytes:
        """The message that the story's words carry, given 32 random bytes."""
        salt, part = noise[: self.salt_bytes], start.part
        key, plain = self.story_key(salt), (b"" if salt else noise[:NOISE_BYTES]) + bytes(part)
        data = label(start.context, part.count == 1, start.opening.encode())
        return salt + with_check(key, SHORT_SIV.seal(key, plain, data))

    def accepts(self, start: StoryStart, line: str) -> bool:
        """Sees each finished story. One that it refuses is written again."""
        return True


class KeyHolder(ABC):
    """Someone who reads, with any number of keys. It is what age calls an identity."""

    salt_sizes: Mapping[int, int] = MappingProxyType({3: 0})
    """For each format in which its stories may be: the bytes of salt that start a message."""
    voices: Sequence[Voice] = ()
    """To try beside the styles'."""
    may_need_older_model = False
    """Whether the default model of formats 1 and 2 is worth fetching, if nothing else opens."""

    @abstractmethod
    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        """The keys that a story may have. The label of the one that opens it is given back.

        Only formats 1 and 2 have the `opening` in their keys.
        """

    @abstractmethod
    def refusal(self, cause: str) -> RevealError:
        """What to raise if nothing opens. `cause` is empty if the story seems intact."""
