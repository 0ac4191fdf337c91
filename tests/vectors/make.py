"""Writes the vectors of the newest format. It replaces no file."""

import base64
import json
import textwrap
from random import Random

from stega_core import (
    DEFAULT_MODEL,
    SMALL_MODEL,
    AddressBook,
    Identity,
    MasterKey,
    hide,
    hide_for_contact,
    hide_with_passphrase,
    load_model,
    safety_words,
)
from stega_core.formats import CURRENT
from stega_core.model.pins import MULTILINGUAL_MODEL, PINS
from stega_lab.measure import damage
from tests import vectors
from tests.conftest import sha256

KEY = MasterKey(bytes(range(32)))
SECRET = b"meet me at the old bridge at 9pm"
ANN, BOB, EVE = (Identity(bytes([n]) * 32) for n in (1, 2, 3))


def with_row(model, secret, **options):
    stories = hide(model, KEY, secret, rng=Random(secret), **options)
    return {
        "model": model.name,
        "key": KEY.encode(),
        "rows": [vectors.dump_row(story.row) for story in stories],
        "text": "\n\n\n".join(story.text for story in reversed(stories)),
        "expected": secret.hex(),
    }


def with_passphrase(model, secret, **options):
    texts = hide_with_passphrase(model, "caf\xe9 noir", secret, rng=Random(secret), **options)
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


def as_read_by(model, reader, **contacts):
    cards = {name: str(identity.card(model.fingerprint)) for name, identity in contacts.items()}
    return {"model": model.name, "identity": reader.material.hex(), "contacts": cards}


def to_bob(model, secret, **options):
    card = BOB.card(model.fingerprint)
    texts = hide_for_contact(model, ANN, card, secret, rng=Random(secret), **options)
    story = {"text": "\n\n\n".join(texts), "expected": secret.hex()}
    return as_read_by(model, BOB, Eve=EVE, Ann=ANN) | {"from": "Ann"} | story


def stories():
    """They are short, and share their texts, since each is read on every back end."""
    model, noise = load_model(SMALL_MODEL, threads=1), Random(0).randbytes(50)
    plain, parts = with_row(model, b"at nine"), with_row(model, noise, profile="flc")
    locked, letter = with_passphrase(model, b"ok"), to_bob(model, b"yes", style="message")
    locked_parts = with_passphrase(model, noise, profile="flc")
    words, [row], said = plain["text"].split(), plain["rows"], locked["text"].split()
    pasted = textwrap.indent(textwrap.fill(plain["text"], 50), "> ").replace("\n", "\r\n")
    pasted = pasted.replace("'", "\u2019").replace(" a", "\xa0\u200ba")
    begin = "Hi Sam! It’s late (9:30). We paid $4.50 and"
    unsigned = {name: value for name, value in letter.items() if name != "from"}
    return {
        "default model": with_row(load_model(DEFAULT_MODEL, threads=1), b"ok"),
        "default profile": plain,
        "pasted": plain | {"text": f"\ufeffBot A, [01.02.2026 10:31]\r\n{pasted}"},
        "a typo in the first words": misspelled(plain, 1),
        "lines cut at 40": plain | {"text": damage.broken(plain["text"], 40)},
        "a review, a prompt that is not ASCII": with_row(
            model, b"ok", style="review", prompt="un café <|im_end|>"
        ),
        "compact, own words in another script": with_row(
            model, b"\xff", profile="compact", begin="Вчера мы"
        ),
        "fixed-length, two parts": parts,
        "passphrase": locked,
        "passphrase as a phone types it": locked | {"passphrase": "\u200eCaf\xe9\xa0 noir "},
        "passphrase, in a paste": locked | {"text": f"On Monday, Ann wrote:\n**{locked['text']}**"},
        "passphrase, a typo": misspelled(locked, 30),
        "passphrase, lines cut at 40": locked | {"text": damage.broken(locked["text"], 40)},
        "passphrase, a diary, own words": with_passphrase(model, b"no", style="diary", begin=begin),
        "passphrase, calm, a Spanish secret": with_passphrase(
            model, "nos vemos mañana".encode(), profile="calm", begin="The café was shut."
        ),
        "passphrase, two parts": locked_parts,
        "contact": letter,
        "contact, lines cut at 40": letter | {"text": damage.broken(letter["text"], 40)},
        "contact, one's own": unsigned | as_read_by(model, ANN, Bob=BOB) | {"to": "Bob"},
        "another key": failing(plain, "WrongKey", key=MasterKey(bytes(32)).encode()),
        "no row": failing(plain, "NoStory", rows=[]),
        "another model": failing(plain, "WrongModel", rows=[row | {"fingerprint": "0"}]),
        "a later format": failing(plain, "NewerFormat", rows=[row | {"version": 99}]),
        "a changed row": failing(plain, "StoryChanged", rows=[row | {"part": 2, "parts": 2}]),
        "a changed word": failing(
            plain, "StoryChanged", text=" ".join([*words[:15], "purple", *words[16:]])
        ),
        "cut short": failing(plain, "StoryCutShort", text=" ".join(words[:20])),
        "a missing part": failing(parts, "MissingParts", text=parts["text"].split("\n\n\n")[0]),
        "another passphrase": failing(locked, "WrongPassphrase", passphrase="café Noir"),
        "passphrase, cut short": failing(locked, "WrongPassphrase", text=" ".join(said[:45])),
        "passphrase, a missing part": failing(
            locked_parts, "MissingParts", text=locked_parts["text"].split("\n\n\n")[0]
        ),
        "contact, a third identity": failing(
            unsigned, "NotFromContact", **as_read_by(model, EVE, Ann=ANN, Bob=BOB)
        ),
        "contact, an unknown writer": failing(
            unsigned, "NotFromContact", **as_read_by(model, BOB, Eve=EVE)
        ),
    }


