"""The buttons under a story, and /settings, which has the same choices for the user's defaults."""

from collections.abc import Iterable
from typing import get_args

from bot.chat.turn import Turn
from bot.chat.ui import circle, keyboards, texts
from bot.service import stories, waiting
from bot.values.cover import Ride


async def draw(turn: Turn, series: bytes | None = None) -> None:
    if series:
        await draw_story(turn, await stories.own(turn, series))
    else:
        chosen, names = await stories.defaults(turn)
        await turn.show(
            texts.settings(chosen, names),
            keyboards.settings(chosen.terms, turn.deployment.settings.format),
        )


async def draw_story(turn: Turn, found: stories.OpenStory, remarks: Iterable[str] = ()) -> None:
    story, panel = found.story, found.panel
    places = panel.places if found.texts else ()
    rides: dict[str, str] = {
        ride: circle.RIDES[ride]
        for ride in get_args(Ride)
        if await waiting.places(turn, found, ride)
    }
    buttons = keyboards.panel(
        story,
        places,
        rewritable=found.secret is not None,
        version=turn.deployment.settings.format,
        rides=rides,
    )
    shown = await turn.show(texts.panel(story, found.readers, remarks), buttons)
    if shown != panel.panel_id:
        await turn.conversation.amend(panel, story.series, panel_id=shown)
        await turn.discard(panel.panel_id)
