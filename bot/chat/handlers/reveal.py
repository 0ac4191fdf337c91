"""From a text that may be a story to a recorded request to read it."""

from telegram import Message

from bot.chat.delivery.secret import announce
from bot.chat.transport.incoming import Incoming, download
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.service import reveal
from bot.values import Place
from bot.values.conversation import Step
from stega_core import MAX_TEXT_CHARS
from stega_core.errors import InvalidInput


async def text_of(turn: Turn, message: Message, typed: str | None = None) -> str:
    """The contents of a message's file, or else its text."""
    if message.document is None:
        return message.text or message.caption or "" if typed is None else typed
    try:
        return (await download(turn.api, message.document, MAX_TEXT_CHARS)).decode("utf-8-sig")
    except UnicodeError:
        raise InvalidInput(texts.NOT_UTF8) from None


async def offered(turn: Turn, incoming: Incoming) -> str:
    """What a /reveal command offers: its own text or file, or what it replies to."""
    text = await text_of(turn, incoming.message, incoming.argument)
    if incoming.replied:  # Words after the command may be a remark, or another part.
        text = f"{await text_of(turn, incoming.replied)}\n\n{text}"
    return text.strip()


async def command(turn: Turn, incoming: Incoming) -> None:
    if text := await offered(turn, incoming):
        await start(turn, text)
    else:
        await turn.say(texts.ASK_STORY)


async def receive(turn: Turn, incoming: Incoming) -> None:
    if text := await text_of(turn, incoming.message, incoming.text):
        await start(turn, text)
    else:
        await turn.say(texts.NOT_A_STORY)


async def start(turn: Turn, text: str, origin: Place | None = None) -> None:
    await announce(turn, await reveal.start(turn, text, origin))


async def unlock(turn: Turn, ticket: str) -> None:
    await announce(turn, await reveal.ask_passphrase(turn, ticket))


async def receive_passphrase(turn: Turn, incoming: Incoming, step: Step) -> None:
    try:
        await reveal.guess(turn, step, incoming.text, incoming.ids)
    finally:
        await turn.discard(*incoming.ids)


async def receive_part(turn: Turn, incoming: Incoming, step: Step) -> None:
    if part := await text_of(turn, incoming.message, incoming.text):
        await announce(turn, await reveal.add_part(turn, step, part))
    else:
        await turn.conversation.drop(Step)
        await turn.say(texts.NOT_A_STORY)
