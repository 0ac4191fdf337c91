"""The exchange that the demo plays by itself."""

import textwrap

from bot.demo.stage import Stage
from stega_core import StegaError

SECRET = "meet me at the old bridge at 9pm"
_PATIENCE = 900  # The reference back end, on a slow machine.


def _show(heading: str, text: str) -> None:
    lines = (textwrap.fill(line, 90) for line in text.splitlines())
    print(f"{heading}\n{textwrap.indent(chr(10).join(lines), '    ')}\n", flush=True)


def play(stage: Stage) -> None:
    alice = stage.people["alice"].chat(stage.bots["a"])
    bob = stage.people["bob"].chat(stage.bots["b"])
    _show("Alice, in private to bot A:", alice.send(f"/hide {SECRET}").text)
    panel = alice.expect(button="Post to", timeout=_PATIENCE)
    alice.tap(panel, f"Post to {stage.group.title}")
    alice.expect("Posted")
    [story] = stage.group.messages
    _show(f"She taps a button, and all that {stage.group.title} sees is this:", story.text)
    bob.forward(story)
    secret = bob.expect(lambda message: message.spoiler, timeout=_PATIENCE).text
    _show("Bob forwards it to bot B, another process, which answers in private:", secret)
    if secret != SECRET:
        raise StegaError("The secret did not come back.")
    print("The secret came back exactly.")
