"""Paths as settings give them. One that would make a strangely named folder is refused."""

import os
import re
from pathlib import Path

_MISTAKES = {
    r"^[A-Za-z]:|\\|^%\w+%": (
        "that is a Windows path. Use one like /home/ann/stega, or in WSL /mnt/c/Users/ann/stega"
    ),
    r"(^|/)\$[{\w]": "a variable in it was not replaced. Write the path out, or use ~",
    r"^[\"'`“”„‘’«»]": "its quotation marks would be part of the name. Take them out",
    r"^\w+:/": "that is an address. Use a path like /home/ann/stega",
    r"^[～∼˜]": "its first character only looks like ~. Type it again",
}


def local_path(text: str) -> Path:
    """The ValueError says what is wrong, and doesn't quote the text."""
    for pattern, advice in _MISTAKES.items():
        if re.search(pattern, text):
            raise ValueError(advice)
    if (expanded := os.path.expanduser(text)).startswith("~"):
        raise ValueError("the name after ~ is no user of this machine")
    return Path(expanded)


def model_source(text: str) -> str:
    """A hub's name stays as it is, and a folder's ~ is replaced."""
    path = local_path(text)
    return str(path) if text.startswith("~") else text
