"""A disguised bot's one face for outsiders, and /story for everyone."""

from contextlib import suppress

from telegram import ReplyKeyboardRemove

from bot.chat.handlers import admin, circle
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import storyteller, texts
from bot.chat.ui.locale import speaking
from bot.errors import Refused
from bot.service import cover, talk
from bot.service.admin import INVITATION_PREFIX
from bot.values import Place
from bot.values.questions import Question
from stega_core.errors import InvalidPrompt


async def _ask(turn: Turn, incoming: Incoming, place: Place | None) -> str | None:
    """The refusal, if there is one."""
    try:
        await cover.ask(
            turn, incoming.argument, place, incoming.message.message_id, turn.app_locale
        )
    except InvalidPrompt:
        return storyteller.BAD_TOPIC()
    except Refused as refusal:
        return storyteller.REFUSALS[str(refusal)]()
    return None


async def in_private(turn: Turn, incoming: Incoming) -> None:
    turn.in_view.clear()  # A topic.
    if refusal := await _ask(turn, incoming, None):
        await turn.say(refusal)


async def in_group(turn: Turn, incoming: Incoming, place: Place) -> None:
    with speaking(turn.app_locale):  # Only the circle can choose another, so that would show.
        refusal = await _ask(turn, incoming, place)
    if refusal:
        await turn.api.send(place.chat_id, refusal, message_thread_id=place.topic_id)


async def handle(turn: Turn, incoming: Incoming, edited: bool) -> None:
    """An outsider's private message. It is never searched, so a carrier is as any text."""
    command, payload = incoming.command, incoming.argument.strip()
    asked = [await turn.conversation.drop(Question), await talk.leave(turn)]  # While in the circle.
    if any(asked) and turn.in_view:
        await turn.say(texts.STILL_HERE(), ReplyKeyboardRemove())
    if edited:
        return
    if command == "start" and payload.startswith(INVITATION_PREFIX):
        with suppress(Refused):
            return await admin.become_owner(turn, payload)
    elif command == "start" and payload and await circle.join(turn, payload):
        return
    if command == "story":
        await in_private(turn, incoming)
    elif command in ("start", "help"):
        await turn.say(storyteller.GREETING())
    else:
        await turn.say(storyteller.UNKNOWN_COMMAND() if command else storyteller.CHATTER())
