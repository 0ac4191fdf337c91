"""The exchange that the demo plays by itself."""

import textwrap

from bot.demo.stage import Stage
from bot.sandbox import Message
from stega_core import StegaError

SECRET = "meet me at the old bridge at 9pm"
_PATIENCE = 900  # The reference back end, on a slow machine.


def _show(heading: str, text: str) -> None:
    lines = (textwrap.fill(line, 90) for line in text.splitlines())
    print(f"{heading}\n{textwrap.indent(chr(10).join(lines), '    ')}\n", flush=True)


def _ask_for_story(stage: Stage, name: str, topic: str) -> Message:
    window = stage.people[name].chat(stage.group)
    asked = window.send(f"/story@{stage.bots['a'].username} {topic}")
    return window.expect(lambda message: message.reply_to is asked, timeout=_PATIENCE)


def play(stage: Stage) -> None:
    alice = stage.people["alice"].chat(stage.bots["a"])
    bob, carol = (stage.people[name].chat(stage.bots["b"]) for name in ("bob", "carol"))
    _show("Alice, in private to bot A:", alice.send(f"/hide {SECRET}").text)
    alice.tap(alice.expect(button="next story", timeout=_PATIENCE), "next story")
    _show('She taps "Send it in the next story":', alice.expect(button="Withdraw").text)
    story = _ask_for_story(stage, "carol", "a lighthouse")
    _show(f"Carol, who is not in the circle, asks {stage.group.title}'s bot for one:", story.text)
    decoy = _ask_for_story(stage, "carol", "a bakery")
    _show("She asks for another, which carries nothing:", decoy.text)
    carol.forward(story)
    _show("Carol forwards the first to bot B, and finds a storyteller:", carol.expect().text)
    bob.forward(story)
    secret = bob.expect(lambda message: message.spoiler, timeout=_PATIENCE).text
    _show("Bob, whom Alice invited, forwards it to bot B, which answers in private:", secret)
    if secret != SECRET:
        raise StegaError("The secret did not come back.")
    print("The secret came back exactly.")