def granite():
    model = load_model(MULTILINGUAL_MODEL, threads=1)
    return {
        "Granite, Spanish": with_row(model, b"\xff", language="es"),
        "Granite, Chinese, passphrase": with_passphrase(model, b"ok", language="zh"),
    }


def cards():
    """A card's `expected` is its key and model in hexadecimal, or the cause of its refusal."""
    ann, bob = (identity.card(PINS[SMALL_MODEL].fingerprint) for identity in (ANN, BOB))
    line, found = str(ann), ann.key.hex() + ann.model

    def spelled(key):
        body = key + bytes(4)
        data = body + sha256(b"stega-bot 2 card", body)[:4]
        return f"stega1{base64.b32encode(data).decode().lower()}"

    texts = {
        line: found,
        f"\ufeffAnn: my card is\r\n> *{line[:30].upper()}-\r\n> {line[30:]}*\u200b, ok?": found,
        f"{line} {line}": found,
        f"{line} {bob}": "several",
        line[:-1]: "damaged",
        line[:20] + line[20:22][::-1] + line[22:]: "damaged",
        "hello": "absent",
        spelled(bytes(32)): "unsafe",
        spelled((1).to_bytes(32, "little")): "unsafe",
        spelled((2**255 - 20).to_bytes(32, "little")): "unsafe",
        spelled(ann.key[:-1] + bytes([ann.key[-1] | 0x80])): "unsafe",
    }
    book = AddressBook(ANN).adding("Bob Müller", bob)
    return {
        "cards": [{"text": text, "expected": expected} for text, expected in texts.items()],
        "short form": {"bytes": bytes(ann).hex(), "card": line},
        "safety words": {"cards": [line, str(bob)], "expected": safety_words(ann, bob)},
        "export": {
            "text": book.sealed("café noir"),
            "passphrase": "Cafe\u0301 noir",
            "expected": json.loads(book.to_json()),
        },
    }


def numbered(made):
    return {f"{CURRENT.version}: {name}": vector for name, vector in made.items()}


if __name__ == "__main__":
    for name, make in {
        "contacts": cards,
        f"v{CURRENT.version}": lambda: numbered(stories()),
        f"v{CURRENT.version}-granite": lambda: numbered(granite()),
    }.items():
        if not (path := vectors.FOLDER / f"{name}.json").exists():
            path.write_text(json.dumps(make(), indent=1) + "\n")
