"""From a text that may be a story to a recorded request to read it."""

from telegram import Message

from bot.chat import keyboards, texts
from bot.chat.incoming import Incoming, download
from bot.chat.turn import Stale, Turn
from bot.errors import Refused
from bot.service import finding
from bot.service.deployment import lacking_keys
from bot.service.notes import Errand, Step
from bot.storage import requests
from bot.storage.stories import Record
from bot.values import Place, Reveal
from stega_core import MAX_TEXT_CHARS
from stega_core.errors import InvalidInput, MissingParts, SeveralSecrets
from stega_core.limits import check_text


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


async def readable(turn: Turn, text: str) -> dict[Record, set[int]]:
    found = await finding.find(turn.deployment, text)
    return {story: parts for story, parts in found.items() if await turn.access.may_read(story)}


async def start(turn: Turn, text: str, origin: Place | None = None) -> None:
    found = await readable(turn, text)
    if not found:
        await nothing_found(turn, text)
        return
    if len(found) > 1:
        raise SeveralSecrets
    [story] = found
    try:
        whole = await finding.gather(turn.notes, story, found[story], text)
    except MissingParts as missing:
        await turn.say(str(missing))
        return
    if story.locked:
        await _ask_passphrase(turn, whole, story.series)
    else:
        await turn.request(Reveal(text=whole, series=story.series, origin=origin))


async def nothing_found(turn: Turn, text: str) -> None:
    """The one answer for an ordinary text and for a story that this user may not read."""
    lacking = await turn.db.call(lacking_keys, turn.deployment.keyring)
    ticket = await turn.notes.put_errand(Errand(kind="passphrase", text=text))
    answer = f"{texts.NO_SECRET} {texts.LACKING_KEY}" if lacking else texts.NO_SECRET
    await turn.show(answer, keyboards.passphrase(ticket))


async def unlock(turn: Turn, ticket: str) -> None:
    errand = await turn.notes.errand(ticket)
    if errand is None or errand.kind != "passphrase":
        raise Stale
    await _ask_passphrase(turn, errand.text, None)


async def _ask_passphrase(turn: Turn, text: str, series: bytes | None) -> None:
    await turn.notes.expect(Step(awaits="passphrase", text=text, series=series))
    await turn.say(texts.ASK_PASSPHRASE)


async def receive_passphrase(turn: Turn, incoming: Incoming, step: Step) -> None:
    intake = turn.instance.intake
    if step.series and not await readable(turn, step.text):  # Any more, since the question.
        await turn.discard(*incoming.ids)
        raise Stale
    try:
        await intake.count_guess(turn.id, turn.user_id)
        await turn.request(
            Reveal(text=step.text, series=step.series, passphrase=incoming.text), incoming.ids
        )
    except Refused:
        await intake.forgive_guess(turn.id)
        await turn.discard(*incoming.ids)
        raise


async def receive_part(turn: Turn, incoming: Incoming, step: Step) -> None:
    """Another part of a passphrase story, whose passphrase has opened one part already."""
    part = await text_of(turn, incoming.message, incoming.text)
    if not part or await finding.find(turn.deployment, part):
        await turn.notes.end_step()
        await receive(turn, incoming)
        return
    text = step.text if part in step.text else f"{step.text}\n\n{part}"
    check_text(text)
    await turn.notes.expect(step.model_copy(update={"text": text}))
    # This request has all that the earlier ones had.
    await turn.db.call(requests.cancel, user_id=turn.user_id, kind="reveal", series=None)
    await turn.request(Reveal(text=text, passphrase=step.passphrase))
