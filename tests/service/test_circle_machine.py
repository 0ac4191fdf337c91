"""Invitations, removals, kicks, restarts and sends, against a simple model of who may read what.

The model: a secret is for those of its readers who were in the circle when it was sent, for as long
as they stay in it. Groups play no part.
"""

import asyncio
import itertools
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bot.errors import NotSent, Stale
from bot.service import admin, circle, invitations, lookup, requests, stories, talk, waiting
from bot.service.caller import Instance
from bot.service.post import InDoubt
from bot.values import Place, Route

OWNER, OUTSIDER, CONFIGURED, GROUPS = 1, 2, 3, (-100, -200)
FRIENDS = (4, 5, 6)
PEOPLE = (OWNER, CONFIGURED, *FRIENDS)
friends, people, groups = map(st.sampled_from, (FRIENDS, PEOPLE, GROUPS))
picks = st.integers(0, 11)


@dataclass
class Sent:
    author: int
    series: bytes
    conversation: frozenset
    readers: set
    """Those who may still read it."""
    got: set = field(default_factory=set)


class CircleMachine(RuleBasedStateMachine):
    def __init__(self, opening):
        super().__init__()
        self.stack, self.numbers = ExitStack(), itertools.count()
        self.teller = teller = self.stack.enter_context(opening)
        self.in_groups = {group: {OUTSIDER, *PEOPLE} for group in GROUPS}
        teller.directory.members = dict(self.in_groups)
        link = asyncio.run(admin.invite_owner(teller.deployment, "bot"))
        teller.ask(OWNER, admin.become_owner, link.partition("=")[2])
        self.circle, self.links, self.open_links, self.applicants = (
            {OWNER, CONFIGURED},
            [],
            set(),
            {},
        )
        self.sent, self.in_hand, self.shown = {}, [], {}

    def teardown(self):
        with self.stack:
            self.teller.directory.members = dict(self.in_groups)
            self.finish_stories(None)
            for author in sorted(self.circle):
                while left := self.teller.ask(author, waiting.own):
                    assert self.teller.tell(OUTSIDER, group=left[0].place.chat_id)
            for person in PEOPLE:
                self.read(person)
            for secret, sent in self.sent.items():
                assert sent.readers <= sent.got, secret
            for person in (OUTSIDER, *PEOPLE):
                self.forward_everything(person)

    @initialize()
    def begin(self):
        """Two friends join, and one answers a message that a restart interrupted."""
        for friend in FRIENDS[:2]:
            self.open_a_link(friend, None)
            self.judge(len(self.applicants) - 1, True)
        self.send([(OWNER, 0)], None, GROUPS[0])
        self.ask_for_stories([OUTSIDER], write=True, overlap=True)
        self.restart()
        self.finish_stories(None)
        self.read(FRIENDS[0])
        self.reply(0)
        assert len(self.sent) == 2

    @rule(person=friends, pick=st.none() | picks)
    def open_a_link(self, person, pick):
        """A new one, or any earlier one."""
        if pick is None or not self.links:
            self.links.append(self.teller.ask(OWNER, invitations.invite))
            self.open_links.add(self.links[-1][1])
        code, name = self.links[-1 if pick is None else pick % len(self.links)]
        if person not in self.circle:
            self.teller.ask(person, invitations.apply, code, None, None)
            if name in self.open_links:
                self.applicants.setdefault((name, person), "waits")

    @rule(pick=picks, approve=st.booleans())
    def judge(self, pick, approve):
        key = name, person = list(self.applicants)[pick % len(self.applicants)]
        act = invitations.approve if approve else invitations.decline
        if name not in self.open_links or self.applicants[key] != "waits":
            with pytest.raises(Stale):
                self.teller.ask(OWNER, act, f"{name}-{person}.")
            return
        self.teller.ask(OWNER, act, f"{name}-{person}.")
        self.applicants[key] = "judged"
        if approve:
            self.circle.add(person)
            self.open_links.remove(name)

    @precondition(lambda self: self.open_links)
    @rule()
    def withdraw_a_link(self):
        name = next(name for _, name in self.links if name in self.open_links)
        self.teller.ask(OWNER, invitations.withdraw, name)
        self.open_links.remove(name)

    @rule(person=friends)
    def remove(self, person):
        unposted = {kept.series for kept in self.teller.ask(person, waiting.own)}
        self.teller.ask(OWNER, admin.set_admitted, {person: ""}, False)
        self.circle.discard(person)
        self.shown.pop(person, None)
        for sent in self.sent.values():
            sent.readers -= sent.readers if sent.series in unposted else {person}

    @precondition(lambda self: len(self.sent) > 3)
    @rule(person=people)
    def revoke_all(self, person):
        self.teller.ask(person, stories.revoke_all, None)
        for sent in self.sent.values():
            if sent.author == person:
                sent.readers.clear()

    @rule(person=people, group=groups)
    def kick_or_add(self, person, group):
        self.in_groups[group] ^= {person}

    @rule(group=groups)
    def kick_or_add_the_bot(self, group):
        if self.teller.directory.members.pop(group, None) is None:
            self.teller.directory.members[group] = self.in_groups[group]
        asyncio.run(waiting.reroute(self.teller.instance))

    @rule(
        messages=st.lists(
            st.tuples(people, st.sampled_from([0, 0, 0, 30])), min_size=1, max_size=3
        ),
        readers=st.none() | st.frozensets(people, min_size=1),
        group=groups,
    )
    def send(self, messages, readers, group):
        route = Route(place=Place(chat_id=group), ride=True, readers=readers and tuple(readers))
        for author, length in messages:
            self._send(author, route, readers or self.circle, "~" * length)

    @precondition(lambda self: self.shown)
    @rule(pick=picks)
    def reply(self, pick):
        person, (message_id, members) = sorted(self.shown.items())[pick % len(self.shown)]
        route = self.teller.ask(person, talk.way_back, message_id)
        if route.place:
            self._send(person, route, members)

    def _send(self, author, route, readers, padding=""):
        if author not in self.circle:
            return
        secret = f"{next(self.numbers)}{padding}".encode()
        series, members = (
            self.teller.send(author, secret, route=route),
            frozenset({author, *readers}),
        )
        self.sent[secret] = Sent(author, series, members, (self.circle & members) - {author})

    @rule(
        askers=st.lists(st.sampled_from([OUTSIDER, OWNER]), min_size=1, max_size=3),
        write=st.booleans(),
        overlap=st.booleans(),
    )
    def ask_for_stories(self, askers, write, overlap):
        """Those that `overlap` are all left in hand, and are posted in the opposite order."""
        for asker, group in itertools.product(askers, sorted(self.teller.directory.members)):
            if asker in self.in_groups[group]:
                if not overlap or len(self.in_hand) > 5:
                    self.finish_stories(None)
                self.in_hand.append(self.teller.begin(asker, group))
                self.teller.pending(worked=write)

    @precondition(lambda self: self.in_hand)
    @rule(failure=st.sampled_from([None, NotSent, InDoubt]))
    def finish_stories(self, failure):
        while self.in_hand:
            assert asyncio.run(self.teller.finish(self.in_hand.pop(), failure))

    @rule()
    def restart(self):
        """All that the new process knows is in the database."""
        teller, adopted = self.teller, []
        asyncio.run(requests.let_go(teller.instance))
        new = Instance(teller.deployment, 9, teller.directory, lambda name, _: adopted.append(name))
        asyncio.run(requests.hold(new, [], True))
        assert set(self.in_hand) <= set(adopted)
        teller.instance = replace(new, deliver=lambda *_: None)

    @rule(person=people)
    def read(self, person):
        for reading in self.teller.read(person):
            sent = self.sent[reading.secret]
            assert person in sent.readers - sent.got
            for earlier in itertools.takewhile(
                lambda s, sent=sent: s is not sent, self.sent.values()
            ):
                if (earlier.author, earlier.conversation) == (sent.author, sent.conversation):
                    assert person in earlier.got or person not in earlier.readers
            sent.got.add(person)
            self.shown[person] = (
                reading.message_id,
                {sent.author, *(sent.conversation & self.circle)},
            )

    def forward_everything(self, person):
        everything = "\n\n".join(told.text for told in self.teller.posts.values())
        found = {
            match.story.series for match in self.teller.ask(person, lookup.find, everything, 99)
        }
        others = {sent.series for sent in self.sent.values() if sent.author != person}
        assert found & others == {s.series for s in self.sent.values() if person in s.readers}

    @invariant()
    def the_circle_and_its_links_are_as_in_the_model(self):
        ask = self.teller.ask
        assert ask(OWNER, circle.everyone) == self.circle
        assert {link.name for link in ask(OWNER, invitations.links)} == self.open_links
        assert {(one.link, one.user_id) for one in ask(OWNER, invitations.applicants)} == {
            key
            for key, state in self.applicants.items()
            if state == "waits" and key[0] in self.open_links
        }


def test_each_secret_reaches_just_its_readers_once(open_service, tmp_path_factory, thorough):
    limits = dict.fromkeys(["stories_per_hour", "requests_per_minute"], 1000)

    @seed(1)
    def machine():
        folder = tmp_path_factory.mktemp("circle")
        return CircleMachine(open_service(folder, disguise=True, allowed_chats=GROUPS, **limits))

    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=100 if thorough else 5,
            stateful_step_count=40,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
