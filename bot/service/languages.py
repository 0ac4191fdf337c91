"""The language of a text, and that of the bot's own words."""

import asyncio

from bot.service.caller import Caller
from bot.storage import groups, people
from bot.values import Place
from stega_core import check_request, language_named


async def of_text(caller: Caller, place: Place | None) -> str:
    """A group's own. With no group yet, the one that all of the user's groups share, or English."""
    chat_ids = [place.chat_id] if place else await caller.access.groups()
    codes = {await caller.db.call(groups.language, chat_id) for chat_id in chat_ids}
    return codes.pop() if len(codes) == 1 else "en"


async def require(caller: Caller, code: str) -> None:
    """Raises if it can't be written here. What workers have installed shows only in a job."""
    check_request(b"any", language=code)
    if not caller.deployment.settings.use_workers:
        await asyncio.to_thread(language_named(code).writer, caller.deployment.shelf)


async def locale_of(caller: Caller) -> str | None:
    return await caller.db.call(people.locale, caller.user_id)


async def see_locale(caller: Caller, app_locale: str | None) -> str | None:
    """Gives the one to speak. Nothing is stored about someone who is not admitted."""
    if not await caller.access.is_admitted():
        return app_locale
    return await caller.db.call(people.see_locale, caller.user_id, app_locale)
