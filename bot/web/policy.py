"""The page's content security policy."""

import base64
import re

from cryptography.hazmat.primitives.hashes import SHA256, Hash

_INLINE = re.compile(rb"<(script|style)>(.*?)</\1>", re.DOTALL)


def integrity(content: bytes) -> str:
    return f"sha256-{base64.b64encode(Hash.hash(SHA256(), content)).decode()}"


def policy_for(page: bytes) -> str:
    """It allows the page's own script and styles, by their hashes, and no origin but its own.

    The worker starts from a blob, so it inherits this even from a host that sends no headers.
    """
    own = {b"script": "'self'", b"style": "'self'"}
    for kind, content in _INLINE.findall(page):
        own[kind] += f" '{integrity(content)}'"
    return (
        f"default-src 'none'; script-src {own[b'script']} 'wasm-unsafe-eval'; "
        f"worker-src 'self' blob:; style-src {own[b'style']}; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'none'; form-action 'none'"
    )
