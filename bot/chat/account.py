"""What users do with what is theirs: /stories, /cancel and /forget."""

from telegram import ReplyKeyboardRemove

from bot.chat import keyboards, texts
from bot.chat.turn import Stale, Turn
from bot.service.notes import Text
from bot.storage import people, requests, stories

_PAGE = 5


async def list_stories(turn: Turn, skip: str = "0") -> None:
    if not (skip.isascii() and skip.isdigit() and len(skip) < 9):
        raise Stale
    found = await turn.db.call(stories.by_author, turn.user_id, int(skip), _PAGE + 1)
    page = list(enumerate(found[:_PAGE], int(skip) + 1))
    names = await turn.db.call(people.names, {reader for s in found for reader in s.read_by})
    entries = "\n\n".join(texts.story_entry(number, story, names) for number, story in page)
    revocable = [(number, story.series) for number, story in page if not story.ended]
    more = int(skip) + _PAGE if len(found) > _PAGE else 0
    await turn.show(entries or texts.NO_STORIES, keyboards.stories(revocable, int(skip), more))


async def revoke(turn: Turn, target: str, skip: str) -> str:
    try:
        story = await turn.db.call(stories.get, bytes.fromhex(target))
    except ValueError:
        raise Stale from None
    if story is None or story.author_id != turn.user_id:
        raise Stale
    await turn.db.call(stories.end, story.series, "revoked")
    await list_stories(turn, skip)
    return texts.REVOKED


async def leave_step(turn: Turn) -> bool:
    """Drops the question that the bot was waiting on, and any transcript on show."""
    step = await turn.notes.step()
    if step:
        await turn.notes.end_step()
        await turn.discard(step.message_id)
    return step is not None


async def cancel(turn: Turn) -> None:
    asked, put_off = await leave_step(turn), await turn.notes.drop_errands()
    queued = await turn.db.call(requests.cancel, user_id=turn.user_id)
    answer = texts.CANCELLED if asked or put_off or queued else texts.NOTHING_TO_CANCEL
    await turn.say(answer, ReplyKeyboardRemove())


async def stop(turn: Turn, request_id: str) -> str:
    if not await turn.db.call(requests.cancel, user_id=turn.user_id, id=request_id):
        raise Stale
    return texts.CANCELLED


async def ask_forget(turn: Turn) -> None:
    await turn.notes.put("forget", Text(text=turn.id))
    await turn.say(texts.CONFIRM_FORGET, keyboards.forget(turn.id))


async def forget(turn: Turn, nonce: str) -> None:
    if await turn.notes.get("forget", Text) != Text(text=nonce):
        raise Stale
    await turn.db.call(people.forget, turn.user_id)
    await turn.show(texts.FORGOTTEN)


async def keep(turn: Turn) -> None:
    await turn.notes.drop("forget")
    await turn.show(texts.CANCELLED)
