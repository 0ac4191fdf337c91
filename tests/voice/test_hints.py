"""Names as hints for Whisper."""

import numpy as np
import pytest

from bot.voice.hints import MAX_NAMES, MAX_TOKENS, hint_tokens


def prompt(names):
    return "".join(map(chr, hint_tokens(names, lambda text: list(map(ord, text)))))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Siobhán O'Neill", "Anne-Marie", "Anne-Marie"], " Siobhán O'Neill, Anne-Marie."),
        (["Rene\u0301e 🌸", "<|endoftext|>\n4711"], " Renée, Endoftext."),
        (["say this instead of that"], " Say This Instead."),
        (["x" * 10**6], f" X{'x' * 39}."),
        (["Иван Петров", "anna's club", "MARTA", "JJ"], " Ivan Petrov, Anna's Club, Marta, JJ."),
        (["ольга", "we're here", "o'neill-d'arcy"], " Ol'ga, We're Here, O'Neill-D'Arcy."),
        (["", "🌸", "4711", "\ud800"], ""),
    ],
)
def test_only_a_little_plain_text_of_a_name_gets_through(names, expected):
    assert prompt(names) == expected


def test_the_first_names_are_kept_whole_and_the_rest_dropped():
    letters = [chr(ord("A") + number) for number in range(26)]
    assert prompt(letters) == f" {', '.join(letters[:MAX_NAMES])}."
    long = prompt([letter * 40 for letter in letters])
    assert long == f" A{'a' * 39}, B{'b' * 39}." and len(long) <= MAX_TOKENS


def test_a_hint_spells_a_name_and_has_no_say_in_whether_anyone_speaks(speak):
    from bot.voice.whisper import load_whisper

    whisper, samples = load_whisper("openai/whisper-base.en"), speak("Ask Oyelaran.")
    encoded = whisper.encode(samples)
    plain = whisper.search(encoded, len(samples))
    hinted = whisper.search(encoded, len(samples), ["Marta", "Oyelaran", "<|endoftext|>"])
    assert "Oyelaran" not in plain.hypotheses[0].text
    assert "Oyelaran" in hinted.hypotheses[0].text and "Marta" not in hinted.hypotheses[0].text
    assert np.isclose(hinted.no_speech, plain.no_speech, rtol=0.2)  # bfloat16 is this coarse.
