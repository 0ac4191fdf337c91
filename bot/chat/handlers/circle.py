"""The circle's own commands and buttons: rides and daily stories."""

from dataclasses import replace

from bot.chat.delivery import notice, receipt
from bot.chat.handlers.panel import number_in, story_in
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import circle as words
from bot.chat.ui import keyboards, texts
from bot.chat.ui.keyboards import button, rows
from bot.chat.ui.talk import key_of
from bot.errors import Stale
from bot.service import admin, chats, post, slots, stories, waiting
from bot.values.questions import AskTimes, Question

_MOST_LISTED = 10


async def explain(turn: Turn) -> None:
    await turn.say(*await notice.explanation(turn))


async def ride(turn: Turn, target: str, index: str | None = None) -> None:
    found = await stories.own(turn, story_in(target))
    places = found.panel.places
    if len(places) > 1 and index is None:
        choices = keyboards.groups(dict(enumerate(p.title for p in places)), "ride", target)
        await turn.show(texts.WHICH_GROUP(), rows(*choices, keyboards.back(target)))
        return
    if (chosen := number_in(index or "0")) >= len(places):
        raise Stale
    await receipt.draw(turn, await waiting.start(turn, found, places[chosen]), places[chosen].title)
    await turn.discard(*found.panel.message_ids)


async def list_waiting(turn: Turn) -> bool:
    """The newest, which an author is likeliest to withdraw."""
    for kept in (found := await waiting.own(turn))[-_MOST_LISTED:]:
        await receipt.draw(replace(turn, tapped=None), kept.series, kept.place.title)
    if len(found) > _MOST_LISTED:
        await turn.say(words.more_waiting(len(found) - _MOST_LISTED))
    return bool(found)


async def withdraw(turn: Turn, target: str) -> None:
    await waiting.withdraw(turn, story_in(target))
    await turn.show(words.WITHDRAWN())


async def titles(turn: Turn) -> dict[int, str]:
    """Of the admitted groups that the bot is in."""
    allowed = await chats.allowed_groups(turn.deployment)
    return {g: title for g in allowed if (title := await turn.instance.directory.title(g))}


async def ask_slots(turn: Turn, key: str | None = None) -> None:
    await admin.require_owner(turn)
    places = await post.with_topics(turn, await chats.allowed_groups(turn.deployment))
    chosen = [place for place in places if key in (None, key_of(place))]
    if len(chosen) == 1:
        await turn.conversation.put(AskTimes(place=chosen[0]))
        await turn.say(f"{chosen[0].title}: {words.ASK_SLOTS()}")
    else:
        choices = ([button(place.title, "slots", key_of(place))] for place in places[:80])
        await turn.say(texts.WHICH_GROUP() if places else texts.NO_GROUPS(), rows(*choices))


async def receive_slots(turn: Turn, incoming: Incoming, question: AskTimes) -> None:
    understood = await slots.set_for(turn, question.place, incoming.text)
    await turn.conversation.drop(Question)
    turn.in_view.clear()  # It is only times.
    await turn.say(f"{texts.SAVED()} {understood}".strip())
