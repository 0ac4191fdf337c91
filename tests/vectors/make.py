"""Writes the vectors of the newest format. It replaces no file."""

import json
import textwrap
from dataclasses import replace
from random import Random

from stega_core import (
    DEFAULT_MODEL,
    SMALL_MODEL,
    ContactRecipient,
    Identity,
    MasterKey,
    hide,
    hide_for,
    hide_for_contact,
    hide_with_passphrase,
    load_model,
)
from stega_core.formats import CURRENT
from stega_core.formats.v3.context import VoiceContext
from stega_core.model.pins import MULTILINGUAL_MODEL
from stega_lab.measure import damage
from tests import vectors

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


def transplanted(writer, other):
    """A message that was sealed for one model, in the words of another, as anyone can write it."""

    class Copied(ContactRecipient):
        def seal(self, start, noise):
            context = VoiceContext(writer, start.context.voice)
            return super().seal(replace(start, context=context), noise)

    [text] = hide_for(other, Copied(ANN, BOB.card(writer.fingerprint)), b"ok", rng=Random(1))
    return as_read_by(other, BOB, Ann=ANN) | {"text": text, "expected": "NotFromContact"}


def stories():
    """They are short, and share their texts, since each is read on every back end."""
    model, noise = load_model(SMALL_MODEL, threads=1), Random(0).randbytes(48)
    plain, parts = with_row(model, b"at nine"), with_row(model, noise, profile="flc")
    locked, letter = with_passphrase(model, b"ok"), to_bob(model, b"yes")
    locked_parts = with_passphrase(model, noise, profile="flc")
    words, [row], said = plain["text"].split(), plain["rows"], locked["text"].split()
    pasted = textwrap.indent(textwrap.fill(plain["text"], 50), "> ").replace("\n", "\r\n")
    pasted = pasted.replace("'", "\u2019").replace(" a", "\xa0\u200ba")
    told = letter["text"].split()
    begin = "Hi Sam! It’s late (9:30). We paid $4.50 and"
    unsigned = {name: value for name, value in letter.items() if name != "from"}
    default = load_model(DEFAULT_MODEL, threads=1)
    return {
        "default model": with_row(default, b"ok"),
        "default model, contact": to_bob(default, SECRET),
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
        "passphrase, a typo": misspelled(locked, 20),
        "passphrase, lines cut at 40": locked | {"text": damage.broken(locked["text"], 40)},
        "passphrase, a diary, own words": with_passphrase(model, b"no", style="diary", begin=begin),
        "passphrase, calm, a Spanish secret": with_passphrase(
            model, "nos vemos mañana".encode(), profile="calm", begin="The café was shut."
        ),
        "passphrase, two parts": locked_parts,
        "contact": letter,
        "contact, sealed for another model": transplanted(default, model),
        "contact, a file, a topic": to_bob(model, b"\0\xff", name="a b.txt", prompt="cooking")
        | {"name": "a b.txt"},
        "contact, a story, two lines": to_bob(model, b"yes\nno\n", style="story"),
        "contact, compact": to_bob(model, b"ok", profile="compact"),
        "contact, Huffman": to_bob(model, b"ok", profile="vlc"),
        "contact, a changed word": failing(
            unsigned, "NotFromContact", text=" ".join([*told[:18], "purple", *told[19:]])
        ),
        "contact, lines cut at 40": letter | {"text": damage.broken(letter["text"], 40)},
        "contact, one's own": unsigned | as_read_by(model, ANN, Bob=BOB) | {"to": "Bob"},
        "another key": failing(plain, "WrongKey", key=MasterKey(bytes(32)).encode()),
        "no row": failing(plain, "NoStory", rows=[]),
        "another model": failing(plain, "WrongModel", rows=[row | {"fingerprint": "0"}]),
        "a later format": failing(plain, "NewerFormat", rows=[row | {"version": 99}]),
        "a changed row": failing(plain, "StoryChanged", rows=[row | {"part": 2, "parts": 2}]),
        "a changed word": failing(
            plain, "StoryChanged", text=" ".join([*words[:13], "purple", *words[14:]])
        ),
        "cut short": failing(plain, "StoryCutShort", text=" ".join(words[:16])),
        "a missing part": failing(parts, "MissingParts", text=parts["text"].split("\n\n\n")[0]),
        "another passphrase": failing(locked, "WrongPassphrase", passphrase="café Noir"),
        "passphrase, cut short": failing(locked, "WrongPassphrase", text=" ".join(said[:22])),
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


def numbered(made):
    return {f"{CURRENT.version}: {name}": vector for name, vector in made.items()}


if __name__ == "__main__":
    for name, make in {
        f"v{CURRENT.version}": lambda: numbered(stories()),
        f"v{CURRENT.version}-granite": lambda: numbered(granite()),
    }.items():
        if not (path := vectors.FOLDER / f"{name}.json").exists():
            path.write_text(json.dumps(make(), indent=1) + "\n")
