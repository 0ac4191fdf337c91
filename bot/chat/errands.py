"""Carries what was begun in a group into the private chat, by a deep link if need be."""

from contextlib import suppress

from telegram.error import TelegramError

from bot.chat import admin, hiding, keyboards, revealing, texts
from bot.chat.api import Api, Unreachable
from bot.chat.turn import Stale, Turn
from bot.errors import Refused
from bot.service.notes import Errand
from bot.values import Place
from stega_core import StegaError

TICKET_PREFIX = "go-"
_NOTICE_SECONDS = 120


async def begin(turn: Turn, errand: Errand) -> None:
    """The group sees nothing, unless the bot can't write to the user."""
    try:
        try:
            await _run(turn, errand)
        except StegaError as error:
            await turn.say(str(error))
    except Unreachable:
        await invite(turn, errand)


async def invite(turn: Turn, errand: Errand) -> None:
    if errand.origin:
        ticket = await turn.notes.put_errand(errand)
        await notice(turn.api, errand.origin, texts.CONTINUE, TICKET_PREFIX + ticket)


async def notice(api: Api, place: Place, text: str, payload: str = "hello") -> None:
    with suppress(TelegramError, Unreachable):
        link = keyboards.link(api.bot.username, payload)
        sent = await api.send(place.chat_id, text, link, message_thread_id=place.topic_id)
        await api.delete_later(sent.chat_id, sent.message_id, _NOTICE_SECONDS)


async def resume(turn: Turn, ticket: str) -> None:
    errand = await turn.notes.errand(ticket)
    if errand is None:
        raise Refused(texts.STALE_LINK)
    await _run(turn, errand)
    await turn.notes.drop_errand(ticket)


async def _run(turn: Turn, errand: Errand) -> None:
    admitted = await turn.access.is_admitted()
    if errand.kind == "exposed" and errand.origin:
        ticket = await turn.notes.put_errand(errand) if admitted and errand.secret else None
        warning = texts.exposed(errand.origin.title, errand.deleted)
        await turn.say(warning, keyboards.exposed(ticket) if ticket else None)
    if not admitted:
        await admin.turn_away(turn)
    elif errand.kind == "hide":
        await hiding.ask(turn, errand.origin)
    elif errand.kind == "reveal" and errand.text:
        await revealing.start(turn, errand.text, errand.origin if turn.here else None)
    elif errand.kind == "reveal":
        await turn.say(texts.REPLY_UNSEEN)


async def hide_anyway(turn: Turn, ticket: str) -> None:
    errand = await turn.notes.errand(ticket)
    if errand is None or errand.kind != "exposed":
        raise Stale
    place = await hiding.allowed(turn, errand.origin)
    await hiding.start(turn, errand.secret, place, [turn.tapped] if turn.tapped else [])
    await turn.notes.drop_errand(ticket)


async def drop(turn: Turn, ticket: str) -> None:
    await turn.notes.drop_errand(ticket)
    await turn.show(texts.CANCELLED)
