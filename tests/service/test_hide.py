import pytest

from bot.errors import Refused
from bot.service import hide, readers, reveal, stories
from bot.values import Place
from bot.values.questions import AskReaders
from stega_core.errors import EmptySecret


def test_a_request_takes_the_users_defaults_and_becomes_a_stored_story(service):
    service.ask(service.author, stories.set_terms, None, readers=(service.member,))
    service.ask(service.author, hide.start, b"x")
    [text] = service.pending(worked=True).outcome.stories
    assert isinstance(service.ask(service.guest, reveal.start, text), reveal.NoSecret)
    assert service.ask(service.member, reveal.start, text) == "queued"
    assert service.pending(worked=True).outcome.secret == b"x"


def test_a_bad_secret_and_a_full_queue_record_nothing(service):
    with pytest.raises(EmptySecret):
        service.ask(service.author, hide.start, b"")
    assert service.pending() is None
    for _ in range(5):
        service.ask(service.author, hide.start, b"x")
    with pytest.raises(Refused, match="own_queue_full"):
        service.ask(service.author, hide.start, b"x")
    assert service.pending() is None


def test_a_story_goes_back_only_to_a_group_that_its_author_is_in(service):
    place = Place(chat_id=service.group)
    assert service.ask(service.author, hide.ask, place) == place
    assert service.ask(service.guest, hide.ask, place) is None


def test_a_voice_note_is_given_the_names_of_the_users_readers_and_groups(service):
    service.ask(service.author, readers.pick, AskReaders(nonce=1), {service.member: "Oyelaran"})
    service.ask(service.author, hide.dictate, b"audio", None, None, ())
    assert service.pending().work.names == ("Oyelaran", "Club")
