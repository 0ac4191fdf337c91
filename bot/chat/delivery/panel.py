"""The buttons under a story, and /settings, which has the same choices for the user's defaults."""

from collections.abc import Iterable
from typing import get_args

from bot.chat.turn import Turn
from bot.chat.ui import circle, panels, summaries
from bot.service import stories, waiting
from bot.values import Cover


async def draw(turn: Turn, series: bytes | None = None) -> None:
    """With every choice on show, for someone who is changing them."""
    if series:
        await draw_story(turn, await stories.own(turn, series), whole=True)
    else:
        chosen, names = await stories.defaults(turn)
        buttons = panels.settings(chosen.terms)
        await turn.show(summaries.settings(chosen, names), buttons)


async def draw_story(
    turn: Turn, found: stories.OpenStory, remarks: Iterable[str] = (), *, whole: bool = False
) -> None:
    story, panel = found.story, found.panel
    rides: dict[str, str] = {
        ride: circle.ride(ride, story.terms.unnamed)
        for ride in get_args(Cover)
        if await waiting.places(turn, found, ride)
    }
    places = panel.places if found.texts and not turn.disguised else ()
    buttons = panels.story(found, rides, places, whole=whole)
    text = summaries.panel(story, found.readers, remarks, bool(panel.message_ids))
    shown = await turn.show(text, buttons)
    if shown != panel.panel_id:
        await turn.conversation.amend(panel, story.series, panel_id=shown)
        await turn.discard(panel.panel_id)
