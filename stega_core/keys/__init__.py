"""What a kind of key must do. Each kind is one file: a `Recipient`, and its `KeyHolder`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from stega_core.errors import RevealError, UnknownProfile
from stega_core.story.context import Context
from stega_core.story.options import Options
from stega_core.story.parts import Part, label
from stega_core.story.profiles import NAMED, Profile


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
    noise_bytes = 8

    @abstractmethod
    def story_key(self, noise: bytes, opening: bytes) -> tuple[bytes, bytes]:
        """The salt that starts the story's message, and a key of 64 bytes for this story alone."""

    def check(self, options: Options) -> None:
        """Refuses, before any model work, what its reader couldn't read."""
        if options.profile not in NAMED:
            raise UnknownProfile(f"With a passphrase or a contact, use one of {', '.join(NAMED)}.")

    def seal(self, start: StoryStart, noise: bytes) -> bytes:
        """The message that the story's words carry."""
        form, part = start.context.form, start.part
        salt, key = self.story_key(noise, start.opening.encode())
        return salt + form.envelope.seal(key, bytes(part), label(form.version, part.count == 1))

    def accepts(self, start: StoryStart, line: str) -> bool:
        """Sees each finished story. One that it refuses is written again."""
        return True


class KeyHolder(ABC):
    """Someone who reads, with any number of keys. It is what age calls an identity."""

    salt_sizes: Mapping[int, int]
    """For each format in which its stories may be: the bytes of salt that start a message."""

    @abstractmethod
    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        """The keys that a story may have. The label of the one that opens it is given back."""

    @abstractmethod
    def refusal(self, cause: str) -> RevealError:
        """What to raise if nothing opens. `cause` is empty if the story seems intact."""
