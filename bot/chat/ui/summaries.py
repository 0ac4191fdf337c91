"""What the bot shows of a story, of a user's defaults, and of who is admitted."""

from collections.abc import Iterable, Mapping

from bot.chat.ui.locale import Words, _, ngettext, when
from bot.service.admin import Admissions
from bot.values import Audience, Policy, Preferences, StoredStory
from stega_core import LANGUAGES

LIFETIMES = {
    0: Words("Never"),
    600: Words("10 minutes"),
    3600: Words("1 hour"),
    86400: Words("1 day"),
    604800: Words("1 week"),
}
_ENDINGS = {
    "revoked": Words("Revoked"),
    "expired": Words("Expired"),
    "read": Words("Read once, and closed"),
    "unsigned": Words("Closed, since its record doesn't match the master key"),
}


def some(names: list[str], limit: int) -> str:
    listed = ", ".join(name[:32] for name in names[:limit])
    if len(names) <= limit:
        return listed
    return _("{names} and {count} more", names=listed, count=len(names) - limit)


def readers(audience: Audience, names: Mapping[int, str], anyone: str = "", limit: int = 40) -> str:
    if audience.readers is not None:
        return some([names[user] for user in audience.readers], limit) or _("only you")
    anyone, left_out = anyone or _("the group"), [names[user] for user in audience.excluded]
    return (
        _("{anyone}, except {names}", anyone=anyone, names=some(left_out, limit))
        if left_out
        else anyone
    )


def readers_line(audience: Audience, names: Mapping[int, str], anyone: str = "") -> str:
    return _("Readers: {readers}", readers=readers(audience, names, anyone))


def read_once(terms: Policy) -> str:
    return _("Read once: yes") if terms.read_once else _("Read once: no")


def copying(terms: Policy) -> str:
    return _("Copying: blocked") if terms.is_protected else _("Copying: allowed")


def naming(terms: Policy) -> str:
    return _("Sender: unnamed") if terms.unnamed else _("Sender: named")


def _terms(terms: Policy, names: Mapping[int, str], anyone: str) -> list[str]:
    lifetime = LIFETIMES[terms.lifetime]() if terms.lifetime in LIFETIMES else f"{terms.lifetime} s"
    return [
        readers_line(terms, names, anyone),
        _("Expires: {lifetime}", lifetime=lifetime.lower()),
        read_once(terms),
        copying(terms),
        naming(terms),
    ]


def panel(
    story: StoredStory,
    names: Mapping[int, str],
    remarks: Iterable[str] = (),
    shown: bool = True,
    in_circle: bool = False,
) -> str:
    count = story.rows[0].parts
    if not shown:
        head = _("Your story is written.")
    elif count == 1:
        head = _("Your story is above.")
    else:
        head = ngettext(
            "Your secret took {count} story, above.",
            "Your secret took {count} stories, above.",
            count,
        )
    anyone = _("members of the group") if story.groups else _("any admitted person who has it")
    if in_circle:
        head = _("Nothing is sent until you tap. The story above is only for sharing by hand.")
        anyone = _("the whole circle")
    lines = [head, *_terms(story.terms, names, anyone)]
    if story.locked:
        lines.append(_("Passphrase: set"))
    return "\n\n".join(["\n".join(lines), *filter(None, remarks)])


def language(code: str | None) -> str:
    return LANGUAGES[code].native_name if code in LANGUAGES else _("the group's")


def settings(chosen: Preferences, names: Mapping[int, str], in_circle: bool) -> str:
    style = chosen.style
    lines = [
        _("Your defaults"),
        _("Style: {style}", style=_(style.kind)),
        _("Language of the text: {language}", language=language(style.language)),
        _("First words: {words}", words=style.begin or _("new ones each time")),
        _("Profile: {profile}", profile=_(style.profile)),
        _("Prompt: {prompt}", prompt=style.prompt or _("a new one each time")),
    ]
    return "\n".join(
        [*lines, *_terms(chosen.terms, names, _("the whole circle") if in_circle else "")]
    )


def story_entry(number: int, story: StoredStory, names: Mapping[int, str]) -> str:
    read_by = some([names[reader] for reader in story.read_by], 12) or _("nobody")
    if story.ended:
        state = _("{ending}. Read by {names}.", ending=_ENDINGS[story.ended](), names=read_by)
    elif any(not posted.at for posted in story.posts):
        state = _("Deleted from its group, so only a copy opens. Read by {names}.", names=read_by)
    elif story.expires_at:
        state = _("Open until {time}. Read by {names}.", time=when(story.expires_at), names=read_by)
    else:
        state = _("Open. Read by {names}.", names=read_by)
    topic = [row.topic[:120] for row in story.rows[:1]]
    return "\n".join([f"{number}. {when(story.created_at)}", *topic, state])


def admitted(found: Admissions) -> str:
    return _(
        "People: {people}\nGroups: {groups}\nRemoved: {removed}\n"
        "In the operator's settings: {configured}\n",
        people=some(list(found.people.values()), 50) or _("none"),
        groups=some(list(found.groups.values()), 30) or _("none"),
        removed=some(list(found.removed.values()), 15) or _("nobody"),
        configured=some(found.configured, 15) or _("none"),
    )
