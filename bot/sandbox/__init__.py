"""A local Telegram for the demo and the tests: a Bot API server, with people and groups.

Bots reach it over HTTP as they would reach Telegram. People act through method calls.
"""

from bot.sandbox.errors import Refused
from bot.sandbox.faults import Fault
from bot.sandbox.groups import Group
from bot.sandbox.people import Person, Window
from bot.sandbox.state import Attachment, Bot, Message, Tap
from bot.sandbox.telegram import Sandbox

__all__ = [
    "Attachment",
    "Bot",
    "Fault",
    "Group",
    "Message",
    "Person",
    "Refused",
    "Sandbox",
    "Tap",
    "Window",
]
