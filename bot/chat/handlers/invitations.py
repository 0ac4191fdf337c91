"""/invite and /invites, and the taps that approve, decline and withdraw."""

from bot.chat.turn import Turn
from bot.chat.ui import invitations as words
from bot.service import invitations


async def invite(turn: Turn) -> None:
    code, name = await invitations.invite(turn)
    await turn.say(*words.invitation(f"https://t.me/{turn.api.bot.username}?start={code}", name))


async def show(turn: Turn) -> None:
    await turn.say(*words.listing(await invitations.links(turn), turn.user_id))
    for applicant in await invitations.applicants(turn):
        await turn.say(*words.application(applicant))


async def approve(turn: Turn, key: str) -> None:
    await turn.show(words.joined(await invitations.approve(turn, key)))


async def decline(turn: Turn, key: str) -> None:
    await invitations.decline(turn, key)
    await turn.show(words.DECLINED())


async def withdraw(turn: Turn, name: str, source: str = "link") -> None:
    await invitations.withdraw(turn, name)
    if source == "list":
        await turn.show(*words.listing(await invitations.links(turn), turn.user_id))
    else:
        await turn.show(words.WITHDRAWN())
