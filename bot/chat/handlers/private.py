"""Routes what arrives in a private chat: commands, answers to the bot's questions, and taps."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from bot.chat.delivery.panel import draw
from bot.chat.delivery.talk import resting_keyboard
from bot.chat.handlers import (
    account,
    admin,
    circle,
    dictation,
    handoff,
    hide,
    invitations,
    panel,
    readers,
    reveal,
    storyteller,
    talk,
    unread,
)
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Stale
from bot.service import lookup, requests
from bot.service.admin import INVITATION_PREFIX
from bot.service.circle import was_admitted
from bot.service.talk import current
from bot.values.questions import (
    AskApproval,
    AskLock,
    AskParts,
    AskPassphrase,
    AskReaders,
    AskSecret,
    AskTimes,
    AskWords,
    Question,
    route_of,
)
from stega_core import LANGUAGES, PROFILES, STYLES

_COMMANDS: dict[str, Callable[[Turn, Incoming], Awaitable[object]]] = {
    "start": lambda turn, _: circle.explain(turn),
    "help": lambda turn, _: circle.explain(turn),
    "hide": hide.command,
    "reveal": reveal.receive,
    "talk": lambda turn, _: talk.command(turn),
    "leave": talk.leave,
    "inbox": lambda turn, _: unread.show(turn),
    "stories": lambda turn, _: account.show_stories(turn),
    "settings": lambda turn, _: draw(turn),
    "cancel": lambda turn, _: account.cancel(turn),
    "forget": lambda turn, _: account.ask_forget(turn),
    "admin": lambda turn, _: admin.overview(turn),
}
_DISGUISED_COMMANDS = _COMMANDS | {
    "story": storyteller.in_private,
    "invite": lambda turn, _: invitations.invite(turn),
    "invites": lambda turn, _: invitations.show(turn),
    "revoke": lambda turn, _: account.ask_revoke_all(turn),
}

_ANSWERS: dict[type[Question], Callable[[Turn, Incoming, Any], Awaitable[None]]] = {
    AskSecret: hide.receive,
    AskApproval: dictation.receive,
    AskWords: panel.receive_words,
    AskLock: panel.receive_lock,
    AskReaders: readers.receive,
    AskPassphrase: reveal.receive_passphrase,
    AskTimes: circle.receive_slots,
    AskParts: reveal.receive_part,
}

_TAPS: dict[str, Callable[..., Awaitable[object]]] = {
    "post": panel.post,
    "another": panel.set_style,
    "menu": lambda turn, target, name: (
        readers.menu(turn, target) if name == "readers" else panel.menu(turn, target, name)
    ),
    "back": panel.back,
    "prompt": partial(panel.ask_words, "prompt"),
    "begin": partial(panel.ask_words, "begin"),
    "anybegin": lambda turn, target: panel.set_style(turn, target, begin=None),
    "anyprompt": lambda turn, target: panel.set_style(turn, target, prompt=None),
    "profile": partial(panel.choose, "profile", PROFILES),
    "kind": partial(panel.choose, "kind", STYLES),
    "language": partial(panel.choose, "language", LANGUAGES),
    "anylanguage": lambda turn, target: panel.set_style(turn, target, language=None),
    "locale": panel.set_locale,
    "anyone": readers.anyone,
    "listed": readers.listed,
    "named": readers.named,
    "unnamed": lambda turn, target, flag: panel.set_terms(turn, target, unnamed=flag != "0"),
    "expiry": panel.expiry,
    "once": lambda turn, target, flag: panel.set_terms(turn, target, read_once=flag != "0"),
    "protect": lambda turn, target, flag: panel.set_terms(turn, target, protected=flag != "0"),
    "lock": panel.lock,
    "done": panel.done,
    "unlock": reveal.unlock,
    "anyway": handoff.hide_anyway,
    "drop": handoff.drop,
    "fix": dictation.fix,
    "approve": dictation.approve,
    "retype": dictation.retype,
    "stop": account.stop,
    "stories": account.list_stories,
    "revoke": account.revoke,
    "revokeall": account.revoke_all,
    "forget": account.forget,
    "keep": account.keep,
    "pick": admin.pick,
    "ride": circle.ride,
    "withdraw": circle.withdraw,
    "letin": invitations.approve,
    "decline": invitations.decline,
    "unlink": invitations.withdraw,
    "slots": circle.ask_slots,
    "ungroup": admin.remove_group,
    "grouplanguage": admin.group_language,
    "talk": talk.choose,
    "reply": talk.ask_reply,
    "resume": talk.resume,
    "leave": talk.drop,
    "open": unread.open_story,
    "read": unread.read_all,
    "notices": unread.set_notices,
}

_FOR_ANYONE = ("forget", "keep")
"""Someone who has lost their admission can still erase what is stored about them."""

_NEEDS_TEXT = (AskWords, AskLock, AskPassphrase, AskTimes)


def _commands(turn: Turn) -> Mapping[str, Callable[[Turn, Incoming], Awaitable[object]]]:
    return _DISGUISED_COMMANDS if turn.disguised else _COMMANDS


def is_harmless(turn: Turn, incoming: Incoming) -> bool:
    """Any other message may hold a secret."""
    link = re.fullmatch(r"hello|[\w-]{24,64}", incoming.argument, re.ASCII)
    followed = incoming.command == "start" and link is not None
    return (
        incoming.is_event or followed or (incoming.is_bare and incoming.command in _commands(turn))
    )


async def wakes(turn: Turn, incoming: Incoming) -> bool:
    """Whether a message shows that its sender knows what the bot is for."""
    if incoming.command in storyteller.COMMANDS:
        return False
    return incoming.command in _DISGUISED_COMMANDS or await reveal.holds_story(turn, incoming)


async def handle(turn: Turn, incoming: Incoming, edited: bool) -> None:
    if incoming.is_event and not (incoming.message.users_shared or incoming.message.chat_shared):
        return
    if turn.outsider and not (incoming.command == "forget" and await was_admitted(turn)):
        return await storyteller.handle(turn, incoming, edited)
    for message_id in incoming.ids:
        turn.deleter.track(turn.user_id, message_id)
    await requests.wake(turn)
    command, payload = incoming.command, incoming.argument.strip()
    if command == "start" and payload.startswith(INVITATION_PREFIX):
        await admin.become_owner(turn, payload)
    elif command == "start" and payload.startswith(handoff.TICKET_PREFIX):
        await handoff.resume(turn, payload.removeprefix(handoff.TICKET_PREFIX))
    elif command != "forget" and not await turn.access.is_admitted():
        await admin.turn_away(turn)
    elif edited:
        await turn.answer(texts.EDITED())
    elif command and command in _commands(turn):
        if command not in ("help", "cancel"):
            await account.drop_question(turn)
        await _commands(turn)[command](turn, incoming)
    elif admin.is_pick(incoming.message):
        await admin.receive_pick(turn, incoming.message)
    elif route := await talk.answered(turn, incoming):
        await account.drop_question(turn)
        question = AskSecret(route=route)  # If this message won't do, the next is the reply.
        await turn.conversation.put(question)
        await hide.receive(turn, incoming, question)
    else:
        await _answer(turn, incoming)


async def _answer(turn: Turn, incoming: Incoming) -> None:
    """While a question is open, a text such as /etc/hosts is its answer, not a command."""
    question, message = await turn.conversation.question(), incoming.message
    if question and await _changes_subject(turn, incoming, question):
        await account.drop_question(turn)
        question = None
    if isinstance(question, _NEEDS_TEXT) and not incoming.is_text:
        await turn.answer(texts.NOT_TEXT())
    elif question:
        try:
            await _ANSWERS[type(question)](turn, incoming, question)
        except Stale:
            await turn.conversation.drop(Question)
            await turn.answer(texts.STORY_GONE(), await resting_keyboard(turn))
    elif message.users_shared or message.chat_shared:
        await turn.say(texts.STALE_PICKER(), await resting_keyboard(turn))
    elif incoming.command:
        await turn.answer(texts.UNKNOWN_COMMAND())
    elif conversation := await current(turn):
        await talk.receive(turn, incoming, conversation)
    else:
        await reveal.receive(turn, incoming)


async def _changes_subject(turn: Turn, incoming: Incoming, question: Question) -> bool:
    """A story is there to be read, and a forwarded message is no passphrase or prompt."""
    if isinstance(question, AskParts):
        return False
    if incoming.message.forward_origin and not isinstance(question, AskSecret):
        return True
    if route_of(question):
        return await reveal.holds_story(turn, incoming)
    return bool(await lookup.find(turn, incoming.text))


async def tap(turn: Turn, data: str) -> str | None:
    """The notice to show, if any."""
    action, *arguments = data.split(":")
    if action not in _TAPS or not data.isprintable():
        raise Stale
    try:
        inspect.signature(_TAPS[action]).bind(turn, *arguments)
    except TypeError:
        raise Stale from None
    if turn.outsider and not (action in _FOR_ANYONE and await was_admitted(turn)):
        raise Stale
    if action not in _FOR_ANYONE and not await turn.access.is_admitted():
        await admin.turn_away(turn)
        return None
    notice = await _TAPS[action](turn, *arguments)
    return notice if isinstance(notice, str) else None
