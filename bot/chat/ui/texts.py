"""What any bot says in a chat. `outcomes` has its refusals, and `summaries` its lists."""

from bot.chat.ui.locale import Words, _, ngettext
from bot.values import Standing

PRIVATE_COMMANDS = {
    "hide": Words("Hide a secret in a story"),
    "reveal": Words("Read the secret in a story"),
    "talk": Words("Start a conversation"),
    "inbox": Words("Open the stories that wait for you"),
    "stories": Words("See who has read your stories, or revoke one"),
    "settings": Words("Choose your defaults"),
    "cancel": Words("Stop what you are doing"),
    "forget": Words("Erase everything stored about you"),
    "help": Words("How this works"),
}
OWNER_COMMANDS = {"admin": Words("Admit or remove people and groups")}
GROUP_COMMANDS = {
    "hide": Words("Continue in private"),
    "reveal": Words("Reply to a story with this"),
}

HELP = Words(
    "I hide secrets in short stories.\n\n"
    "To hide: send /hide and your secret here. I delete your message, and write a story for your "
    "group.\n\n"
    "To read: open /inbox, or forward or paste a story here. "
    "The secret comes only here. Reply to it to answer.\n\n"
    "/talk - choose your readers once, then just type\n"
    "/inbox - the stories that wait for you\n"
    "/stories - who has read yours; revoke one\n"
    "/settings - your defaults\n"
    "/cancel - stop at any step\n"
    "/forget - erase what is stored about you\n\n"
    "Telegram and this bot's operator can see what you type here."
)
PAGE_HELP = Words("To keep a secret from them too, use the page. It works on your own device.")
UNKNOWN_COMMAND = Words("I don't know that command. See /help.")
EDITED = Words("I don't act on edited messages, so send it as a new one.")
STALE = Words("That button is out of date.")
STALE_LINK = Words("That link has expired, or it is for someone else.")
STALE_PICKER = Words("That list is out of date. Tap the button again.")
STORY_GONE = Words("That story is no longer open.")
CANCELLED = Words("Cancelled.")
NOTHING_TO_CANCEL = Words("There is nothing to cancel.")
FAILED = Words("Something went wrong on my side. Please try again.")
NOTHING_HIDDEN = Words("Nothing was hidden.")
STILL_HERE = Words("Your message is still here: delete it if it holds a secret.")
NOT_DELETED = Words("I couldn't delete this message, so it is still here. Delete it yourself.")
FILE_OUT_OF_REACH = Words(
    "I can't fetch that file. If this bot has its own Bot API server, its operator must share "
    "that server's files with it."
)
UNCHECKED = Words("I couldn't check all of my groups for you. If you are in one, try again later.")

ASK_SECRET = Words(
    "Send the secret: text, a file of up to 8 KB, a location, a contact or a voice note. "
    "Or /cancel."
)
NOT_A_SECRET = Words("I can't hide that kind of message. Send text or a small file, or /cancel.")
ONE_FILE = Words("I hide one file at a time, so nothing was hidden. Send one alone, or /cancel.")
NOTE_OR_WORDS = Words(
    "I can't hide a voice note together with the words in its caption, so nothing was hidden. "
    "Send one or the other, or /cancel."
)
NOT_TEXT = Words("Send that as text, or /cancel.")
GROUP_NOT_ALLOWED = Words("That group isn't admitted, so I can't post there.")
HIDE_AS_IT_IS = Words(
    "Nothing is hidden yet. Check your message, and send a file if every character counts."
)
ALTERED = Words("Telegram changed this story on the way, so it may not open. Write another.")

ASK_PROMPT = Words("What should the story be about? Send a line, or /cancel.")
ASK_BEGIN = Words(
    "Send the words that the text should start with, or /cancel. Everyone will see them."
)
EASILY_GUESSED = Words("It is easily guessed, though: several random words are safer.")
ASK_READERS = Words(
    "Use the button below to choose up to 10 people, or /cancel. You can add more afterwards."
)
ASK_LEFT_OUT = Words(
    "Use the button below to choose up to 10 people who may NOT read it, or /cancel."
)
SAVED = Words("Saved.")
LOCKED = Words("The passphrase is set. Give it to your readers some other way.")
ALREADY_LOCKED = Words("It has a passphrase already.")
NO_COPY = Words("I keep a story's text for only an hour. Forward it yourself, or send /hide again.")
REPLACED = Words("The earlier story no longer opens.")
ALREADY_POSTED = Words("It is posted there already.")
NOT_IN_GROUP = Words("I can post only to an admitted group that you are in.")
CHOOSE = {
    "style": Words("How should the story be written?"),
    "kind": Words("What kind of text should it be?"),
    "language": Words("In which language should the text be?"),
    "locale": Words("In which language should I speak to you?"),
    "readers": Words("Who may read it?"),
    "expiry": Words("When should it stop opening?"),
}
WHICH_GROUP = Words("In which group?")
NO_GROUPS = Words("I am in no admitted group yet.")

