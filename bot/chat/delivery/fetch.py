"""Fetches a story that this bot posted. A bot can read an old message only by forwarding it."""

from functools import partial

from telegram.error import BadRequest, TelegramError

from bot.chat.delivery.post import stop_in_doubt
from bot.chat.transport.incoming import text_in
from bot.chat.turn import Turn
from bot.errors import Unreachable
from bot.service.post import InDoubt
from bot.values import Posted
from bot.values.work import Failure, Fetch, Outcome

GONE = "message_gone"


async def _text_of(turn: Turn, posted: Posted, user_id: int) -> str:
    forward = partial(
        turn.api.bot.forward_message,
        user_id,
        posted.chat_id,
        posted.message_id or 0,
        disable_notification=True,
    )
    copy = await turn.api.call(forward, 20, stop_in_doubt)
    await turn.deleter.later(user_id, copy.message_id, 0)
    return text_in(copy)


async def fetch(turn: Turn, work: Fetch) -> Outcome:
    for user_id in work.through:
        try:
            return Outcome(stories=tuple([await _text_of(turn, p, user_id) for p in work.posts]))
        except Unreachable:  # They have never written to this bot.
            continue
        except (TelegramError, InDoubt) as error:
            if isinstance(error, BadRequest) and "not found" in error.message:
                return Outcome(failure=Failure(code=GONE))
            break
    return Outcome(failure=Failure(code="not_fetched"))
