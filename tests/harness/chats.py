"""Two bots on one database, their groups, and the steps that most chat tests share."""

import itertools
import re

from bot.sandbox.state import Member
from stega_lab.harness.steps import NOTHING, hide, is_secret, is_story, reveal, written  # noqa: F401

_numbers = itertools.count(1)


class Friend:
    """A person, with their private chats `a` and `b`."""

    def __init__(self, community, person):
        self.person, self.id, self.name = person, person.id, person.name
        self.a, self.b = person.chat(community.a), person.chat(community.b)

    def chat(self, group, topic=None):
        return self.person.chat(group, topic)


class Community:
    """Bot A is an admin of the supergroups. Bot B is an ordinary member, in privacy mode."""

    def __init__(self, deployment, **bot_options):
        self.deployment, self.sandbox = deployment, (sandbox := deployment.sandbox)
        self.a, self.b = bots = sandbox.add_bot("a_bot"), sandbox.add_bot("b_bot")
        self.founder = founder = sandbox.add_person("Founder")
        self.group = sandbox.add_group("Book Club", founder, bots)
        self.forum = sandbox.add_group("Forum", founder, bots, forum=True)
        self.basics = [sandbox.add_group(f"Basic {n}", founder, bots, basic=True) for n in range(3)]
        self.group.promote(self.a)
        self.forum.promote(self.a)
        allowed = [group.id for group in (self.group, self.forum, *self.basics)]
        deployment.settings.setdefault("allowed_chats", allowed)
        self.processes = [deployment.bot(bot, wait=False, **bot_options) for bot in bots]
        for process in self.processes:
            process.ready()

    def friend(self, *groups, started=True):
        """A member of the groups, by default of the first, since before the bots were."""
        friend = self.stranger()
        for group in groups or [self.group]:
            group.members[friend.person] = Member("member")
        friend.a.chat.started = friend.b.chat.started = started
        return friend

    def stranger(self):
        return Friend(self, self.sandbox.add_person(f"Person {next(_numbers)}"))

    @property
    def owner_link(self):
        return re.findall(r"https://t\.me/\S+", self.processes[0].log)[0]

    def query(self, query, *arguments):
        return self.deployment.query(query, *arguments)


def approve(host, guest):
    """For a guest who has opened the host's link. Returns their welcome."""
    choose(host, host.expect(f"{guest.person.name} has opened", button="Approve"), "Approve")
    return guest.expect("invited into the circle")


def post(window, panel, group):
    window.tap(panel, f"Post to {group.title}")
    window.expect("Posted to")
    return group.messages[-1]


def received(window, **options):
    """Waits for a secret, as a message or a file."""
    return window.expect(is_secret, **options)


def refused(window, story):
    window.send(story.text)
    answer = window.expect(lambda message: NOTHING in message.text or is_secret(message))
    return not is_secret(answer)


def answer(window, tap):
    """The notice that a tap got, once the bot has dealt with it."""
    window.person.world.wait(lambda: tap.answered, lambda: "the answer to a tap", 90)
    return tap.text


def choose(window, panel, *labels):
    """Taps one button after another, looking behind "More". Returns the last tap's notice."""
    for label in labels:
        if not panel.button(label) and panel.button("More"):
            answer(window, window.tap(panel, "More"))
        notice = answer(window, window.tap(panel, label))
    return notice
