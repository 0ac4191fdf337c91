"""What copying does to a story, short of damaging it."""

import re
import textwrap
from random import Random

import pytest

from stega_core import hide, hide_with_passphrase, reveal, reveal_with_passphrase
from stega_core.formats.v1 import folding as v1
from stega_core.story.folding import fold as fold_line

ANY_STORY = {
    "re-wrapped": lambda text: textwrap.fill(text, 31, break_long_words=False),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines lost": lambda text: text.replace("\n\n", "\n"),
    "line breaks lost": lambda text: text.replace("\n\n", ""),
    "blank lines added": lambda text: "\n\n" + text.replace(". ", ".\n\n\n") + "\n \n",
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "no-break spaces": lambda text: text.replace(" a", "\xa0a").replace(" t", "\u202ft"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "zero-width": lambda text: text.replace("e", "e\u200b").replace("o", "\u200d\xado\u2060"),
    "curled": lambda text: re.sub(r'(^|\s)"', r"\1“", text).replace('"', "”").replace("'", "’"),
    "in quotation marks": lambda text: f'"{text}"',
    "in curled marks": lambda text: f"“{text}”",
}
WITH_A_ROW = {
    "quoted with >": lambda text: textwrap.indent(textwrap.fill(text, 60), "> "),
    "name and time": lambda text: f"Bot A, [01.02.2026 10:31]\n{text}",
    "name on the same line": lambda text: f"[10:31, 01/02/2026] Bot A: {text}",
    "chatter": lambda text: f"Look at this one, it's nice 🙂 {text}\nwhat do you think?",
    "markup": lambda text: "<p>**" + text.replace("\n\n", "**</p><p>_") + "_</p>",
    "missing tail": lambda text: text[:-1],
}
SAMPLE = "Ada ran to the well-lit inn.\n\nShe said, \"It's too late.\" The owls' tree shook."


def fold(text):
    return v1.straighten(v1.clean(text))


@pytest.fixture(scope="module")
def locked(tiny, secret):
    return hide_with_passphrase(tiny, "open sesame", secret, rng=Random(1))[0]


@pytest.fixture(scope="module")
def stories(tiny, key, secret):
    return hide(tiny, key, secret, rng=Random(1))


@pytest.mark.parametrize("form", ANY_STORY | WITH_A_ROW)
def test_a_copy_with_a_row_gives_the_same_secret(tiny, key, stories, secret, form):
    for story in stories:
        copy = (ANY_STORY | WITH_A_ROW)[form](story.text)
        revealed = reveal(tiny, [key], copy, [story.row])
        assert (revealed.secret, revealed.mended) == (secret, False)


@pytest.mark.parametrize("form", ANY_STORY)
def test_a_copy_of_a_passphrase_story_folds_to_the_same_line(locked, form):
    """The reader sees nothing but the folded line."""
    assert ANY_STORY[form](SAMPLE) != SAMPLE
    for text in (SAMPLE, locked):
        assert fold(ANY_STORY[form](text)).rstrip('"') == fold(text).rstrip('"')
        assert fold_line(ANY_STORY[form](text)).strip('"') == fold(text).strip('"')


def test_a_lost_line_break_beside_a_quotation_mark_is_put_back():
    for text in ('He left.\n\n"Wait," I said.', 'I said, "Go!"\n\nHe left.', 'I "no."\n\n"Yes."'):
        assert fold(text.replace("\n", "")) == text.replace("\n\n", " ")


def mixed(rng, text, forms):
    for name in rng.sample(list(forms), rng.randint(2, 5)):
        text = forms[name](text)
    return text


def test_mixed_copies_give_the_same_secret(model, tiny, key, story, newer, locked, secret):
    rng = Random(1)
    for _ in range(1000):
        assert fold(mixed(rng, SAMPLE, ANY_STORY)) == fold(SAMPLE)
    for written in (story, newer) * 3:
        copy = mixed(rng, WITH_A_ROW["chatter"](written.text), ANY_STORY)
        assert reveal(model, [key], copy, [written.row]).secret == secret
    for _ in range(2):
        assert reveal_with_passphrase(tiny, "open sesame", mixed(rng, locked, ANY_STORY)) == secret
