"""/talk, and the messages that are secrets with no /hide: replies, and those of a conversation."""

from telegram import ReplyKeyboardRemove

from bot.chat.delivery.talk import announce
from bot.chat.handlers import handoff, hide, readers, reveal
from bot.chat.handlers.panel import number_in
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, texts
from bot.chat.ui import talk as words
from bot.errors import Stale
from bot.service import post, talk
from bot.service.readers import names
from bot.values import Route
from bot.values.conversation import Talk
from bot.values.deferred import Deferred, HeldSecret
from bot.values.questions import AskSecret, route_of


async def command(turn: Turn) -> None:
    """Any earlier conversation ends first, so there is no moment with two audiences."""
    if await talk.leave(turn):
        await turn.say(words.LEFT(), ReplyKeyboardRemove())
    places = await post.places(turn)
    if len(places) == 1:
        await choose(turn, words.key_of(places[0]))
    elif places:
        await turn.say(texts.WHICH_GROUP(), words.places(places))
    else:
        await turn.say(outcomes.words("no_group") if turn.disguised else words.NO_GROUPS())


async def choose(turn: Turn, key: str) -> None:
    place = next((known for known in await post.places(turn) if words.key_of(known) == key), None)
    if place is None:
        raise Stale
    if await talk.current(turn):
        await turn.say(words.LEFT(), ReplyKeyboardRemove())
    await talk.prepare(turn, place)
    await readers.menu(turn, keyboards.TALK)


async def leave(turn: Turn, incoming: Incoming) -> None:
    """The reminder's key sends the readers' names after the command."""
    left = await talk.leave(turn)
    await turn.discard(*incoming.ids)
    await turn.answer(words.LEFT() if left else texts.NOTHING_TO_CANCEL(), ReplyKeyboardRemove())


async def ask_reply(turn: Turn, message_id: str, whom: str = "members") -> None:
    route = await talk.way_back(turn, number_in(message_id), to_author=whom == "author")
    if route is None:
        raise Stale
    await turn.conversation.put(AskSecret(route=route))
    await turn.say(words.ask_reply(route, await names(turn, route)))


async def answered(turn: Turn, incoming: Incoming) -> Route | None:
    """The way back, if the message is a reply to a revealed secret."""
    replied = incoming.replied
    route = await talk.way_back(turn, replied.message_id) if replied else None
    if route is None or await reveal.holds_story(turn, incoming):
        return None
    asked = route_of(await turn.conversation.question())
    if (
        asked and route.readers and asked.readers == route.readers[:1]
    ):  # They chose the author alone.
        return route.model_copy(update={"readers": asked.readers})
    return route


async def receive(turn: Turn, incoming: Incoming, found: Talk) -> None:
    message = incoming.message
    if message.forward_origin or message.external_reply or await reveal.holds_story(turn, incoming):
        await reveal.receive(turn, incoming)
    elif incoming.replied:  # It is meant for somebody, who may not be these readers.
        await turn.answer(words.NO_WAY_BACK())
    elif talk.is_on(found) or message.voice or hide.objection(incoming):
        await hide.take(turn, incoming, incoming.text, None, found.route)  # A note is confirmed.
        await talk.keep_on(turn)
    else:
        secret, label = await hide.secret_in(turn, incoming, incoming.text)
        held = HeldSecret(secret=secret, label=label, route=found.route)
        ticket = await turn.conversation.put_off(held)
        await turn.discard(*incoming.ids)
        question, buttons = words.lapsed(found.route, await names(turn, found.route), ticket)
        changes = map(outcomes.words, incoming.changes(incoming.text))
        await turn.answer(" ".join([*changes, question]), buttons)


async def resume(turn: Turn, ticket: str) -> None:
    if route := (await handoff.hide_anyway(turn, ticket)).route:
        await talk.start(turn, route)
        await announce(turn)


async def drop(turn: Turn, ticket: str) -> None:
    if not await turn.conversation.drop(Deferred, ticket):
        raise Stale
    await talk.leave(turn)
    await turn.discard(turn.tapped)
    await turn.say(words.LEFT(), ReplyKeyboardRemove())
