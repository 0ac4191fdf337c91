"""Everything that the bot says in a chat, apart from errors, which carry their own messages."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from bot.errors import Refused
from bot.service.admin import Admissions
from bot.service.post import Report
from bot.values import Preferences, Standing, StoredStory, Terms
from bot.values.work import Failure
from stega_core import StegaError

PRIVATE_COMMANDS = {
    "hide": "Hide a secret in a story",
    "reveal": "Read the secret in a story",
    "stories": "See who has read your stories, or revoke one",
    "settings": "Choose your defaults",
    "cancel": "Stop what you are doing",
    "forget": "Erase everything stored about you",
    "help": "How this works",
}
OWNER_COMMANDS = {"admin": "Admit or remove people and groups"}
GROUP_COMMANDS = {"hide": "Continue in private", "reveal": "Reply to a story with this"}

HELP = (
    "I hide secrets in short stories.\n\n"
    "To hide: send /hide and your secret. I delete your message and write a story. "
    "One tap posts it to your group.\n\n"
    "To read: forward or paste a story here, or reply /reveal to it in the group. "
    "The secret comes only here.\n\n"
    "/stories - who has read yours; revoke one\n"
    "/settings - your defaults\n"
    "/cancel - stop at any step\n"
    "/forget - erase what is stored about you\n\n"
    "Telegram and this bot's operator can see what you type here."
)
UNKNOWN_COMMAND = "I don't know that command. See /help."
EDITED = "I don't act on edited messages, so send it as a new one."
STALE = "That button is out of date."
STALE_LINK = "That link has expired, or it is for someone else."
STALE_PICKER = "That list is out of date. Tap the button again."
STORY_GONE = "That story is no longer open."
CANCELLED = "Cancelled."
NOTHING_TO_CANCEL = "There is nothing to cancel."
FAILED = "Something went wrong on my side. Please try again."
NOTHING_HIDDEN = "Nothing was hidden."
STILL_HERE = "Your message is still here: delete it if it holds a secret."
NOT_DELETED = "I couldn't delete this message, so it is still here. Delete it yourself."
FILE_OUT_OF_REACH = (
    "I can't fetch that file. If this bot has its own Bot API server, its operator must share "
    "that server's files with it."
)
UNCHECKED = "I couldn't check all of my groups for you. If you are in one, try again later."

ASK_SECRET = "Send the secret: text, a file of up to 8 KB, or a voice note. Or /cancel."
NOT_A_SECRET = "I can't hide that kind of message. Send text or a small file, or /cancel."
ONE_FILE = "I hide one file at a time, so nothing was hidden. Send one alone, or /cancel."
FILE_OR_WORDS = (
    "I can't hide a file together with the words in its caption, so nothing was hidden. "
    "Send one or the other, or /cancel."
)
NOT_TEXT = "Send that as text, or /cancel."
GROUP_NOT_ALLOWED = "That group isn't admitted, so I can't post there."
JOINED = (
    "Your app cut the secret into several messages. I joined them, but a space or line break at "
    "a cut may differ. Send a file if that matters."
)
FORMATTED = (
    "Formatting is not kept, and your app may have taken marks such as ** or ` for it. "
    "Send a file if they matter."
)
REWRITTEN = (
    "Your app may have changed what you typed: it makes — from --, « and » from << and >>, and "
    "emoji from emoticons. Send a file if that matters."
)
ALTERED = "Telegram changed this story on the way, so it may not open. Write another."

ASK_PROMPT = "What should the story be about? Send a line, or /cancel."
ASK_BEGIN = "Send the words that the text should start with, or /cancel. Everyone will see them."
EASILY_GUESSED = "It is easily guessed, though: several random words are safer."
ASK_READERS = "Use the button below to choose up to 10 people, or /cancel."
SAVED = "Saved."
LOCKED = "The passphrase is set. Give it to your readers some other way."
ALREADY_LOCKED = "It has a passphrase already."
NO_COPY = "I keep a story's text for only an hour. Forward it yourself, or send /hide again."
REPLACED = "The earlier story no longer opens."
ALREADY_POSTED = "It is posted there already."
NOT_IN_GROUP = "I can post only to an admitted group that you are in."
CHOOSE = {
    "style": "How should the story be written?",
    "kind": "What kind of text should it be?",
    "readers": "Who may read it?",
    "expiry": "When should it stop opening?",
}

NO_SECRET = (
    "No secret for you in that text. It is an ordinary text, or a story that is incomplete, "
    "no longer open, or not for you. To hide something, send /hide."
)
LACKING_KEY = "This bot lacks a master key that others use, so tell its operator."
ASK_STORY = "Forward or paste the story here."
REPLY_UNSEEN = "I couldn't see a story in what you replied to. Forward the story here."
NOT_A_STORY = "Send a story as text or a text file. To hide something, send /hide first."
NOT_UTF8 = "That file is not UTF-8 text. Paste the story. To hide a file, send /hide first."
ASK_PASSPHRASE = "Send the passphrase. I will delete your message. Or /cancel."
TRY_PASSPHRASE = (
    "A story that is no longer open, or not for you, doesn't open either. "
    "Send another passphrase, or /cancel."
)
PART_TAKEN = "I will read that with the other parts."
MAYBE_TWICE = "The connection failed once. If you see a second copy, delete that one yourself."
MAYBE_LEFT = "The connection failed once. If a copy of the secret is still here, delete it."
NOT_DELIVERED = "Telegram refused the secret's message. Please ask again."

CONTINUE = "Continue in private."
ANONYMOUS = "I can't tell who you are here. Write to me in private."
ANONYMOUS_EXPOSED = "Others may have seen that message. Write to me in private instead."

TRANSCRIPT = "I heard this. Nothing is hidden until you confirm."
DOUBTS = "Check it all: unmarked words may be wrong too. Tap a fix, or type the whole secret."
NO_DOUBTS = "Nothing is marked, but unmarked words may be wrong too. If so, type the whole secret."
TAP_FIRST = 'Tap "Hide it" to confirm, or "Retype" to give another secret.'
RETYPE = "Type the whole secret, or /cancel."

NO_STORIES = "You have no stories."
REVOKED = "Revoked. It no longer opens for anyone."
CONFIRM_FORGET = (
    "This erases your stories, so they never open again, and your settings, your name and the "
    "record of what you have read, and clears this chat. If the owner admitted you by name, they "
    "must do so again."
)
FORGOTTEN = (
    "Erased. I keep nothing about you. Messages older than 48 hours are still here, since I "
    "can't delete them: clear this chat's history yourself."
)

OWNER = "You are now the owner. Use /admin to admit people and groups."
MEMBERS_TOO = "The members of an admitted group are admitted too, unless you remove them."
OWNER_ONLY = "Only the owner can do that."
PICK = "Use the button below, or /cancel."
ADD_ME_FIRST = "Add me to that group first."
IN_SETTINGS = "Some of them are in the operator's settings, and stay in until removed there."

LIFETIMES = {0: "Never", 600: "10 minutes", 3600: "1 hour", 86400: "1 day", 604800: "1 week"}
_DOING = {"hide": "Writing the story", "reveal": "Reading the story", "dictate": "Listening"}
_ENDINGS = {
    "revoked": "Revoked",
    "expired": "Expired",
    "read": "Read once, and closed",
    "unsigned": "Closed, since its record doesn't match the master key",
}

_CODES = {
    "altered": ALTERED,
    "already_posted": ALREADY_POSTED,
    "author_read": "You wrote it, so this doesn't count as its one reading.",
    "bad_times": "Give 1 to {most} times of day, such as 9:00 18:30, and then a time zone.",
    "bad_zone": "End with the name of a time zone, such as Europe/Berlin, America/New_York or UTC.",
    "may_not_invite": "Only the owner, and those whom the owner chooses, can invite.",
    "too_many_waiting": "You have {limit} secrets waiting already. Withdraw one in /stories.",
    "busy": "Wait for the new story first.",
    "formatted": FORMATTED,
    "joined": JOINED,
    "maybe_posted": (
        "I can't tell whether the story reached {title}. Look there, and tap again if not."
    ),
    "mended": "The copy was damaged, and I mended it. The secret is exact.",
    "no_copy": NO_COPY,
    "no_source": "I no longer have the secret. Send /hide to write another.",
    "not_in_group": NOT_IN_GROUP,
    "not_posted": "I couldn't post to {title}. Check that I may write there, and tap again.",
    "own_queue_full": "You have {limit} in the queue already. Wait for one, or /cancel them.",
    "owner_only": OWNER_ONLY,
    "posted": "Posted to {title}.",
    "queue_full": "The queue is full. Try again in a few minutes.",
    "rewritten": REWRITTEN,
    "stale_link": STALE_LINK,
    "too_many_guesses": "That is too many passphrases. Try again in {minutes} minutes.",
    "too_many_requests": "That is too many requests. Try again in a minute.",
    "used_up": "It could be read once, and no longer opens.",
}


def words(code: str, **parameters: object) -> str:
    """For what a use case returned, or refused."""
    return _CODES[code].format(**parameters)


def error(cause: StegaError) -> str:
    return words(str(cause), **cause.parameters) if isinstance(cause, Refused) else str(cause)


def failure(stored: Failure) -> str:
    kinds = [StegaError]
    for kind in kinds:
        if kind.__name__ == stored.code and not stored.words:
            return error(kind(**stored.parameters))
        kinds += kind.__subclasses__()
    return stored.words or FAILED


def stranger(user_id: int, owner: str | None) -> str:
    whom = f"{owner}, the bot's owner," if owner else "the person who runs it"
    return f"This bot is private. Your id is {user_id}. Ask {whom} to admit you."


def waiting_for(trouble: str) -> str:
    return f"{trouble} I have your request, and will keep trying."


def delayed(trouble: str) -> str:
    return f"{trouble} I will go on by myself once that is mended."


def status(kind: str, standing: Standing) -> str:
    if standing.progress is None:
        return f"Waiting: number {standing.place} in the queue."
    return f"{_DOING[kind]}… {standing.progress:.0%}" if kind == "hide" else f"{_DOING[kind]}…"


def ask_lock(example: str) -> str:
    return (
        "Send a passphrase for this story. I will delete your message. Or /cancel.\n"
        "A good one is long and random, so here is one that you may use: " + example
    )


def too_large(limit: int) -> str:
    return f"That file is over the limit of {limit:,} bytes."


def goes_to(title: str) -> str:
    return f"The story will be posted to {title}."


def shut_out(names: list[str]) -> str:
    reason = "They are not admitted, or not in the group where it is posted."
    return f"{some(names, 12)} can't read it. {reason}" if names else ""


def posted(report: Report, title: str) -> str:
    narrowed = "It now opens only for that group's members, even if others already have it."
    parts = [words(report.code, title=title), narrowed * report.narrowed, shut_out(report.shut_out)]
    return " ".join(filter(None, parts))


def exposed(title: str, deleted: bool, album: bool) -> str:
    rest = (
        "I deleted it" if deleted else "I can't delete it, so it is still there: delete it yourself"
    )
    if deleted and album:  # A bot in privacy mode sees only the file that has the caption.
        rest = "I deleted the files that I could see. If any is still there, delete it yourself"
    return (
        f"Your /hide message was visible in {title}. {rest}. "
        "Members may have seen the secret. Next time send /hide alone."
    )


def publicly(notice: str, deleted: bool) -> str:
    return notice if deleted else f"{notice} If your message is still here, delete it yourself."


def copying(terms: Terms) -> str:
    return f"Copying: {'blocked' if terms.is_protected else 'allowed'}"


def revealed(seconds: int) -> str:
    amount, unit = (seconds // 60, "minute") if seconds % 60 == 0 else (seconds, "second")
    return f"Your secret is below. I will delete it in {amount} {unit}{'s' * (amount != 1)}."


def panel(story: StoredStory, names: Mapping[int, str], remarks: Iterable[str] = ()) -> str:
    count = story.rows[0].parts
    head = "Your story is above." if count == 1 else f"Your secret took {count} stories, above."
    anyone = "members of the group" if story.groups else "any admitted person who has it"
    lines = [head, *_terms(story.terms, names, anyone), *(["Passphrase: set"] * story.locked)]
    return "\n\n".join(["\n".join(lines), *filter(None, remarks)])


def settings(chosen: Preferences, names: Mapping[int, str]) -> str:
    style = [
        f"Profile: {chosen.style.profile}",
        f"Prompt: {chosen.style.prompt or 'a new one each time'}",
    ]
    manner = [
        f"Style: {chosen.style.kind}",
        f"First words: {chosen.style.begin or 'new ones each time'}",
    ]
    return "\n".join(["Your defaults", *manner, *style, *_terms(chosen.terms, names, "the group")])


def _terms(terms: Terms, names: Mapping[int, str], anyone: str) -> list[str]:
    named = ", ".join(names[reader] for reader in terms.readers or ()) or "only you"
    return [
        f"Readers: {anyone if terms.readers is None else named}",
        f"Expires: {LIFETIMES.get(terms.lifetime, f'{terms.lifetime} seconds').lower()}",
        f"Read once: {'yes' if terms.read_once else 'no'}",
        copying(terms),
    ]


def _when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%d %b %Y, %H:%M} UTC"


def some(names: list[str], limit: int) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(name[:32] for name in names[:limit]) + more


def story_entry(number: int, story: StoredStory, names: Mapping[int, str]) -> str:
    state = f"Open until {_when(story.expires_at)}" if story.expires_at else "Open"
    readers = some([names[reader] for reader in story.read_by], 12)
    lines = [
        f"{number}. {_when(story.created_at)}",
        *(row.topic[:120] for row in story.rows[:1]),
        f"{_ENDINGS.get(story.ended or '', state)}. Read by {readers or 'nobody'}.",
    ]
    return "\n".join(lines)


def admitted(found: Admissions) -> str:
    return (
        f"People: {some(list(found.people.values()), 50) or 'none'}\n"
        f"Groups: {some(list(found.groups.values()), 30) or 'none'}\n"
        f"Removed: {some(list(found.removed.values()), 15) or 'nobody'}\n"
        f"In the operator's settings: {some(found.configured, 15) or 'none'}\n"
    )
