"""Managing one's own stories, and the defaults for new ones. A series of None means those."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.errors import Refused, Stale
from bot.service import admin, languages, passphrase_lock, post, requests
from bot.service.caller import Caller
from bot.storage import deletions, people, stories, waiting
from bot.storage.requests import cancel, is_rewriting
from bot.values import Preferences, StoredStory, Writing
from bot.values.conversation import Panel, StorySecret, StoryTexts
from bot.values.work import Hide
from stega_core import check_request


@dataclass(frozen=True)
class OpenStory:
    """A story whose panel is on show, and what can still be done with it."""

    story: StoredStory
    panel: Panel
    readers: Mapping[int, str]
    texts: StoryTexts | None
    secret: StorySecret | None


async def view(caller: Caller, series: bytes) -> OpenStory | None:
    """A panel is part of the user's conversation, so nobody else's button finds it."""
    get, story = caller.conversation.get, await caller.db.call(stories.get, series)
    if story is None or story.ended or (panel := await get(Panel, series)) is None:
        return None
    names = await caller.db.call(people.names, story.terms.people)
    return OpenStory(
        story, panel, names, await get(StoryTexts, series), await get(StorySecret, series)
    )


async def own(caller: Caller, series: bytes) -> OpenStory:
    if (found := await view(caller, series)) is None:
        raise Stale
    if await caller.db.call(is_rewriting, series):
        raise Refused("busy")
    return found


async def defaults(caller: Caller) -> tuple[Preferences, Mapping[int, str]]:
    chosen = await caller.db.call(people.preferences, caller.user_id)
    return chosen, await caller.db.call(people.names, chosen.terms.people)


async def set_preferences(caller: Caller, **changes: object) -> None:
    chosen = await caller.db.call(people.preferences, caller.user_id)
    await caller.db.call(people.set_preferences, caller.user_id, chosen.model_copy(update=changes))


async def _set_defaults(caller: Caller, part: str, changes: Mapping[str, object]) -> None:
    chosen = await caller.db.call(people.preferences, caller.user_id)
    await set_preferences(caller, **{part: getattr(chosen, part).model_copy(update=changes)})


async def set_terms(caller: Caller, series: bytes | None, **changes: object) -> None:
    if series is None:
        await _set_defaults(caller, "terms", changes)
    else:
        terms = (await own(caller, series)).story.terms.model_copy(update=changes)
        await caller.db.call(stories.set_terms, series, terms)


async def set_style(caller: Caller, series: bytes | None, **changes: object) -> None:
    """For a story, that means writing another."""
    check_request(b"any", **Writing().model_copy(update=changes).options())
    if isinstance(language := changes.get("language"), str):
        await languages.require(caller, language)
    if series is None:
        return await _set_defaults(caller, "style", changes)
    if "language" in changes and language is None:
        changes["language"] = await languages.of_text(caller, None)
    found = await own(caller, series)
    if (kept := found.secret) is None:
        raise Refused("no_source")
    style, terms = kept.style.model_copy(update=changes), found.story.terms
    work = Hide(
        secret=kept.secret,
        label=kept.label,
        style=style,
        terms=terms,
        passphrase=kept.passphrase,
        series=series,
    )
    await requests.accept(caller, work)


async def lock(caller: Caller, series: bytes, passphrase: str) -> bool:
    """False if it has a passphrase already."""
    found, keyring = await own(caller, series), caller.deployment.keyring
    rows = await asyncio.to_thread(passphrase_lock.lock, keyring, found.story.rows, passphrase)
    if found.secret:
        await caller.conversation.amend(found.secret, series, passphrase=passphrase)
    return await caller.db.call(stories.lock, rows)


async def post_to(caller: Caller, series: bytes, index: int) -> None:
    found = await own(caller, series)
    if index >= len(found.panel.places):
        raise Stale
    if found.texts is None:
        raise Refused("no_copy")
    await post.start(caller, series, found.texts.texts, found.panel.places[index])


async def close(caller: Caller, found: OpenStory) -> None:
    for kind in (StorySecret, StoryTexts, Panel):
        await caller.conversation.drop(kind, found.story.series)


async def written(
    caller: Caller, skip: int, count: int
) -> tuple[list[StoredStory], dict[int, str]]:
    """The newest first, and the names of those who have read them."""
    found = await caller.db.call(stories.by_author, caller.user_id, skip, count)
    return found, await caller.db.call(people.names, {user for s in found for user in s.read_by})


async def revoke(caller: Caller, series: bytes) -> None:
    story = await caller.db.call(stories.get, series)
    if story is None or story.author_id != caller.user_id:
        raise Stale
    await caller.db.call(waiting.remove, series)  # Any parts that it still had to send.
    await caller.db.call(stories.end, series, "revoked")


async def revoke_all(caller: Caller, keep: int | None, *, whole_circle: bool = False) -> None:
    """Ends the caller's stories or everyone's, with those that wait, and clears their chats."""
    if whole_circle:
        await admin.require_owner(caller)

    def end(session: Session) -> None:
        members = people.circle(session, caller.deployment.settings.allowed_users)
        for user_id in members if whole_circle else [caller.user_id]:
            cancel(session, user_id=user_id, kind="hide")
            spared = (caller.instance.bot_id, keep) if user_id == caller.user_id else None
            deletions.clear_chat(session, user_id, spared)
            people.put_to_sleep(session, user_id)
        for kept in waiting.find(session):
            if whole_circle or kept.author_id == caller.user_id:
                waiting.remove(session, kept.series)
        stories.revoke_all(session, None if whole_circle else caller.user_id)

    await caller.db.call(end)


async def forget(caller: Caller, keep: int | None = None) -> None:
    """Erases them all, all else that is stored about the user, and the chat but for one message."""

    def erase(session: Session) -> None:
        people.forget(session, caller.user_id)
        deletions.clear_chat(session, caller.user_id, (caller.instance.bot_id, keep))

    await caller.db.call(erase)
