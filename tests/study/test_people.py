"""The comparisons with people's messages are fair, and their detectors can both see and fail."""

from random import Random

import pytest

from stega_core.errors import InvalidInput
from stega_lab.study import classifiers, messages
from stega_lab.study.corpus import Corpus

WORDS = "we could all go out for a walk later if the rain stops soon enough".split()  # noqa: SIM905


def lines(seed, count, fewest=20, most=60, words=WORDS):
    rng = Random(seed)
    return [" ".join(rng.choices(words, k=rng.randint(fewest, most))) for _ in range(count)]


def test_a_file_gives_its_long_messages_once_each_or_says_how_many_it_lacks(tmp_path):
    long = lines(0, 3)
    saved = "\ufeff" + "\r\n".join([*long, "too short", "", long[0].replace(" ", "  ")])
    (file := tmp_path / "chat.txt").write_bytes(saved.encode())
    assert messages.read_messages(file, 3) == long
    with pytest.raises(InvalidInput, match=r"has 3 messages .* needs 4"):
        messages.read_messages(file, 4)


@pytest.mark.parametrize("pairing", [messages.openings, messages.matched])
def test_neither_length_nor_layout_tells_the_two_sets_apart(pairing):
    texts = [text.replace(" ", "\n\n", 1) for text in lines(1, 40, 15, 90)]
    ours, theirs = pairing(texts, lines(2, 60))
    assert len(set(theirs)) == len(theirs) > 30
    assert [len(text.split(" ")) for text in ours] == [len(text.split()) for text in theirs]


def test_whole_texts_stay_whole_where_people_write_as_much():
    ours = lines(1, 10)
    assert messages.matched(ours, lines(2, 600))[0] == ours


@pytest.mark.parametrize("classifier", [classifiers.by_words, classifiers.by_characters])
def test_a_classifier_finds_a_difference_and_invents_none(classifier):
    people = lines(1, 100)
    assert classifier(lines(2, 100, words=[*WORDS, *["indeed"] * 3]), people).share > 0.9
    low, high = classifier(lines(3, 100), people).interval()
    assert low < 0.5 < high


def test_a_corpus_resumes_and_makes_nothing_twice(model, tmp_path):
    made = []

    def make(n):
        made.append(n)
        return n * n

    assert Corpus(model, tmp_path).kept("squares", 2, make) == [0, 1]
    assert Corpus(model, tmp_path).kept("squares", 4, make) == [0, 1, 4, 9]
    assert sorted(made) == [0, 1, 2, 3]
