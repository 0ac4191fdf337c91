"""What a mark offers."""

from random import Random

import pytest

from bot.voice.fixes import fixes
from bot.voice.network import Network
from tests.voice.test_detector import heard

KNOWN = ["Marta Lindqvist", "Lynda", "Oyelaran", "The Helstone Club", "anna", "Иван", "🌸"]


@pytest.mark.parametrize(
    ("hearings", "region", "offered"),
    [
        (["Ask Linda.", "Ask Lender."], range(1, 2), ("Lynda", "Lender")),
        (["Ask Linda's son."], range(1, 2), ("Lynda's",)),
        (["Meet at Hal Stone."], range(2, 4), ("Helstone",)),
        (["Meet at Hal Stone.", "Meet at Helstone."], range(2, 4), ("Helstone",)),
        (["Ask the man."], range(1, 3), ()),
        (["Ask Anna."], range(1, 2), ()),
        (["Meet at Halston now."], range(1, 4), ("at Helstone now",)),
        (["Ask in there.", "Ask Linda there."], range(1, 2), ("Lynda", "Linda")),
        (["Ask Lynda.", "Ask Lender."], range(1, 2), ("Lender",)),
        (["Ask Peter.", "Ask Petra."], range(1, 2), ("Petra",)),
        (["Ask 4711."], range(1, 2), ()),
        (["Ask lynda."], range(1, 2), ("Lynda",)),
        (["Ask Evan."], range(1, 2), ("Ivan",)),
        (["Meet at Helstone."], range(2, 3), ()),
        (["Ask Lindqvist."], range(1, 2), ()),
    ],
)
def test_a_known_name_that_sounds_alike_comes_first(hearings, region, offered):
    assert fixes(Network(heard(dict.fromkeys(hearings, 0.5))), region, KNOWN) == offered


def test_a_faint_hearing_brings_no_name():
    network = Network(heard({"Bob and Sara.": 0.97, "Bob Hannah Sara.": 0.03}))
    assert fixes(network, range(1, 2), ["Hana"]) == ("Hannah",)


def test_look_alike_names_leave_room_for_what_was_heard():
    network = Network(heard({"Ask Lina.": 0.5, "Ask Nina.": 0.3, "Ask Tina.": 0.2}))
    *known, other = fixes(network, range(1, 2), ["Lena", "Leena", "Lyna", "Lana"])
    assert len(known) == 2 and other == "Nina"


def test_a_fix_changes_something_and_brings_only_letters_from_a_name():
    rng, words, named = Random(0), ["Linda", "Lynda's", "to", "Zoë", "9", "Mart", "a"], 0
    for _ in range(200):
        network = Network(heard({" ".join(rng.choices(words, k=4)): 0.5 for _ in range(3)}))
        region = range(rng.randrange(2), rng.randint(2, 4))
        offered = fixes(network, region, ["Lynda\n<b>4711</b>", "Zoe\u202e", "Marta 🌸"])
        assert len(set(offered)) == len(offered) <= 3
        assert network.paths[0].spelling(region) not in offered
        assert set("".join(offered)).isdisjoint("\n<>47\u202e🌸")
        named += offered != fixes(network, region)
    assert named > 50
