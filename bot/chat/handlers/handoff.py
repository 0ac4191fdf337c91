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
from bot.values.conversation import Handoff
from stega_core import StegaError

TICKET_PREFIX = "go-"
_NOTICE_SECONDS = 120


async def begin(turn: Turn, handoff: Handoff) -> None:
    """The group sees nothing, unless the bot can't write to the user."""
    try:
        try:
            await _run(turn, handoff)
        except StegaError as error:
            await turn.say(outcomes.error(error))
    except Unreachable:
        if turn.disguised and handoff.kind == "exposed":
            raise  # The warning waits until its user can be written to.
        await invite(turn, handoff)


async def invite(turn: Turn, handoff: Handoff) -> None:
    if handoff.origin:
        ticket = await turn.conversation.put_off(handoff)
        gone = handoff.kind != "exposed" or (handoff.deleted and not handoff.album)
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
    handoff = await turn.conversation.get(Handoff, ticket)
    if handoff is None:
        raise Refused("stale_link")
    await _run(turn, handoff)
    await turn.conversation.drop(Handoff, ticket)


async def _run(turn: Turn, handoff: Handoff) -> None:
    admitted = await turn.access.is_admitted()
    if handoff.kind == "exposed" and handoff.origin:
        ticket = await turn.conversation.put_off(handoff) if admitted and handoff.secret else None
        seen = texts.exposed(handoff.command, handoff.origin.title, handoff.deleted, handoff.album)
        warning = " ".join([seen, *map(outcomes.words, handoff.changes if ticket else ())])
        await turn.say(warning, keyboards.hide_anyway(ticket) if ticket else None)
    if not admitted:
        await admin.turn_away(turn)
    elif handoff.kind == "hide":
        await ask(turn, handoff.origin)
    elif handoff.kind == "reveal" and handoff.text:
        await reveal.start(turn, handoff.text, handoff.origin if turn.here else None)
    elif handoff.kind == "reveal":
        await turn.say(texts.REPLY_UNSEEN())


async def hide_anyway(turn: Turn, ticket: str) -> None:
    held = await turn.conversation.get(Handoff, ticket)
    if held is None or held.kind not in ("exposed", "changed"):
        raise Stale
    place, shown = await post.automatic(turn, held.origin), [*held.message_ids]
    if turn.tapped:
        shown.append(turn.tapped)
    await hide.start(turn, held.secret, place, shown, held.label, held.route)
    await turn.discard(*shown)
    await turn.conversation.drop(Handoff, ticket)


async def drop(turn: Turn, ticket: str) -> None:
    if held := await turn.conversation.get(Handoff, ticket):
        await turn.discard(*held.message_ids)
    await turn.conversation.drop(Handoff, ticket)
    await turn.show(texts.CANCELLED())
