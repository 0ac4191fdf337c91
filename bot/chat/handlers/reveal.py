"""From a text that may be a story to a recorded request to read it."""

from contextlib import suppress

from telegram import ExternalReplyInfo, Message

from bot.chat.delivery.secret import announce
from bot.chat.handlers.account import drop_question
from bot.chat.transport.files import download
from bot.chat.transport.incoming import Incoming, text_in
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.service import lookup, requests, reveal
from bot.values import Place
from bot.values.questions import AskParts, AskPassphrase, Question, route_of
from stega_core import MAX_TEXT_CHARS
from stega_core.errors import InvalidInput, MissingParts


async def _contents(turn: Turn, holder: Message | ExternalReplyInfo) -> str:
    if holder.document is None or holder.animation:
        return ""
    try:
        return (await download(turn.api, holder.document, MAX_TEXT_CHARS)).decode("utf-8-sig")
    except UnicodeError:
        raise InvalidInput(texts.NOT_UTF8()) from None


async def offered(turn: Turn, incoming: Incoming) -> str:
    """All that may be a story: what it quotes or /reveal replies to, its files, and its words."""
    message, holders, words = incoming.message, list[Message | ExternalReplyInfo](), []
    if message.external_reply:
        holders, words = [message.external_reply], [message.quote.text if message.quote else ""]
    elif incoming.command and incoming.replied:
        holders, words = [incoming.replied], [text_in(incoming.replied)]
    words.append(incoming.argument)  # Words after the command may be a remark, or another part.
    files = []
    for holder in [*holders, *incoming.messages]:
        try:
            files.append(await _contents(turn, holder))
        except InvalidInput:
            if not "".join(words).strip():  # Else the story may be in the caption.
                raise
    return "\n\n".join([*files, *words]).strip()


async def receive(turn: Turn, incoming: Incoming) -> None:
    if text := await offered(turn, incoming):
        await start(turn, text, forwarded=bool(incoming.message.forward_origin))
    else:
        await turn.answer(texts.ASK_STORY() if incoming.is_bare else texts.NOT_A_STORY())


async def change_subject(turn: Turn) -> None:
    """A reply that is typed after the next secret would seem to be to that one."""
    if route_of(await turn.conversation.question()):
        await drop_question(turn)


async def start(
    turn: Turn, text: str, origin: Place | None = None, *, forwarded: bool = False
) -> None:
    """A message that is known to be a story holds nothing to warn of."""
    await change_subject(turn)
    try:
        started = await reveal.start(turn, text, origin)
    except MissingParts:
        turn.in_view.clear()
        raise
    if not isinstance(started, reveal.NoSecret):
        turn.in_view.clear()
    await announce(turn, started, text * forwarded)


async def holds_story(turn: Turn, incoming: Incoming) -> bool:
    """One that this user may read, or that a bot told, where a secret was expected."""
    with suppress(InvalidInput):
        text = await offered(turn, incoming)
        return bool(await lookup.find(turn, text)) or await lookup.was_told(turn, text)
    return False


async def unlock(turn: Turn, ticket: str) -> None:
    await announce(turn, await reveal.ask_passphrase(turn, ticket))


async def receive_passphrase(turn: Turn, incoming: Incoming, question: AskPassphrase) -> None:
    try:
        await reveal.guess(turn, question, incoming.text, incoming.ids)
    finally:
        await turn.discard(*incoming.ids)


async def receive_part(turn: Turn, incoming: Incoming, question: AskParts) -> None:
    part = await offered(turn, incoming)
    await requests.pace(turn, part)
    if part and not await lookup.find(turn, part):
        await reveal.add_part(turn, question, part)
        await turn.answer(texts.PART_TAKEN())
    else:
        await turn.conversation.drop(Question)
        await receive(turn, incoming)
