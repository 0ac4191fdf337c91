"""Proxies. Every HTTP client reads them from the environment, so those in `.env` are put there."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from bot.errors import SettingsError

VARIABLES = ("ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY")

_SCHEMES = ("http", "https", "socks5", "socks5h")


def adopt(from_file: Mapping[str, str]) -> None:
    """A wrong one in the environment stops only what needs the network, in `check`."""
    for name, value in from_file.items():
        if name != "NO_PROXY":
            _shown(name, value)
        os.environ[name] = os.environ[name.lower()] = value
    if "HTTP_PROXY" in from_file and not getproxies().keys() & {"https", "all"}:
        # By itself it covers only unencrypted calls, and Telegram's would go direct.
        os.environ["HTTPS_PROXY"] = os.environ["https_proxy"] = from_file["HTTP_PROXY"]
    for name, value in os.environ.items():
        if name.upper() in VARIABLES:
            os.environ[name] = _spelt_out(value)
    if _in_use():
        # The hub's other way to download has a client of its own, outside these rules.
        os.environ["HF_HUB_DISABLE_XET"] = "1"


def check() -> None:
    for name, value in _in_use().items():
        _shown(name, value)


def route(url: str) -> str | None:
    """The proxy that a call to this address takes, in words that hold no user name or password."""
    address, proxies = urlsplit(url), _in_use()
    for name in (f"{address.scheme.upper()}_PROXY", "ALL_PROXY"):
        if name in proxies and not proxy_bypass(address.netloc):
            return f"{_shown(name, proxies[name])} ({name})"
    return None


def _in_use() -> dict[str, str]:
    found = getproxies()
    return {f"{k.upper()}_PROXY": found[k] for k in ("all", "https", "http") if found.get(k)}


def _spelt_out(value: str) -> str:
    """Desktops write socks:// for SOCKS 5."""
    return value.replace("socks://", "socks5://", 1) if value.startswith("socks://") else value


def _shown(name: str, value: str) -> str:
    try:
        address = urlsplit(_spelt_out(value) if "://" in value else f"http://{value}")
        extra = address.path.strip("/") or address.query or address.fragment
        if address.scheme in _SCHEMES and address.hostname and address.port != 0 and not extra:
            return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
    except ValueError:
        pass
    raise SettingsError(
        f"{name} must be like socks5://host:1080 or http://user:password@host:8080, with any "
        "/ ? or # in the password written as %2F, %3F or %23. SOCKS 4 and MTProto can't be used."
    )
