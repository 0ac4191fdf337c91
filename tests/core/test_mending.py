"""A damaged copy opens where it can, at a bounded cost, and never gives a wrong secret."""

import textwrap
from random import Random

import pytest

from stega_core import (
    digests,
    errors,
    hide,
    locate,
    open_with_passphrase,
    reveal,
)
from stega_core.copies.passages import passages
from stega_core.copies.starts import starts
from stega_core.formats import CURRENT
from stega_lab.measure import damage

SECRET = b"\xffthe key"


def fetched(key, story, copy):
    """As the bot does it: by the digests, before any model work."""
    found = {story.row.digest, story.row.spare_digest} & digests([key], copy)
    assert bool(found) == bool(locate([key], copy, [story.row]))
    return [story.row] if found else []


@pytest.mark.parametrize("harm", damage.SLIPS | damage.BREAKS)
def test_each_kind_of_damage_is_mended(tiny, key, written, harm, work):
    rng, results = Random(1), []
    for story in written.stories * (3 if harm in damage.SLIPS else 1):
        copy = (damage.SLIPS | damage.BREAKS)[harm](rng, story.text)
        results.append(work(reveal, tiny, [key], copy, fetched(key, story, copy))[1])
    opened = [result for result in results if not isinstance(result, type)]
    assert {result.secret for result in opened} == {SECRET}
    assert any(result.mended for result in opened)
    assert len(opened) >= len(results) * (0.75 if harm in damage.SLIPS else 1)


def test_the_real_models_stories_are_mended_from_the_first_word_on(
    model, key, story, newer, secret
):
    for written in (story, newer):
        assert not reveal(model, [key], written.text, [written.row]).mended
        words = written.text.split(" ")
        longest = max(words[3:9], key=len)
        typed = written.text.replace(longest, longest[:2] + "q" + longest[3:], 1)
        lowered = written.text[0].lower() + written.text[1:]
        for copy in (typed, lowered, damage.broken(written.text, 40)):
            revealed = reveal(model, [key], copy, fetched(key, written, copy))
            assert (revealed.secret, revealed.mended) == (secret, True)


def test_a_typo_in_the_users_own_words_is_mended(tiny, key):
    begin = "We walked down to the river after the rain had stopped, and then we found"
    [story] = hide(tiny, key, SECRET, rng=Random(1), begin=begin)
    for right, wrong in (("after", "aftre"), ("to the", "tothe"), ("We w", "we w")):
        copy = f"Ann wrote:\n{story.text.replace(right, wrong, 1)}"
        assert reveal(tiny, [key], copy, fetched(key, story, copy)).secret == SECRET


def test_a_passphrase_story_is_mended_and_says_so(tiny, written, stretches):
    text = written.locked
    assert not open_with_passphrase(tiny, "pass", textwrap.fill(text, 50)).mended
    middle = text.index(" ", len(text) // 2)
    for copy in (damage.broken(text, 40), text[:middle] + text[middle + 1 :]):
        opened = open_with_passphrase(tiny, "pass", copy)
        assert (opened.secret, opened.mended) == (SECRET, True)


def test_a_headers_date_and_time_start_no_story():
    text = "Ann Lee, [27.12.2026 07:41]\n9:30 came. It rained."
    words = [text[start.offset :].split()[0] for start in starts(text, 0, len(text))]
    assert words == ["Ann", "Lee,", "9:30", "came.", "It"]


def test_any_damage_gives_the_secret_or_a_clear_error_at_a_bounded_cost(
    tiny, key, written, work, stretches
):
    rng, story, text = Random(2), written.stories[0], written.locked
    readers = [
        (30, story.text, lambda copy: reveal(tiny, [key], copy, [story.row]).secret),
        (5, text, lambda copy: open_with_passphrase(tiny, "pass", copy).secret),
    ]
    outcomes = set()
    for count, original, read in readers:
        clean, _ = work(read, original)
        for _ in range(count):
            stretches.clear()
            copy = damage.anything(rng, original)
            tokens, outcome = work(read, copy)
            searches = len(passages(CURRENT.clean(copy))) if original is text else 1
            assert tokens <= 10 * max(clean, 50) * searches and len(stretches) <= 24 * searches
            outcomes.add(outcome)
    assert {outcome for outcome in outcomes if isinstance(outcome, bytes)} == {SECRET}
    assert all(issubclass(error, errors.RevealError) for error in outcomes - {SECRET})
    assert errors.StoryChanged in outcomes


def test_raising_from_progress_cancels_the_mending(tiny, key, written):
    story, ticks = written.stories[0], []

    def progress(share):
        ticks.append(share)
        if len(ticks) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        reveal(
            tiny,
            [key],
            story.text[:70] + " zz zz" + story.text[70:],
            [story.row],
            progress=progress,
        )
