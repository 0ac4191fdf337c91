"""A terminal chat in which the user plays each person in turn."""

import re
import readline
import select
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from bot.demo.screen import Screen
from bot.demo.stage import Stage
from bot.sandbox import Bot, Message, NotPossible, Window

T = TypeVar("T")

_HELP = """\
Alice owns the bots, and has invited Bob into their circle. To Carol, who is in Book Club with them,
and to Dave, a stranger, the bots are only storytellers.
Type a message, or one of these:

  :3                       tap button 3
  :as NAME                 be alice, bob, carol or dave
  :in CHAT                 open a, b, group or poetry
  :forward [N]             forward message N, or the group's last story, to this chat
  :reply [N] TEXT          reply to message N, or to the group's last story
  :pick NAME...            choose people, or `group`, in a picker
  :file PATH, :voice PATH  send a file or a voice note
  :block, :leave, :join    block or unblock this bot; leave or join the group
  :help, :quit

Try:  /hide meet me at nine    then tap "Send it in the next story"
then  :as carol    :in group    /story a fox    then  :as bob    and tap "Read it"
"""


def _choose(options: Mapping[str, T], name: str) -> T:
    if name.lower() not in options:
        raise NotPossible(f"Choose one of: {', '.join(options)}.")
    return options[name.lower()]


def _numbered(things: list[T], number: str) -> T:
    if not (number.isdecimal() and 0 < int(number) <= len(things)):
        raise NotPossible("There is no such number on the screen.")
    return things[int(number) - 1]


def _entries(prompt: str) -> list[str]:
    """Lines that arrive together were pasted, and are one message, but for any `:command`."""
    lines = [input(prompt)]
    while select.select([sys.stdin], [], [], 0.05)[0]:
        lines.append(input())
    return re.split(r"(?m)^(:\w.*)$", "\n".join(lines))


class Terminal:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._window = stage.people["alice"].chat(stage.bots["a"])
        self._screen = Screen(stage.sandbox, self._window.person)
        self._stopped = threading.Event()
        self._commands: dict[str, Callable[[str], object]] = {
            "as": self._become,
            "in": self._open,
            "forward": lambda number: self._window.forward(self._message(number)),
            "reply": self._reply,
            "pick": self._pick,
            "file": lambda path: self._window.send_document(_read(path), Path(path).name),
            "voice": lambda path: self._window.send_voice(_read(path), duration=1),
            "block": self._block,
            "leave": lambda _: stage.group.leave(self._window.person),
            "join": lambda _: stage.group.add(self._window.person),
            "help": lambda _: print(_HELP),
            "quit": lambda _: self._stopped.set(),
        }

    @property
    def _prompt(self) -> str:
        window = self._window
        return f"{window.person.name} in {'Poetry' if window.topic else window.chat.title}> "

    def run(self) -> None:
        self._screen.refresh()
        print(f"\n{_HELP}")
        threading.Thread(target=self._watch, daemon=True).start()
        while not self._stopped.is_set():
            try:
                for entry in _entries(self._prompt):
                    self._do(entry.strip())
            except NotPossible as refusal:
                print(refusal)
            except (EOFError, KeyboardInterrupt):
                self._stopped.set()
        print()

    def _watch(self) -> None:
        while not self._stopped.wait(0.2):
            # Readline's buffer isn't safe to read while it changes, as it does just after news.
            typed = readline.get_line_buffer()
            if self._screen.refresh():
                print(
                    self._prompt, "" if typed.endswith("\n") else typed, sep="", end="", flush=True
                )

    def _do(self, line: str) -> None:
        name, _, rest = line[1:].partition(" ")
        if line.startswith(":") and name.isdecimal():
            self._tap(name)
        elif line.startswith(":"):
            _choose(self._commands, name)(rest.strip())
        elif line:
            self._window.send(line)

    def _tap(self, number: str) -> None:
        message, button = _numbered(self._screen.buttons, number)
        person = self._window.person
        if not message.chat.member(person).present:
            raise NotPossible("That button is in a chat that you can't see.")
        if button.url and "?start=" not in button.url:
            print(f"(Telegram would open {button.url.partition('?')[0].partition('#')[0]})")
        elif button.url:
            self._window = person.open_link(button.url)
        else:
            tap = Window(person, message.chat, None).tap_data(message, str(button.data))
            if notice := self._stage.sandbox.answer(tap):
                print(f"({notice})")

    def _become(self, name: str) -> None:
        person, chat = _choose(self._stage.people, name), self._window.chat
        place = chat.bots[0] if chat.kind == "private" else chat
        self._window = person.chat(place, self._window.topic)
        self._screen.switch(person)

    def _open(self, name: str) -> None:
        stage, person = self._stage, self._window.person
        windows = {key: person.chat(bot) for key, bot in stage.bots.items()}
        windows["group"] = person.chat(stage.group)
        windows |= {n.lower(): person.chat(stage.group, t) for n, t in stage.group.topics.items()}
        self._window = _choose(windows, name)

    def _message(self, number: str) -> Message:
        if number:
            return _numbered(self._screen.messages, number.removeprefix("#"))
        posted = [
            m for m in self._stage.group.messages if isinstance(m.sender, Bot) and not m.markup
        ]
        if not posted:
            raise NotPossible("No story has been posted to the group. Give a message's number.")
        return posted[-1]

    def _reply(self, line: str) -> None:
        number, _, text = line.partition(" ")
        if not number.removeprefix("#").isdecimal():
            number, text = "", line
        message = self._message(number)
        if message.chat is not self._window.chat:
            raise NotPossible("That message is in another chat.")
        self._window.send(text, reply_to=message)

    def _pick(self, names: str) -> None:
        if names.lower() == "group":
            self._window.pick_chat(self._stage.group)
        else:
            self._window.pick_users(*(_choose(self._stage.people, name) for name in names.split()))

    def _block(self, _: str) -> None:
        person, chat = self._window.person, self._window.chat
        if chat.kind != "private":
            raise NotPossible("Open a bot's chat first.")
        (person.unblock if chat.blocked else person.block)(chat.bots[0])
        print("Blocked." if chat.blocked else "Unblocked.")


def _read(path: str) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(21 * 2**20)
    except OSError as error:
        raise NotPossible(f"That file can't be read: {error.strerror}.") from None