NO_SECRET = Words(
    "No secret for you in that text. It is an ordinary text, or a story that is incomplete, "
    "no longer open, or not for you. To hide something, send /hide."
)
LACKING_KEY = Words("This bot lacks a master key that others use, so tell its operator.")
ASK_STORY = Words("Forward or paste the story here.")
REPLY_UNSEEN = Words("I couldn't see a story in what you replied to. Forward the story here.")
NOT_A_STORY = Words("Send a story as text or a text file. To hide something, send /hide first.")
NOT_UTF8 = Words("That file is not UTF-8 text. Paste the story. To hide a file, send /hide first.")
ASK_PASSPHRASE = Words("Send the passphrase. I will delete your message. Or /cancel.")
TRY_PASSPHRASE = Words(
    "A story that is no longer open, or not for you, doesn't open either. "
    "Send another passphrase, or /cancel."
)
PART_TAKEN = Words("I will read that with the other parts.")
NOT_DELIVERED = Words("Telegram refused the secret's message. Please ask again.")

CONTINUE = Words("Continue in private.")
ANONYMOUS = Words("I can't tell who you are here. Write to me in private.")
ANONYMOUS_EXPOSED = Words("Others may have seen that message. Write to me in private instead.")

TRANSCRIPT = Words("I heard this. Nothing is hidden until you confirm.")
DOUBTS = Words(
    "Check it all: unmarked words may be wrong too. Tap a fix, or type the whole secret."
)
NO_DOUBTS = Words(
    "Nothing is marked, but unmarked words may be wrong too. If so, type the whole secret."
)
TAP_FIRST = Words('Tap "Hide it" to confirm, or "Retype" to give another secret.')
RETYPE = Words("Type the whole secret, or /cancel.")

NO_STORIES = Words("You have no stories.")
REVOKED = Words("Revoked. It no longer opens for anyone.")
CONFIRM_FORGET = Words(
    "This erases your stories, so they never open again, and your settings, your name and the "
    "record of what you have read, and clears this chat. If the owner admitted you by name, they "
    "must do so again."
)
FORGOTTEN = Words(
    "Erased. I keep at most your id, and when you joined or left. Messages older than 48 hours are "
    "still here, since I can't delete them: clear this chat's history yourself."
)

OWNER = Words("You are now the owner. Use /admin to admit people and groups.")
MEMBERS_TOO = Words("The members of an admitted group are admitted too, unless you remove them.")
OWNER_ONLY = Words("Only the owner can do that.")
PICK = Words("Use the button below, or /cancel.")
ADD_ME_FIRST = Words("Add me to that group first.")
IN_SETTINGS = Words("Some of them are in the operator's settings, and stay in until removed there.")

_DOING = {
    "hide": Words("Writing the story… {share:.0%}"),
    "reveal": Words("Reading the story…"),
    "dictate": Words("Listening…"),
}


def stranger(user_id: int, owner: str | None) -> str:
    if owner is None:
        return _(
            "This bot is private. Your id is {id}. Ask the person who runs it to admit you.",
            id=user_id,
        )
    return _(
        "This bot is private. Your id is {id}. Ask {owner}, the bot's owner, to admit you.",
        id=user_id,
        owner=owner,
    )


def waiting_for(trouble: str) -> str:
    return _("{trouble} I have your request, and will keep trying.", trouble=_(trouble))


def delayed(trouble: str) -> str:
    return _("{trouble} I will go on by myself once that is mended.", trouble=_(trouble))


def status(kind: str, standing: Standing) -> str:
    if standing.progress is None:
        return _("Waiting: number {place} in the queue.", place=standing.place)
    return _DOING[kind](share=standing.progress)


def ask_lock(example: str) -> str:
    asking = _(
        "Send a passphrase for this story. I will delete your message. Or /cancel.\n"
        "A good one is long and random, so here is one that you may use:"
    )
    return f"{asking} {example}"


def too_large(limit: int) -> str:
    return _("That file is over the limit of {limit:,} bytes.", limit=limit)


def goes_to(title: str) -> str:
    return _("The story will be posted to {title}.", title=title)


def exposed(command: str, title: str, deleted: bool, album: bool) -> str:
    if not deleted:
        fate = _("I can't delete it, so it is still there: delete it yourself.")
    elif album:  # A bot in privacy mode sees only the file that has the caption.
        fate = _("I deleted the files that I could see. If any is still there, delete it yourself.")
    else:
        fate = _("I deleted it.")
    return _(
        "Your /{command} message was visible in {title}. {fate} "
        "Members may have seen it. Next time write to me here.",
        command=command,
        title=title,
        fate=fate,
    )


def publicly(notice: str, deleted: bool) -> str:
    warning = _("If your message is still here, delete it yourself.")
    return notice if deleted else f"{notice} {warning}"


def revealed(seconds: int) -> str:
    if seconds % 60:
        return ngettext(
            "Your secret is below. I will delete it in {count} second.",
            "Your secret is below. I will delete it in {count} seconds.",
            seconds,
        )
    return ngettext(
        "Your secret is below. I will delete it in {count} minute.",
        "Your secret is below. I will delete it in {count} minutes.",
        seconds // 60,
    )
