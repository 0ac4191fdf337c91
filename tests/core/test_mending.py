"""A damaged copy opens where it can, at a bounded cost, and never gives a wrong secret."""

import textwrap
from random import Random

import pytest

from stega_core import digests, errors, locate, open_with_passphrase, passphrase, reveal
from stega_core.hiding import hide_with
from stega_core.mending.passages import passages
from stega_core.mending.starts import starts
from stega_core.versions import FORMAT_2
from stega_lab.measure import damage

SECRET = b"\xffthe key"


@pytest.fixture(scope="module")
def written(tiny, key):
    return {
        version: [hide_with(Random(n), tiny, key, SECRET, version=version)[0] for n in range(4)]
        for version in (1, 2)
    }


def fetched(key, story, copy):
    """As the bot does it: by the digests, before any model work."""
    found = {story.row.digest, story.row.spare_digest} & digests([key], copy)
    assert bool(found) == bool(locate([key], copy, [story.row]))
    return [story.row] if found else []


@pytest.mark.parametrize("harm", damage.SLIPS | damage.BREAKS)
def test_each_kind_of_damage_is_mended(tiny, key, written, version, harm, work):
    rng, results = Random(1), []
    for story in written[version] * (3 if harm in damage.SLIPS else 1):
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
    [story] = hide_with(Random(1), tiny, key, SECRET, begin=begin)
    for right, wrong in (("after", "aftre"), ("to the", "tothe"), ("We w", "we w")):
        copy = f"Ann wrote:\n{story.text.replace(right, wrong, 1)}"
        assert reveal(tiny, [key], copy, fetched(key, story, copy)).secret == SECRET


def test_a_passphrase_story_is_mended_and_says_so(tiny, version, stretches):
    [text] = passphrase.hide_with(Random(2), tiny, "pass", SECRET, version=version)
    assert not open_with_passphrase(tiny, "pass", textwrap.fill(text, 50)).mended
    middle = text.index(" ", len(text) // 2)
    for copy in (damage.broken(text, 40), text[:middle] + text[middle + 1 :]):
        opened = open_with_passphrase(tiny, "pass", copy)
        assert (opened.secret, opened.mended) == (SECRET, True)


def test_a_headers_date_and_time_start_no_story():
    text = "Ann Lee, [27.12.2026 07:41]\n9:30 came. It rained."
    words = [text[start.offset :].split()[0] for start in starts(text, 0, len(text))]
    assert words == ["Ann", "Lee,", "9:30", "It"]


def test_any_damage_gives_the_secret_or_a_clear_error_at_a_bounded_cost(
    tiny, key, written, version, work, stretches
):
    rng, story = Random(2), written[version][0]
    [text] = passphrase.hide_with(Random(2), tiny, "pass", SECRET, version=version)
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
            searches = len(passages(FORMAT_2.clean(copy))) if original is text else 1
            assert tokens <= 10 * clean * searches and len(stretches) <= 7 * searches
            outcomes.add(outcome)
    assert {outcome for outcome in outcomes if isinstance(outcome, bytes)} == {SECRET}
    assert all(issubclass(error, errors.RevealError) for error in outcomes - {SECRET})
    assert errors.StoryChanged in outcomes


def test_raising_from_progress_cancels_the_mending(tiny, key, written):
    story, ticks = written[2][0], []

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
