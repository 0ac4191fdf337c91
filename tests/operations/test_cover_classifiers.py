"""The classifiers of `stega_lab.measure.cover` find a tell that is there."""

from random import Random
from types import SimpleNamespace

from stega_lab.measure import cover


def test_they_catch_a_circle_that_asks_for_its_own_stories():
    rng, clubs = Random(1), []
    for club in range(3):
        members = [SimpleNamespace(id=100 * club + n) for n in range(cover.MEMBERS)]
        askers = [*members[: cover.CIRCLE] * 4, *members[cover.CIRCLE :]]
        answers = [
            cover.Answer(
                asker.id, "a tale", [rng.random() for _ in cover.NUMBERS], asker in askers[:5]
            )
            for asker in askers
        ]
        clubs.append(cover.Club(None, members, members[: cover.CIRCLE], answers))
    scores = cover.which_carry(clubs) | cover.who_is_in(clubs)
    assert len(scores) == 4 and all(score.share > 0.9 for score in scores.values())
