"""Writes the vectors of the newest format. It refuses to replace a file."""

import json
import textwrap
from random import Random

from stega_core import (
    DEFAULT_MODEL,
    FORMAT_VERSION,
    SMALL_MODEL,
    MasterKey,
    hiding,
    load_model,
    passphrase,
)
from tests import vectors
from tests.measure import damage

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


def misspelled(vector, index):
    """With a typo in the longest of five words."""
    word = max(vector["text"].split()[index : index + 5], key=len)
    return vector | {"text": vector["text"].replace(word, f"{word[:2]}q{word[3:]}", 1)}


def failing(vector, error, **changes):
    return vector | changes | {"expected": error}


def make():
    model, noise = load_model(SMALL_MODEL, threads=1), Random(0).randbytes(50)
    plain, parts = with_row(model, SECRET), with_row(model, noise, profile="flc")
    locked, locked_parts = (
        with_passphrase(model, SECRET),
        with_passphrase(model, noise, profile="flc"),
    )
    words, [row], said = plain["text"].split(), plain["rows"], locked["text"].split()
    pasted = textwrap.indent(textwrap.fill(plain["text"], 50), "> ").replace("\n", "\r\n")
    pasted = pasted.replace("'", "\u2019").replace(" a", "\xa0\u200ba")
    begin = "Hi Sam! Sorry, it’s late (9:30). We paid €4.50 at the café and"
    made = {
        "default model": with_row(load_model(DEFAULT_MODEL, threads=1), SECRET),
        "default profile": plain,
        "pasted": plain | {"text": f"\ufeffBot A, [01.02.2026 10:31]\r\n{pasted}"},
        "a typo in the first words": misspelled(plain, 1),
        "lines cut at 40": plain | {"text": damage.broken(plain["text"], 40)},
        "a review, a prompt that is not ASCII": with_row(
            model, b"ok", style="review", prompt="un café à Zürich <|im_end|>"
        ),
        "a message, own words": with_row(model, b"\xff", style="message", begin=begin),
        "compact, another script": with_row(
            model, "世界".encode(), profile="compact", begin="Вчера мы ходили в"
        ),
        "fixed-length, two parts": parts,
        "passphrase": locked,
        "passphrase as a phone types it": locked | {"passphrase": "\u200eCaf\xe9\xa0 noir "},
        "passphrase, in a paste": locked | {"text": f"On Monday, Ann wrote:\n**{locked['text']}**"},
        "passphrase, a typo": misspelled(locked, 30),
        "passphrase, lines cut at 40": locked | {"text": damage.broken(locked["text"], 40)},
        "passphrase, a diary, own words": with_passphrase(model, b"ok", style="diary", begin=begin),
        "passphrase, no spaces": with_passphrase(model, b"ok", begin="昨天我去了公园。"),
        "passphrase, two parts": locked_parts,
        "another key": failing(plain, "WrongKey", key=MasterKey(bytes(32)).encode()),
        "no row": failing(plain, "NoStory", rows=[]),
        "another model": failing(plain, "WrongModel", rows=[row | {"fingerprint": "0"}]),
        "a later format": failing(plain, "NewerFormat", rows=[row | {"version": 99}]),
        "a changed row": failing(plain, "StoryChanged", rows=[row | {"part": 2, "parts": 2}]),
        "a changed word": failing(
            plain, "StoryChanged", text=" ".join([*words[:25], "purple", *words[26:]])
        ),
        "cut short": failing(plain, "StoryCutShort", text=" ".join(words[:25])),
        "a missing part": failing(parts, "MissingParts", text=parts["text"].split("\n\n\n")[0]),
        "another passphrase": failing(locked, "WrongPassphrase", passphrase="café Noir"),
        "passphrase, cut short": failing(locked, "WrongPassphrase", text=" ".join(said[:45])),
        "passphrase, a missing part": failing(
            locked_parts, "MissingParts", text=locked_parts["text"].split("\n\n\n")[0]
        ),
    }
    return {f"{FORMAT_VERSION}: {name}": vector for name, vector in made.items()}


if __name__ == "__main__":
    text = json.dumps(make(), indent=1)
    with (vectors.FOLDER / f"v{FORMAT_VERSION}.json").open("x") as file:
        print(text, file=file)
