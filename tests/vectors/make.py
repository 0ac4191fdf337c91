"""Writes the vectors of a new format version. It refuses to replace a file."""

import json
import textwrap
from random import Random

from stega_core import DEFAULT_MODEL, SMALL_MODEL, MasterKey, hiding, load_model, passphrase
from tests import vectors

KEY = MasterKey(bytes(range(32)))
SECRET = b"meet me at the old bridge at 9pm"


def with_row(model, secret, **options):
    stories = hiding.hide_with(Random(secret), model, KEY, secret, **options)
    return {
        "model": model.name,
        "key": KEY.encode(),
        "rows": [vectors.dump_row(story.row) for story in stories],
        "text": "\n\n\n".join(story.text for story in reversed(stories)),
        "expected": secret.hex(),
    }


def with_passphrase(model, secret, **options):
    texts = passphrase.hide_with(Random(secret), model, "caf\xe9 noir", secret, **options)
    return {
        "model": model.name,
        "passphrase": "cafe\u0301 noir",
        "text": "\n\n\n".join(reversed(texts)),
        "expected": secret.hex(),
    }


def make():
    model, noise = load_model(SMALL_MODEL), Random(0).randbytes(50)
    plain, parts = with_row(model, SECRET), with_row(model, noise, profile="flc")
    locked = with_passphrase(model, SECRET)
    words, [row] = plain["text"].split(), plain["rows"]
    pasted = textwrap.indent(textwrap.fill(plain["text"], 50), "> ").replace("\n", "\r\n")
    pasted = pasted.replace("'", "\u2019").replace(" a", "\xa0\u200ba")[:-12]
    failing = {
        "another key": plain | {"key": MasterKey(bytes(32)).encode(), "expected": "WrongKey"},
        "no row": plain | {"rows": [], "expected": "NoStory"},
        "another model": plain | {"rows": [row | {"fingerprint": "0"}], "expected": "WrongModel"},
        "a changed word": plain
        | {"text": " ".join([*words[:30], "blue", *words[31:]]), "expected": "StoryChanged"},
        "cut short": plain | {"text": " ".join(words[:30]), "expected": "StoryCutShort"},
        "a missing part": parts
        | {"text": parts["text"].split("\n\n\n")[0], "expected": "MissingParts"},
        "another passphrase": locked | {"passphrase": "noir", "expected": "WrongPassphrase"},
    }
    return {
        "default model": with_row(load_model(DEFAULT_MODEL), SECRET),
        "default profile": plain,
        "pasted": plain | {"text": f"\ufeffBot A, [01.02.2026 10:31]\r\n{pasted}"},
        "compact, not English": with_row(model, "Привет 世界 🙂".encode(), profile="compact"),
        "paper, one raw byte, a prompt": with_row(
            model, b"\xff", profile="paper", prompt="a fox <|im_end|>"
        ),
        "filtered Huffman": with_row(model, b"ok", profile="vlc:2.5"),
        "fixed-length, two parts": parts,
        "several compression windows": with_row(model, b"Left, right. " * 140, profile="compact"),
        "passphrase": locked,
        "passphrase, two parts": with_passphrase(model, noise, profile="flc"),
    } | failing


if __name__ == "__main__":
    text = json.dumps(make(), indent=1)
    with (vectors.FOLDER / "v1.json").open("x") as file:
        print(text, file=file)
