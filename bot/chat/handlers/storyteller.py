"""A disguised bot's one face for outsiders, and /story for everyone."""

from contextlib import suppress

from bot.chat.handlers import admin
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import storyteller
from bot.chat.ui.locale import speaking
from bot.errors import Refused
from bot.service import cover, invitations, talk
from bot.service.admin import INVITATION_PREFIX
from bot.values import Place
from bot.values.questions import Question
from stega_core.errors import InvalidPrompt

COMMANDS = ("start", "help", "story")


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
    if any(asked):  # Then it may be a secret.
        await turn.discard(*turn.in_view)
    if edited:
        return
    if command == "start" and payload.startswith(INVITATION_PREFIX):
        with suppress(Refused):
            await admin.become_owner(turn, payload)
            return turn.deleter.track(turn.user_id, incoming.message.message_id)
    if command == "story":
        await in_private(turn, incoming)
    elif command in ("start", "help"):
        await turn.say(storyteller.GREETING())
        if command == "start" and payload:
            username, message_id = incoming.message.chat.username, incoming.message.message_id
            await invitations.apply(turn, payload, username, turn.app_locale, message_id)
    else:
        await turn.say(storyteller.UNKNOWN_COMMAND() if command else storyteller.CHATTER())
