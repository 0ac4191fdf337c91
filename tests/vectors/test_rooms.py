import json

from tests.vectors import rooms


def test_the_key_schedule_and_a_stored_book_are_as_they_were_frozen():
    rooms.check_keys(rooms.PythonCore())
    book = json.loads(rooms.FILE.read_bytes())["book"]
    assert rooms.plain(rooms.book_of(book)) == book


def test_invitations_are_as_they_were_frozen():
    rooms.check_invitations(rooms.PythonCore())


def test_a_rooms_frozen_stories_open_on_their_days_and_no_others(model):
    rooms.check_stories(rooms.PythonCore(model))
