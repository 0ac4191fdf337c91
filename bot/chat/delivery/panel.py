"""The buttons under a story, and /settings, which has the same choices for the user's defaults."""

from collections.abc import Iterable

from bot.chat.turn import Turn
from bot.chat.ui import keyboards, texts
from bot.service import stories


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
    buttons = keyboards.panel(
        story, places, rewritable=found.secret is not None, version=turn.deployment.settings.format
    )
    shown = await turn.show(texts.panel(story, found.readers, remarks), buttons)
    if shown != panel.panel_id:
        await turn.conversation.amend(panel, story.series, panel_id=shown)
        await turn.discard(panel.panel_id)
