"""The words for a use case's codes, and for errors."""

from collections.abc import Iterator
from typing import Any

from bot.chat.ui import locale, texts
from bot.chat.ui.locale import Words, _
from bot.chat.ui.summaries import some
from bot.errors import Refused
from bot.service.post import Report
from bot.values.work import Failure
from stega_core import (
    MAX_BEGIN_CHARS,
    MAX_PROMPT_CHARS,
    MAX_SECRET_BYTES,
    MAX_TEXT_CHARS,
    StegaError,
    errors,
)

_CODES = {
    "altered": texts.ALTERED,
    "already_posted": texts.ALREADY_POSTED,
    "author_read": Words("You wrote it, so this doesn't count as its one reading."),
    "bad_time": Words("I can't read {time} as a time of day. Write it as 18:30 or 6:30 pm."),
    "bad_times": Words("Give 1 to {most} times of day, such as 9:00 18:30, and then a time zone."),
    "bad_zone": Words(
        "End with the name of a time zone, such as Europe/Berlin, America/New_York or UTC."
    ),
    "may_not_invite": Words("Only the owner, and those whom the owner chooses, can invite."),
    "too_many_waiting": Words(
        "You have {limit} secrets waiting already. Withdraw one in /stories."
    ),
    "no_ride": Words("That group has no such stories now. Choose another way."),
    "no_group": Words(
        "I have no group to tell stories in. The owner can admit one with /admin. If another of "
        "our bots has one, write to that bot."
    ),
    "too_many_readers": Words("A list has at most {most} people, so it is as it was."),
    "too_many_at_once": Words("That text has over {most} stories. Send fewer at a time."),
    "unnamed": Words("Its author chose to be unnamed, so it can't be answered."),
    "not_waiting": Words("That story is no longer waiting for you."),
    "poster_away": Words(
        "The bot that posted that story isn't answering. Try again later, or find the story in "
        "{title} and forward it here."
    ),
    "poster_unvisited": Words(
        "{bot} told that story, and can't hand it over until one of you has written to it. Send it "
        "/start in private, and then send /inbox here."
    ),
    "not_fetched": Words(
        "I can't fetch that story. Find it in {title}, and forward or paste it here."
    ),
    "message_gone": Words(
        "That story's message is gone from {title}. If you have a copy, send it here."
    ),
    "handed_back": Words(
        "Your secret was waiting for a story, but that group has no such stories now. "
        "Choose another way to send it."
    ),
    "busy": Words("Wait for the new story first."),
    "flattened": Words("That is a rich message, whose layout and links I can't keep."),
    "joined": Words(
        "Your app cut the secret into several messages. I joined them, but a space or line break "
        "at a cut may differ."
    ),
    "marks_lost": Words("Your app seems to have taken marks such as ** or ` out of a word."),
    "maybe_posted": Words(
        "I can't tell whether the story reached {title}. Look there, and tap again if any of it "
        "is missing."
    ),
    "mended": Words("The copy was damaged, and I mended it. The secret is exact."),
    "no_copy": texts.NO_COPY,
    "no_source": Words("I no longer have the secret. Send /hide to write another."),
    "not_in_group": texts.NOT_IN_GROUP,
    "not_posted": Words("I couldn't post to {title}. Check that I may write there, and tap again."),
    "own_queue_full": Words(
        "You have {limit} in the queue already. Wait for one, or /cancel them."
    ),
    "owner_only": texts.OWNER_ONLY,
    "posted": Words("Posted to {title}."),
    "queue_full": Words("The queue is full. Try again in a few minutes."),
    "rewritten": Words("Your app may have made — from --, or « and » from << and >>."),
    "stale_link": texts.STALE_LINK,
    "too_many_guesses": Words("That is too many passphrases. Try again in {minutes} minutes."),
    "too_many_requests": Words("That is too many requests. Try again in a minute."),
    "used_up": Words("It could be read once, and no longer opens."),
}


_COMPOSED = {
    errors.SecretTooLarge: Words("The secret is over the limit of {secret:,} bytes."),
    errors.TextTooLarge: Words("The text is over the limit of {text:,} characters."),
    errors.InvalidPrompt: Words("Give a plain prompt of at most {prompt} characters, or none."),
    errors.InvalidBegin: Words(
        "Give a few plain first words, of at most {begin} characters, with no @, emoticons or "
        "doubled hyphens."
    ),
    errors.MissingParts: Words("This secret is in {parts} stories. Still missing: {numbers}."),
}
"""For other languages, in place of the messages that the library composes in English."""
_LIMITS = {
    "secret": MAX_SECRET_BYTES,
    "text": MAX_TEXT_CHARS,
    "prompt": MAX_PROMPT_CHARS,
    "begin": MAX_BEGIN_CHARS,
}


def words(code: str, **parameters: object) -> str:
    """For what a use case returned, or refused."""
    return _CODES[code](**parameters)


def error_kinds() -> Iterator[type[StegaError]]:
    kinds = [StegaError]
    for kind in kinds:
        kinds += kind.__subclasses__()
        yield kind


def error(cause: StegaError) -> str:
    given: dict[str, Any] = cause.parameters
    if isinstance(cause, Refused):
        return words(str(cause), **given)
    if locale.current().language == "en":
        return str(cause)
    if composed := _COMPOSED.get(type(cause)):
        return composed(numbers=", ".join(map(str, given.get("missing", ()))), **_LIMITS | given)
    if "message" in given:  # The chat's own words already, or else the operator's business.
        return str(cause)
    text = _(cause.causes.get(given.get("cause", ""), cause.message), **given)
    if given.get("parts", 1) > 1:
        return _("Part {part} of {parts}: {text}", text=text, **given)
    return text


def failure(stored: Failure) -> str:
    kind = next((kind for kind in error_kinds() if kind.__name__ == stored.code), None)
    return error(kind(**stored.parameters)) if kind else texts.FAILED()


def shut_out(names: list[str], in_circle: bool = False) -> str:
    if not names:
        return ""
    if in_circle:
        return _("{names} can't read it. That takes being in the circle.", names=some(names, 12))
    return _(
        "{names} can't read it. That takes being admitted, and in its group, when it is posted.",
        names=some(names, 12),
    )


def posted(report: Report, title: str) -> str:
    narrowed = _("It now opens only for that group's members, even if others already have it.")
    parts = [words(report.code, title=title), narrowed if report.narrowed else ""]
    return " ".join(filter(None, [*parts, shut_out(report.shut_out)]))
