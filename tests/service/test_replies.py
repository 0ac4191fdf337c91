"""In the circle, a reply goes to a conversation's members and shows what it answers."""

import pytest

from bot.service import stories, talk
from bot.storage import people
from bot.values import Route

THIRD, FOURTH = 5, 6


@pytest.fixture
def teller(teller):
    teller.run(people.set_admitted, {THIRD: "Third", FOURTH: "Fourth"}, True)
    return teller


def exchange(teller, **way):
    """The guest answers the author, whose message was for them and the third."""
    series = teller.send(teller.author, b"At six?", readers=(teller.guest, THIRD))
    teller.tell()
    [reading] = teller.read(teller.guest)
    route = teller.ask(teller.guest, talk.way_back, reading.message_id, **way)
    teller.send(teller.guest, b"Yes", route=route)
    teller.tell()
    return series


@pytest.mark.parametrize("to_author", [False, True])
def test_a_reply_reaches_the_members_or_the_author_alone_and_nobody_else(teller, to_author):
    exchange(teller, to_author=to_author)
    [reply] = teller.read(teller.author)
    assert (reply.secret, reply.result.answers.name) == (b"Yes", "Author")
    assert reply.result.answers.words == "At six?"
    third = [reading.secret for reading in teller.read(THIRD)]
    assert third == ([b"At six?"] if to_author else [b"At six?", b"Yes"])
    assert not teller.read(FOURTH)


def test_a_revoked_message_is_not_quoted(teller):
    teller.ask(teller.author, stories.revoke, exchange(teller))
    [reply] = teller.read(THIRD)
    assert (reply.secret, reply.result.answers) == (b"Yes", None)


def test_a_message_that_may_not_be_copied_is_named_but_not_quoted(teller):
    teller.ask(teller.author, stories.set_terms, None, protected=True)
    exchange(teller)
    answers = teller.read(THIRD)[1].result.answers
    assert (answers.name, answers.words) == ("Author", "")


@pytest.mark.parametrize("talking_to", [None, (1, THIRD), (1, THIRD, FOURTH)])
def test_the_line_after_a_reply_is_offered_to_its_readers_unless_they_are_the_conversations(
    teller, talking_to
):
    if talking_to:
        teller.ask(teller.guest, talk.start, Route(readers=talking_to))
    exchange(teller)
    found = teller.ask(teller.guest, talk.current)
    assert found.route.readers == (teller.author, THIRD) and not found.route.answers
    assert talk.is_on(found) is (talking_to == (1, THIRD))


def test_a_reader_is_told_that_the_sender_has_left_the_circle(teller):
    exchange(teller)
    teller.run(people.set_admitted, {teller.author: "Author"}, False)
    assert [reading.result.sender.has_left for reading in teller.read(THIRD)] == [True, False]
