"""A local Telegram for the demo and the tests: a Bot API server, with people and groups.

Bots reach it over HTTP as they would reach Telegram. People act through method calls.
"""

from bot.sandbox.errors import NotPossible
from bot.sandbox.faults import Fault
from bot.sandbox.groups import Group
from bot.sandbox.people import Person, Window
from bot.sandbox.samples import OTHER_KINDS, OTHER_UPDATES, TEXTLESS_KINDS, sample_update
from bot.sandbox.state import Attachment, Bot, Message, Tap
from bot.sandbox.telegram import Sandbox

__all__ = [
    "OTHER_KINDS",
    "OTHER_UPDATES",
    "TEXTLESS_KINDS",
    "Attachment",
    "Bot",
    "Fault",
    "Group",
    "Message",
    "NotPossible",
    "Person",
    "Sandbox",
    "Tap",
    "Window",
    "sample_update",
]
