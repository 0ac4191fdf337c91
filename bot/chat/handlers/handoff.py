"""Carries what was begun in a group into the private chat, by a deep link if need be."""

from contextlib import suppress

from telegram.error import TelegramError

from bot.chat.handlers import admin, reveal
from bot.chat.handlers.hide import ask
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, texts
from bot.errors import Refused, Stale, Unreachable
from bot.service import hide, post
from bot.values import Place
from bot.values.deferred import (
    Deferred,
    FromGroup,
    HeldSecret,
    HideInGroup,
    OwedWarning,
    RevealInGroup,
)
from bot.values.questions import AskSecret
from stega_core import StegaError

TICKET_PREFIX = "go-"
_NOTICE_SECONDS = 120


async def begin(turn: Turn, handoff: FromGroup) -> None:
    """The group sees nothing, unless the bot can't write to the user."""
    try:
        try:
            await _run(turn, handoff)
        except StegaError as error:
            await turn.say(outcomes.error(error))
    except Unreachable:
        if turn.disguised and isinstance(handoff, OwedWarning):
            raise  # The warning waits until its user can be written to.
        await invite(turn, handoff)


async def invite(turn: Turn, handoff: FromGroup) -> None:
    ticket = await turn.conversation.put_off(handoff)
    gone = not isinstance(handoff, OwedWarning) or (handoff.deleted and not handoff.album)
    await notice(
        turn, handoff.origin, texts.publicly(texts.CONTINUE(), gone), TICKET_PREFIX + ticket
    )


async def notice(turn: Turn, place: Place, text: str, payload: str = "hello") -> None:
    if turn.disguised:  # It would give the user away.
        return
    with suppress(TelegramError, Unreachable):
        link = keyboards.link(turn.api.bot.username, payload)
        sent = await turn.api.send(place.chat_id, text, link, message_thread_id=place.topic_id)
        await turn.deleter.later(sent.chat_id, sent.message_id, _NOTICE_SECONDS)


async def resume(turn: Turn, ticket: str) -> None:
    handoff = await turn.conversation.get(Deferred, ticket)
    if not isinstance(handoff, FromGroup):
        raise Refused("stale_link")
    await _run(turn, handoff)
    await turn.conversation.drop(Deferred, ticket)


async def _run(turn: Turn, handoff: FromGroup) -> None:
    admitted = await turn.access.is_admitted()
    if isinstance(handoff, OwedWarning):
        await _warn(turn, handoff, admitted)
    if not admitted:
        await admin.turn_away(turn)
    elif isinstance(handoff, HideInGroup):
        await ask(turn, handoff.origin)
    elif isinstance(handoff, RevealInGroup) and handoff.text:
        await reveal.start(turn, handoff.text, handoff.origin if turn.here else None)
    elif isinstance(handoff, RevealInGroup):
        await turn.say(texts.REPLY_UNSEEN())


async def _warn(turn: Turn, seen: OwedWarning, admitted: bool) -> None:
    warning, buttons = (
        texts.exposed(seen.command, seen.origin.title, seen.deleted, seen.album),
        None,
    )
    if admitted and seen.secret:
        held = HeldSecret(secret=seen.secret, label=seen.label, origin=seen.origin)
        buttons = keyboards.hide_anyway(await turn.conversation.put_off(held))
        warning = " ".join([warning, *map(outcomes.words, seen.changes)])
    await turn.say(warning, buttons)


async def hide_anyway(turn: Turn, ticket: str) -> HeldSecret:
    """It goes to those whom the tapped message names, whatever has happened since."""
    if (held := await turn.conversation.get(HeldSecret, ticket)) is None:
        raise Stale
    place = await post.automatic(turn, held.origin)
    shown = [*held.message_ids, *filter(None, [turn.tapped])]
    await hide.start(turn, held.secret, place, shown, held.label, held.route)
    await turn.discard(*shown)
    await _settle(turn, ticket, held)
    return held


async def _settle(turn: Turn, ticket: str, held: HeldSecret) -> None:
    await turn.conversation.drop(Deferred, ticket)
    if await turn.conversation.question() == AskSecret(place=held.origin, route=held.route):
        await turn.conversation.drop(AskSecret)


async def drop(turn: Turn, ticket: str) -> None:
    if held := await turn.conversation.get(HeldSecret, ticket):
        await turn.discard(*held.message_ids)
        await _settle(turn, ticket, held)
    await turn.show(texts.CANCELLED())
