import pytest

from bot.errors import Refused, Stale
from bot.service import readers, stories
from bot.values.questions import AskReaders


def test_readers_change_in_place_and_revoking_ends_the_story(service):
    series, _ = service.story()
    service.ask(
        service.author,
        readers.pick,
        AskReaders(nonce=1, series=series),
        {service.guest: "Guest"},
    )
    assert service.ask(service.author, stories.view, series).readers == {service.guest: "Guest"}
    assert service.may_read(service.guest) and not service.may_read(service.member)
    service.ask(service.author, stories.revoke, series)
    [story], _ = service.ask(service.author, stories.written, 0, 5)
    assert (story.ended, story.rows) == ("revoked", ())
    assert not service.may_read(service.guest)


@pytest.mark.parametrize("use_case", ["revoke", "set_terms", "set_style", "own"])
def test_only_its_author_manages_a_story(service, use_case):
    series, _ = service.story()
    with pytest.raises(Stale):
        service.ask(service.member, getattr(stories, use_case), series)


def test_a_story_that_is_being_written_again_cannot_be_changed(service):
    series, _ = service.story(read_once=True)
    service.ask(service.author, stories.set_style, series, profile="compact")
    work = service.pending().work
    assert (work.secret, work.style.profile, work.terms.read_once) == (b"kept", "compact", True)
    with pytest.raises(Refused, match="busy"):
        service.ask(service.author, stories.set_terms, series, read_once=False)


def test_forgetting_erases_the_users_stories(service):
    service.story()
    service.ask(service.author, stories.forget)
    assert service.ask(service.author, stories.written, 0, 5) == ([], {})
    assert not service.may_read(service.member)
