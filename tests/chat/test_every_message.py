"""Every kind of message, in every state: what may hold a secret is deleted, or its sender told."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import pytest

from bot.chat.ui import texts
from bot.sandbox import OTHER_KINDS, OTHER_UPDATES, Attachment, sample_update
from bot.service.conversation import Conversation
from bot.values import Dictation, Place, Route, questions
from bot.values.conversation import Talk
from tests.harness.chats import Community

MARKER = "kumquat"
STILL_THERE = re.compile("still t?here")
FILES = ("document", "photo", "voice", "audio", "animation", "video")
STEPS = {
    "secret": questions.AskSecret(),
    "prompt": questions.AskWords(awaits="prompt"),
    "begin": questions.AskWords(awaits="begin"),
    "lock": questions.AskLock(series=b"gone"),
    "readers": questions.AskReaders(nonce=100),
    "passphrase": questions.AskPassphrase(text="A text."),
    "parts": questions.AskParts(text="A text.", passphrase="sesame"),
    "approval": questions.AskApproval(dictation=Dictation(text="heard", doubts=()), nonce=1),
}
TALKS = {"talking": 1e12, "lapsed": 1}
STATES = [*STEPS, *TALKS, "no question", "no longer admitted"]
NEARLY_HIDE = (
    "/hide {}",
    "@a_bot /hide {}",
    "/hide: {}",
    "\u200f/hide {}",
    "/HIDE={}",
    " /hide\n{}",
)


def edit(window, text):
    message = window.send("/help" if window.chat.kind == "private" else "hello")
    window.edit(message, text)
    return message


def album(window, text):
    return window.send_album(
        *(Attachment("document", b"x", n) for n in "ab"), caption=text, captioned=1
    )


CAPTIONED = {
    "text": lambda window, text: window.send(text, raw=True),
    "cut in two": lambda window, text: window.send(f"{text} {'and so on ' * 420}"),
    "rich": lambda window, text: window.send_rich(text),
    "edit": edit,
    "album": album,
    **{k: lambda w, text, k=k: w.send_file(Attachment(k, b"x", "a"), caption=text) for k in FILES},
    **{k: lambda w, text, k=k: w.send_other(k, text) for k in ("paid_media", "live_photo")},
}
ANY_KIND = {
    **{k: lambda w, text, k=k: w.send_other(k, text) for k in OTHER_KINDS},
    **{k: lambda w, _, k=k: w.send_file(Attachment(k, b"x")) for k in ("sticker", "video_note")},
    "bare file": lambda window, text: window.send_document(text.encode(), "a.txt"),
    "reply": lambda window, text: window.send(text, reply_to=window.messages[-1]),
    **CAPTIONED,
}


@pytest.fixture(scope="module")
def community(module_deploy, quick_model):
    limits = ("user_queue", "total_queue", "requests_per_minute", "passphrase_attempts")
    return Community(module_deploy(**dict.fromkeys(limits, 10_000), **quick_model))


def share(kinds, state, stride):
    """Each kind goes to one state in `stride`."""
    return list(kinds)[STATES.index(state) % stride :: stride]


def play(community, deployment, state, stride):
    captioned, kinds = (share(some, state, stride) for some in (CAPTIONED, ANY_KIND))
    rng, friend, sandbox = Random(state), community.friend(), community.sandbox
    conversation = Conversation(deployment, community.a.id, friend.id)
    private, group, done = friend.a, friend.chat(community.group), 0

    def check(window, kind, text):
        if state in STEPS:
            asyncio.run(conversation.put(STEPS[state]))
        before, said = len(window.chat.history), len(private.chat.history)
        ANY_KIND[kind](window, text)
        sent = [m for m in window.chat.history[before:] if m.sender is friend.person]

        def settled():
            answers = [m.text for m in private.chat.history[said:] if m.sender is community.a]
            told = any(map(STILL_THERE.search, answers))
            return told or (all(m.deleted for m in sent) and (window is private or answers))

        sandbox.wait(settled, f"the end of {kind} {text!r} in {window.chat}, in state {state}")
        last = private.send("/help")  # A user's updates are handled in order.
        private.expect(
            lambda m: m.id > last.id and (m.text == texts.HELP() or m.text.endswith("admit you."))
        )

    if state in TALKS:
        route = Route(place=Place(chat_id=community.group.id, title="Book Club"))
        asyncio.run(conversation.put(Talk(route=route, until=TALKS[state])))
    with ExitStack() as stack:
        for kind in ("hide", "reveal", "dictate"):
            stack.enter_context(community.deployment.holding(friend, kind))
        for kind in rng.sample(captioned, len(captioned)):
            check(group, kind, rng.choice(NEARLY_HIDE).format(MARKER))
        if state == "no longer admitted":
            community.group.leave(friend.person)
        for kind in rng.sample(kinds, len(kinds)):
            check(private, kind, rng.choice(["{}"] * 6 + list(NEARLY_HIDE)).format(MARKER))
            done += 1
        for kind in share(OTHER_UPDATES, state, stride):
            chat = rng.choice([private.chat, community.group])
            sandbox.deliver(community.a, kind, sample_update(kind, friend.person, chat, MARKER))
        community.group.add(friend.person)
        for kind in set(kinds) - CAPTIONED.keys() - {"reply"}:
            ANY_KIND[kind](group, "chatter")
        private.send("/cancel")
        private.expect("ancel")
    return done


def test_no_secret_is_left_in_view_unmentioned(community, thorough):
    stride = 1 if thorough else 4
    community.processes[1].kill()
    community.group.leave(community.b)
    with community.deployment.opened() as deployment, ThreadPoolExecutor(len(STATES)) as pool:
        checked = list(pool.map(lambda state: play(community, deployment, state, stride), STATES))
    assert sum(checked) == len(ANY_KIND) * len(STATES) // stride
    assert not [m for m in community.group.messages if MARKER in m.text]
    assert 'File "' not in community.deployment.logs and MARKER not in community.deployment.logs
    assert not [m for m in community.sandbox.history if texts.FAILED() in m.text]
