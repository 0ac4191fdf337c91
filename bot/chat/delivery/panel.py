"""The buttons under a story, and /settings, which has the same choices for the user's defaults."""

from collections.abc import Iterable

from bot.chat.turn import Turn
from bot.chat.ui import outcomes, panels, summaries
from bot.service import stories


async def draw(turn: Turn, series: bytes | None = None) -> None:
    """With every choice on show, for someone who is changing them."""
    if series:
        await draw_story(turn, await stories.own(turn, series), whole=True)
    else:
        chosen, names = await stories.defaults(turn)
        buttons = panels.settings(chosen.terms)
        await turn.show(summaries.settings(chosen, names, turn.disguised), buttons)


async def draw_story(
    turn: Turn, found: stories.OpenStory, remarks: Iterable[str] = (), *, whole: bool = False
) -> None:
    story, panel = found.story, found.panel
    rides = bool(turn.disguised and found.secret and panel.places)
    if turn.disguised and not panel.places:
        remarks = [*remarks, outcomes.words("no_group")]
    places = panel.places if found.texts and not turn.disguised else ()
    buttons = panels.story(found, places, rides=rides, whole=whole)
    text = summaries.panel(story, found.readers, remarks, bool(panel.message_ids), turn.disguised)
    shown = await turn.show(text, buttons)
    if shown != panel.panel_id:
        await turn.conversation.amend(panel, story.series, panel_id=shown)
        await turn.discard(panel.panel_id)
