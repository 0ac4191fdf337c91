"""What someone is told without having asked."""

from telegram import InlineKeyboardMarkup

from bot.chat.delivery import receipt
from bot.chat.turn import Turn
from bot.chat.ui import circle as words
from bot.chat.ui import invitations as invitation_words
from bot.chat.ui import keyboards, texts
from bot.service import circle, invitations
from bot.values.work import Notice

_MOST_CLEARED = 100


async def explanation(turn: Turn) -> tuple[str, InlineKeyboardMarkup]:
    settings = turn.deployment.settings
    page, text = keyboards.page(settings.web_url), texts.HELP()
    if turn.disguised:
        text = words.help_text(await circle.may_invite(turn), settings.chat_seconds)
    return f"{text}\n\n{texts.PAGE_HELP()}" if page else text, keyboards.rows(page)


async def deliver(turn: Turn, work: Notice) -> None:
    if work.event in ("carried", "in_doubt"):
        remark = words.IN_DOUBT() if work.event == "in_doubt" else ""
        await receipt.redraw(turn, work.series, work.title, remark)
    elif work.event == "applied":
        for applicant in await invitations.applicants(turn):
            if applicant.key == work.name:
                await turn.mention(*invitation_words.application(applicant))
    elif work.event == "approved":
        text, buttons = await explanation(turn)
        shown = await turn.mention(f"{invitation_words.WELCOME()}\n\n{text}", buttons)
        # They may have asked the storyteller about the circle, while nothing noted their messages.
        for message_id in range(work.message_id, shown)[:_MOST_CLEARED]:
            await turn.deleter.later(turn.user_id, message_id, 0)
    else:
        await turn.mention(words.NOTICES[work.event](title=work.title, name=work.name))
