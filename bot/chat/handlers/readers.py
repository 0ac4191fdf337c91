"""Choosing who may read: the menu, and Telegram's picker."""

import secrets

from telegram import ReplyKeyboardMarkup, UsersShared

from bot.chat.delivery import talk
from bot.chat.delivery.panel import draw
from bot.chat.handlers.panel import series_in
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, panels, texts
from bot.errors import Stale
from bot.service import readers
from bot.service.talk import pause
from bot.values import Audience
from bot.values.questions import AskReaders, Question


async def _target(turn: Turn, target: str) -> readers.Target:
    return "talk" if target == keyboards.TALK else await series_in(turn, target)


async def menu(turn: Turn, target: str) -> None:
    audience = await readers.of(turn, await _target(turn, target))
    buttons = panels.readers(target, audience, await readers.listed(turn), turn.disguised)
    await turn.show(texts.CHOOSE["readers"](), buttons)


async def _show(turn: Turn, target: readers.Target, shut_out: list[str], picked: bool) -> None:
    warning = outcomes.shut_out(shut_out, turn.disguised)
    if target == "talk":
        await talk.offer_options(turn)
        return await talk.announce(turn, warning)
    if picked or warning:
        await turn.say(f"{texts.SAVED()} {warning}".strip(), await talk.resting_keyboard(turn))
    await draw(turn, target)


async def anyone(turn: Turn, target: str) -> None:
    chosen = await _target(turn, target)
    await _show(turn, chosen, await readers.choose(turn, chosen, Audience()), picked=False)


async def listed(turn: Turn, target: str) -> None:
    chosen, audience = (
        await _target(turn, target),
        Audience(readers=tuple(await readers.listed(turn))),
    )
    await _show(turn, chosen, await readers.choose(turn, chosen, audience), picked=False)


def _question(question: AskReaders) -> tuple[str, ReplyKeyboardMarkup]:
    words = texts.ASK_LEFT_OUT if question.picking in ("except", "nor") else texts.ASK_READERS
    return words(), keyboards.people_picker(question.nonce)


async def named(turn: Turn, target: str, picking: str = "only") -> None:
    chosen = await _target(turn, target)
    await readers.of(turn, chosen)
    if picking not in ("only", "also", "except", "nor"):
        raise Stale
    nonce = 100 + secrets.randbelow(2**30)  # Clear of the owner's pickers.
    where = {"for_talk": True} if chosen == "talk" else {"series": chosen}
    question = AskReaders.model_validate({"nonce": nonce, "picking": picking, **where})
    await turn.conversation.put(question)
    await pause(turn)  # The picker takes its reminder's place.
    await turn.say(*_question(question))


def picked(shared: UsersShared) -> dict[int, str]:
    return {u.user_id: " ".join(filter(None, [u.first_name, u.last_name])) for u in shared.users}


async def receive(turn: Turn, incoming: Incoming, question: AskReaders) -> None:
    shared = incoming.message.users_shared
    if shared is None or shared.request_id != question.nonce:
        await turn.answer(*_question(question))
        return
    shut_out = await readers.pick(turn, question, picked(shared))
    await turn.conversation.drop(Question)
    await _show(turn, readers.target_of(question), shut_out, picked=True)
