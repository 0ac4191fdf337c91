"""What users do with what is theirs: /stories, /cancel and /forget."""

from telegram import ReplyKeyboardRemove

from bot.chat.handlers import circle
from bot.chat.handlers.panel import number_in, story_in
from bot.chat.turn import Turn
from bot.chat.ui import circle as circle_words
from bot.chat.ui import keyboards, summaries, texts
from bot.chat.ui.talk import LEFT
from bot.errors import Stale
from bot.service import admin, requests, stories, talk
from bot.values.conversation import Text
from bot.values.deferred import Deferred
from bot.values.questions import AskApproval, AskLock, Question

_PAGE = 5
_LAST_WORD_SECONDS = 60
"""Until the last message goes from a chat of the circle that was cleared."""


async def list_stories(turn: Turn, skip: str = "0") -> None:
    found, names = await stories.written(turn, first := number_in(skip), _PAGE + 1)
    page = list(enumerate(found[:_PAGE], first + 1))
    entries = "\n\n".join(summaries.story_entry(number, story, names) for number, story in page)
    revocable = [(number, story.series) for number, story in page if not story.ended]
    more = first + _PAGE if len(found) > _PAGE else 0
    await turn.show(entries or texts.NO_STORIES(), keyboards.stories(revocable, first, more))


async def show_stories(turn: Turn) -> None:
    if not await circle.list_waiting(turn) or (await stories.written(turn, 0, 1))[0]:
        await list_stories(turn)


async def revoke(turn: Turn, target: str, skip: str) -> str:
    await stories.revoke(turn, story_in(target))
    await list_stories(turn, skip)
    return texts.REVOKED()


async def ask_revoke_all(turn: Turn) -> None:
    await turn.conversation.put(Text(text=turn.id), "revoke")
    await turn.say(*circle_words.ask_revoke(turn.id, await admin.is_owner(turn)))


async def revoke_all(turn: Turn, nonce: str, whose: str) -> None:
    if await turn.conversation.get(Text, "revoke") != Text(text=nonce):
        raise Stale
    await stories.revoke_all(turn, turn.tapped, whole_circle=whose == "circle")
    await turn.conversation.drop(Text, "revoke")
    shown = await turn.show(circle_words.ALL_REVOKED())
    await turn.deleter.later(turn.user_id, shown, _LAST_WORD_SECONDS)


async def drop_question(turn: Turn) -> bool:
    """Drops the question that the bot was waiting on, and any transcript on show.

    Its answer may come all the same, and must not pass for a message of a conversation.
    """
    question = await turn.conversation.question()
    if question:
        await turn.conversation.drop(Question)
        await talk.pause(turn)
    if isinstance(question, AskApproval | AskLock):
        await turn.discard(question.message_id)
    return question is not None


async def cancel(turn: Turn) -> None:
    asked, put_off = await drop_question(turn), await turn.conversation.drop(Deferred)
    queued, left = await requests.cancel(turn), await talk.leave(turn)
    answer = texts.CANCELLED() if asked or put_off or queued else texts.NOTHING_TO_CANCEL()
    await turn.say(f"{texts.CANCELLED()} {LEFT()}" if left else answer, ReplyKeyboardRemove())


async def stop(turn: Turn, request_id: str) -> str:
    if not await requests.cancel(turn, id=request_id):
        raise Stale
    return texts.CANCELLED()


async def ask_forget(turn: Turn) -> None:
    if (
        await talk.leave(turn) and not turn.outsider
    ):  # Afterwards no message could take its reminder away.
        await turn.say(LEFT(), ReplyKeyboardRemove())
    await turn.conversation.put(Text(text=turn.id), "forget")
    asked = await turn.say(texts.CONFIRM_FORGET(), keyboards.forget(turn.id))
    if turn.outsider:
        await turn.deleter.later(turn.user_id, asked.message_id, Question.seconds)


async def forget(turn: Turn, nonce: str) -> None:
    if await turn.conversation.get(Text, "forget") != Text(text=nonce):
        raise Stale
    await stories.forget(turn, keep=turn.tapped)
    if turn.tapped:  # A new message would be noted, with the user's id.
        await turn.api.edit(turn.user_id, turn.tapped, texts.FORGOTTEN())
        if turn.disguised:
            await turn.deleter.later(turn.user_id, turn.tapped, _LAST_WORD_SECONDS)


async def keep(turn: Turn) -> None:
    for asked in ("forget", "revoke"):
        await turn.conversation.drop(Text, asked)
    await turn.show(texts.CANCELLED())
