"""All that a host serves: the page's files, and its models in pieces."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from stega_core import LANGUAGES
from stega_core.files import replacing
from stega_core.model.bundle import Bundle

PIECE_BYTES = 8 << 20
"""Small enough for any static host, and to lose little when a download breaks."""

HOST_BYTES = 10**9
"""The most that GitHub Pages publishes."""

_PIECE_PATH = re.compile(r"models/[0-9a-f]{16}/[0-9]+\.bin")

Content = Sequence[bytes | memoryview]
"""A file, as the stretches of memory that make it up."""


def _pieces(bundle: Bundle, size: int) -> Iterator[Content]:
    piece, room = list[memoryview](), size
    for chunk in (memoryview(part) for part in bundle.chunks()):
        while chunk:
            if not room:
                yield piece
                piece, room = [], size
            piece.append(chunk[:room])
            chunk, room = chunk[room:], room - len(piece[-1])
    yield piece


def _running_digests(pieces: Sequence[Content]) -> Iterator[str]:
    """Of the file up to each piece's end, so that the last is its fingerprint."""
    running = Hash(SHA256())
    for piece in pieces:
        for stretch in piece:
            running.update(stretch)
        yield running.copy().finalize().hex()


def site_of(
    page: Mapping[str, bytes], models: Mapping[str, Bundle], piece_bytes: int = PIECE_BYTES
) -> dict[str, Content]:
    """By path. The first model is the page's default."""
    site: dict[str, Content] = {}
    listings: dict[str, object] = {}
    for name, bundle in models.items():
        fingerprint, pieces = bundle.fingerprint, list(_pieces(bundle, piece_bytes))
        site |= {f"models/{fingerprint[:16]}/{n}.bin": piece for n, piece in enumerate(pieces)}
        listing = {
            "name": Path(name).name,  # A folder's path says too much of this machine.
            "fingerprint": fingerprint,
            "bytes": sum(len(stretch) for piece in pieces for stretch in piece),
            "languages": [code for code, spoken in LANGUAGES.items() if spoken.suits(fingerprint)],
            "pieces": list(_running_digests(pieces)),
        }
        listings.setdefault(fingerprint, listing)
    site["models.json"] = [json.dumps(list(listings.values()), indent=1).encode()]
    return site | {name: [content] for name, content in page.items()}


def size_of(site: Mapping[str, Content]) -> int:
    return sum(len(stretch) for content in site.values() for stretch in content)


def export(site: Mapping[str, Content], folder: Path) -> None:
    """Each file appears whole, the models first. An earlier export's other models are deleted last.

    Any other file in the folder stays.
    """
    for name, content in site.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, mode=0o666) as draft:  # The umask decides, since a host must read it.
            draft.write_bytes(b"".join(content))
    for path in sorted(folder.glob("models/*/*.bin")):
        name = path.relative_to(folder).as_posix()
        # A folder that is a link may be another site's too.
        if _PIECE_PATH.fullmatch(name) and name not in site and not path.parent.is_symlink():
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
