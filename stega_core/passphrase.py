"""Stories with no row and no master key: the reader has the text, a passphrase and the model."""

from collections.abc import Mapping
from functools import partial
from random import Random, SystemRandom

from stega_core import errors, rowless
from stega_core.keys import has_look_alikes, passphrase_bytes, stretch
from stega_core.limits import FORMAT_VERSION
from stega_core.model import Model
from stega_core.model.engine import Job, aside
from stega_core.parts import Meter, Progress
from stega_core.request import request_for
from stega_core.revealing import Revealed
from stega_core.rowless import check_profile as check_profile
from stega_core.scanning import Contents, Models, only, open_all
from stega_core.story.format import Format
from stega_core.versions import FORMATS


class _Passphrase:
    def __init__(self, passphrase: str) -> None:
        self._passphrase = passphrase
        self._keys: dict[tuple[int, bytes], bytes] = {}

    def fresh(self, form: Format, noise: bytes, opening: bytes) -> Job[tuple[bytes, bytes]]:
        return noise, (yield from self.keys(form, noise, opening))[0]

    def keys(self, form: Format, salt: bytes, opening: bytes) -> Job[Mapping[int, bytes]]:
        salt += opening
        if (form.version, salt) not in self._keys:
            try:
                work = partial(stretch, form.passphrase_bytes(self._passphrase), salt)
            except errors.EmptyPassphrase:  # Only invisible marks, which the older format takes.
                return {}
            self._keys[form.version, salt] = yield from aside(work)
        return {0: self._keys[form.version, salt]}


def hide_with_passphrase(
    model: Model,
    passphrase: str,
    secret: bytes | str,
    *,
    prompt: str | None = None,
    profile: str = "default",
    style: str = "story",
    begin: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
    progress: Progress | None = None,
) -> list[str]:
    """One story, or several if the secret is long. Each has been read back."""
    arguments = SystemRandom(), model, passphrase, secret, prompt, profile, progress
    return hide_with(*arguments, style=style, begin=begin, version=version, language=language)


def hide_with(
    rng: Random,
    model: Model,
    passphrase: str,
    secret: bytes | str,
    prompt: str | None = None,
    profile: str = "default",
    progress: Progress | None = None,
    *,
    style: str = "story",
    begin: str | None = None,
    version: int = FORMAT_VERSION,
    language: str = "en",
) -> list[str]:
    """For experiments that must repeat. A seeded `rng` makes the salts guessable."""
    request = request_for(secret, prompt, profile, style, begin, version, language)
    check_profile(profile)
    request.form.passphrase_bytes(passphrase)
    return rowless.hide(rng, model, _Passphrase(passphrase), request, Meter(progress))


def open_all_with_passphrase(
    model: Models, passphrase: str, text: str, *, progress: Progress | None = None
) -> list[Revealed | errors.RevealError]:
    """Every secret in `text` that it opens, in order. An error stands for one that isn't whole."""
    passphrase_bytes(passphrase)

    def refusal(cause: str) -> errors.RevealError:
        typing = not cause and has_look_alikes(passphrase)
        return errors.WrongPassphrase(cause="typing" if typing else cause)

    forms = list(reversed(FORMATS.values()))
    return [
        Revealed(one.secret, b"", one.mended) if isinstance(one, Contents) else one
        for one in open_all(model, _Passphrase(passphrase), text, forms, Meter(progress), refusal)
    ]


def open_with_passphrase(
    model: Models, passphrase: str, text: str, *, progress: Progress | None = None
) -> Revealed:
    """The one secret in `text`, and whether a story had to be mended."""
    return only(open_all_with_passphrase(model, passphrase, text, progress=progress))


def reveal_with_passphrase(
    model: Models, passphrase: str, text: str, *, progress: Progress | None = None
) -> bytes:
    """The secret alone."""
    return open_with_passphrase(model, passphrase, text, progress=progress).secret
