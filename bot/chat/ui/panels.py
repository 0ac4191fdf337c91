"""The buttons under a story and under /settings, and the menus behind them."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from babel import Locale
from telegram import InlineKeyboardButton, InlineKeyboardMarkup

from bot.chat.ui import summaries
from bot.chat.ui.keyboards import DEFAULTS, LINK_BYTES, TALK, Line, back, button, rows
from bot.chat.ui.locale import LOCALES, _
from bot.service.stories import OpenStory
from bot.values import Audience, Place, Policy
from stega_core import LANGUAGES, PROFILES, STYLES

_FIRST_PLACES, _ALL_PLACES = 4, 40


def _terms(target: str, terms: Policy) -> list[Line]:
    return [
        [
            button(_("Readers"), "menu", target, "readers"),
            button(_("Expiry"), "menu", target, "expiry"),
        ],
        [
            button(summaries.read_once(terms), "once", target, int(not terms.read_once)),
            button(summaries.copying(terms), "protect", target, int(not terms.is_protected)),
        ],
        [button(summaries.naming(terms), "unnamed", target, int(not terms.unnamed))],
    ]


def _styles(target: str) -> list[Line]:
    kind = button(_("Style or first words"), "menu", target, "kind")
    language = button(_("Language of the text"), "menu", target, "language")
    return [[button(_("Prompt or profile"), "menu", target, "style"), kind], [language]]


def _shares(stories: Sequence[str]) -> Line:
    """A share link is the only way for a bot to have a text sent under the user's own name."""
    links = [f"https://t.me/share/url?url={quote(text, safe='')}" for text in stories]
    if sum(map(len, links)) > LINK_BYTES:
        return []
    numbers = [f" {number}" for number in range(1, len(links) + 1)] if links[1:] else [""]
    return [
        InlineKeyboardButton(_("Share") + n, url=url)
        for n, url in zip(numbers, links, strict=False)
    ]


def story(
    found: OpenStory, places: Sequence[Place], *, rides: bool, whole: bool
) -> InlineKeyboardMarkup:
    """The ways to send it come first. The rest is there only if it is asked for `whole`."""
    target = found.story.series.hex()
    sending = [
        [button(_("Send it in the next story"), "ride", target)] if rides else [],
        *(
            [button(_("Post to {title}", title=place.title[:64]), "post", target, number)]
            for number, place in enumerate(places[: _ALL_PLACES if whole else _FIRST_PLACES])
        ),
    ]
    shares, done = (
        _shares(found.texts.texts if found.texts else ()),
        button(_("Done"), "done", target),
    )
    if not whole:
        return rows(*sending, shares, [button(_("More"), "back", target), done])
    lines = [*sending, shares]
    if found.secret:
        lines += [[button(_("Write another"), "another", target)], *_styles(target)]
    last = [done] if found.story.locked else [button(_("Passphrase"), "lock", target), done]
    return rows(*lines, *_terms(target, found.story.terms), last)


def settings(terms: Policy) -> InlineKeyboardMarkup:
    own = [button(_("Language of my messages"), "menu", DEFAULTS, "locale")]
    return rows(*_styles(DEFAULTS), *_terms(DEFAULTS, terms), own)


def readers(
    target: str, audience: Audience, listed: Mapping[int, str], in_circle: bool
) -> InlineKeyboardMarkup:
    again = listed and tuple(listed) != audience.readers
    everyone, all_but = _("The group"), _("The group, except…")
    if in_circle:
        everyone, all_but = _("The whole circle"), _("The circle, except…")
    return rows(
        [button(everyone, "anyone", target)],
        [button(summaries.some(list(listed.values()), 3), "listed", target)] if again else [],
        [button(_("Named people"), "named", target)],
        [button(all_but, "named", target, "except")],
        [button(_("Add to the list"), "named", target, "nor" if audience.excluded else "also")]
        if audience.people
        else [],
        [] if target == TALK else back(target),
    )


def languages(*data: object) -> list[Line]:
    choices = [
        button(
            _("{language} (rough)", language=known.native_name)
            if known.rough
            else known.native_name,
            *data,
            code,
        )
        for code, known in sorted(LANGUAGES.items(), key=lambda item: item[1].rough)
    ]
    return [choices[start : start + 2] for start in range(0, len(choices), 2)]


def menu(target: str, name: str) -> InlineKeyboardMarkup:
    lines: list[Line] = languages("language", target) if name == "language" else []
    choices = {
        "style": [
            button(_("My own prompt"), "prompt", target),
            button(_("Any prompt"), "anyprompt", target),
            *(button(f"{_(n)}: {_(p.summary)}", "profile", target, n) for n, p in PROFILES.items()),
        ],
        "kind": [
            *(button(f"{_(n)}: {_(s.summary)}", "kind", target, n) for n, s in STYLES.items()),
            button(_("My own first words"), "begin", target),
            button(_("Any first words"), "anybegin", target),
        ],
        "language": [button(_("As in my group"), "anylanguage", target)],
        "locale": [
            *(button(Locale(code).display_name or code, "locale", code) for code in LOCALES),
            button(_("As in my Telegram app"), "locale"),
        ],
        "expiry": [
            button(label(), "expiry", target, s) for s, label in summaries.LIFETIMES.items()
        ],
    }[name]
    return rows(*lines, *([choice] for choice in choices), back(target))
