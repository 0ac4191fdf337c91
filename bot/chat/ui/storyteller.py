"""All that a disguised bot says to outsiders. No word here may hint at anything but stories."""

from bot.chat.ui.locale import Words

DESCRIPTION = Words(
    "I tell short stories. Send /story, with a topic if you like, and I will make one up."
)
SHORT_DESCRIPTION = Words("A little storyteller for your group.")
PRIVATE_COMMANDS = {"story": Words("Tell a story, on any topic"), "help": Words("What I do")}
GROUP_COMMANDS = {"story": PRIVATE_COMMANDS["story"]}

GREETING = Words(
    "Hello! I tell short stories to the groups that I belong to.\n\n"
    "Send /story, or give me a topic: /story a lighthouse keeper"
)
UNKNOWN_COMMAND = Words("I don't know that command. Try /story.")
CHATTER = Words("I am better at telling than at listening. Try /story.")
STALE = Words("That button is out of date.")
BUSY = Words("I need a moment, and will answer as soon as I can.")
FAILED = Words("I lost my thread. Please ask me again.")
BAD_TOPIC = Words("Give me a shorter, plainer topic, or none.")
REFUSALS = {
    "no_stories": Words("I only tell stories to the members of my groups. Sorry!"),
    "too_many_stories": Words("I need to rest my voice. Ask me again a little later."),
}
