"""The circle's own commands and buttons: invitations, rides and daily stories."""

from typing import cast

from bot.chat.handlers.panel import number_in, story_in
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import circle as words
from bot.chat.ui import keyboards, texts
from bot.chat.ui.keyboards import rows
from bot.errors import Stale
from bot.service import admin, chats, circle, slots, stories, waiting
from bot.values import Place, Ride
from bot.values.conversation import Step


async def explain(turn: Turn) -> None:
    page = keyboards.page(turn.deployment.settings.web_url)
    parts = [texts.HELP(), *[texts.PAGE_HELP()] * bool(page), *[words.HELP()] * turn.disguised]
    await turn.say("\n\n".join(parts), rows(page))


async def invite(turn: Turn) -> None:
    link = f"https://t.me/{turn.api.bot.username}?start={await circle.invite(turn)}"
    await turn.say(words.invitation(link, circle.INVITATION_HOURS))


async def join(turn: Turn, code: str) -> bool:
    if (host := await circle.join(turn, code)) is None:
        return False
    await turn.say(words.WELCOME())
    await explain(turn)
    async with turn.addressing(host) as inviter:
        await inviter.say(words.joined(turn.name))
    return True


async def ride(turn: Turn, target: str, kind: str, index: str | None = None) -> None:
    found = await stories.own(turn, story_in(target))
    places = await waiting.places(turn, found, cast(Ride, kind)) if kind in words.RIDES else []
    if len(places) > 1 and index is None:
        choices = keyboards.groups(dict(enumerate(p.title for p in places)), "ride", target, kind)
        await turn.show(texts.WHICH_GROUP(), rows(*choices, keyboards.back(target)))
        return
    if (chosen := number_in(index or "0")) >= len(places):
        raise Stale
    kept = await waiting.start(turn, found, cast(Ride, kind), places[chosen])
    await turn.show(words.waiting(kept), words.withdrawal(kept))
    await turn.discard(*found.panel.message_ids)


async def list_waiting(turn: Turn) -> bool:
    for kept in (found := await waiting.own(turn)):
        await turn.say(words.waiting(kept), words.withdrawal(kept))
    return bool(found)


async def withdraw(turn: Turn, target: str) -> None:
    await waiting.withdraw(turn, story_in(target))
    await turn.show(words.WITHDRAWN())


async def titles(turn: Turn) -> dict[int, str]:
    """Of the admitted groups that the bot is in."""
    allowed = await chats.allowed_groups(turn.deployment)
    return {g: title for g in allowed if (title := await turn.instance.directory.title(g))}


async def ask_slots(turn: Turn, chat_id: str | None = None) -> None:
    await admin.require_owner(turn)
    known = {str(g): Place(chat_id=g, title=title) for g, title in (await titles(turn)).items()}
    if place := known.get(chat_id or "") or (
        next(iter(known.values())) if len(known) == 1 else None
    ):
        await turn.conversation.put(Step(awaits="slots", place=place))
        await turn.say(f"{place.title}: {words.ASK_SLOTS()}")
    else:
        choices = keyboards.groups({p.chat_id: p.title for p in known.values()}, "slots")
        await turn.say(texts.WHICH_GROUP() if known else texts.NO_GROUPS(), rows(*choices))


async def receive_slots(turn: Turn, incoming: Incoming, step: Step) -> None:
    await slots.set_for(turn, step.place.chat_id if step.place else 0, incoming.text)
    await turn.conversation.drop(Step)
    turn.in_view.clear()  # It is only times.
    await turn.say(texts.SAVED())
