import asyncio

import pytest

from bot.errors import NotSent, Refused
from bot.service import post, stories
from bot.values import Place


def deliver(service, series, failure=None):
    sent = []

    async def send(chat_id, text):
        if failure:
            raise failure
        sent.append((chat_id, text))
        return 1, False

    service.ask(service.author, stories.post_to, series, 0)
    request = service.pending()
    return asyncio.run(post.deliver(service.last, request, request.work, send)).code, sent


def test_a_story_is_posted_once_and_then_opens_only_for_the_group(service):
    series, text = service.story()
    assert service.may_read(service.guest)
    assert deliver(service, series) == ("posted", [(service.group, text)])
    assert service.may_read(service.member) and not service.may_read(service.guest)
    with pytest.raises(Refused, match="already_posted"):
        deliver(service, series)


@pytest.mark.parametrize(
    ("failure", "code"), [(post.InDoubt, "maybe_posted"), (NotSent, "not_posted")]
)
def test_a_failed_post_can_be_asked_for_again_and_never_widens_the_audience(service, failure, code):
    series, _ = service.story()
    assert deliver(service, series, failure) == (code, [])
    assert not service.may_read(service.guest)
    assert deliver(service, series)[0] == "posted"


def test_someone_who_has_left_cannot_post(service):
    series, _ = service.story()
    service.directory.members[service.group].remove(service.author)
    with pytest.raises(Refused, match="not_in_group"):
        deliver(service, series)


def test_a_part_in_doubt_holds_up_no_other_and_a_second_tap_sends_only_that_one(service):
    series, _ = service.story()
    sent, codes = [], []

    async def send(chat_id, text):
        sent.append(text)
        if len(sent) == 1:
            raise post.InDoubt
        return len(sent), False

    for _ in range(2):
        service.ask(service.author, post.start, series, "abc", Place(chat_id=service.group))
        request = service.pending()
        codes.append(asyncio.run(post.deliver(service.last, request, request.work, send)).code)
    assert (sent, codes) == (list("abca"), ["maybe_posted", "posted"])
