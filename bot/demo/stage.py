"""The demo's people, group and bots. Nothing of it is kept."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.sandbox import Bot, Group, Person, Sandbox
from bot.sandbox.process import BotProcess
from bot.settings import Settings
from stega_core.model.loading import load_bundle


@dataclass(frozen=True)
class Stage:
    sandbox: Sandbox
    people: dict[str, Person]
    bots: dict[str, Bot]
    group: Group


@contextmanager
def open_stage(settings: Settings) -> Iterator[Stage]:
    print(f"Loading {settings.model}, which is downloaded only once.", file=sys.stderr)
    load_bundle(settings.model, settings.cache_dir)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stega-demo-")))
        sandbox = stack.enter_context(Sandbox())
        people = {n.lower(): sandbox.add_person(n) for n in ("Alice", "Bob", "Carol", "Dave")}
        bots = {name: sandbox.add_bot(f"{name}_bot", name=f"Bot {name.upper()}") for name in "ab"}
        members = [people["bob"], people["carol"], *bots.values()]
        group = sandbox.add_group("Book Club", people["alice"], members, forum=True)
        group.promote(bots["a"])
        group.add_topic("Poetry")
        model = Path(settings.model)
        shared = {
            "data_dir": folder,
            "allowed_chats": group.id,
            "disguise": True,
            "story_seconds": 2,
            "stories_per_hour": 100,
            "monitor_port": 0,
            "model": model.resolve() if model.is_dir() else settings.model,
            "cache_dir": settings.cache_dir and settings.cache_dir.resolve(),
            **settings.model_dump(
                include={"backend", "threads", "whisper_model", "secret_seconds"}
            ),
        }
        print("Starting two bots on one database.", file=sys.stderr)
        processes = []
        for name, bot in bots.items():
            processes.append(BotProcess(sandbox, bot, folder / name, shared).start())
            stack.callback(processes[-1].kill)
        for process in processes:
            process.ready(600)
        link = re.findall(r"https://t\.me/\S+", processes[0].log)[0]
        (alice := people["alice"].open_link(link)).expect(button="Admit people")
        (second := people["alice"].chat(bots["b"])).send("/start")
        second.expect("only a storyteller")
        alice.send("/invite")
        people["bob"].open_link(alice.expect("works once").text.split()[-1])
        alice.tap(alice.expect(button="Approve"), "Approve")
        alice.expect("has joined")
        people["bob"].chat(bots["a"]).expect("invited into the circle")
        yield Stage(sandbox, people, bots, group)
