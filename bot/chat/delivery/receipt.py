"""The message that shows how a waiting secret stands. An edit keeps it true, and makes no sound."""

from bot.chat.turn import Turn
from bot.chat.ui import circle
from bot.service import waiting
from bot.values.conversation import ShownMessage


async def draw(turn: Turn, series: bytes, title: str) -> None:
    """It takes the place of any earlier one."""
    earlier = await turn.conversation.get(ShownMessage, series.hex())
    found = await waiting.receipt(turn, series)
    shown = await turn.show(*circle.receipt(found, title))
    await turn.conversation.put(ShownMessage(message_id=shown), series.hex())
    if earlier and earlier.message_id != shown:
        await turn.discard(earlier.message_id)
    latest = await waiting.receipt(turn, series)
    if (latest and latest.kept) != (found and found.kept):  # Its story was quicker than this.
        await redraw(turn, series, title)


async def redraw(turn: Turn, series: bytes, title: str, remark: str = "") -> None:
    """Unless the chat has been cleared since."""
    if shown := await turn.conversation.get(ShownMessage, series.hex()):
        text, buttons = circle.receipt(await waiting.receipt(turn, series), title)
        await turn.api.edit(turn.user_id, shown.message_id, f"{remark} {text}".strip(), buttons)
