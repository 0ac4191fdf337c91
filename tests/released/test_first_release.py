"""What the first release stored opens after an upgrade, for the same people."""

import pytest

from bot.chat.ui import texts
from bot.settings import Settings
from bot.settings.token import load_token
from stega_core import MasterKey
from tests.harness.chats import NOTHING, is_story, received, reveal, written
from tests.released import FROZEN, fill


def test_a_sealed_token_opens():
    settings = Settings(master_key=FROZEN["key"], bot_token=FROZEN["token"]["sealed"])
    assert load_token(settings) == FROZEN["token"]["plain"]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_pending_requests_complete_and_stories_open_for_the_same_people(deploy, kind):
    deployment = deploy(kind, master_key=FROZEN["key"])
    sandbox, account = deployment.sandbox, deployment.sandbox.add_bot("a_bot")
    people = [sandbox.add_person(name) for name in ("Owner", "Alice", "Bob", "Carol", "Barred")]
    group = sandbox.add_group("Book Club", people[1], [people[2], people[4], account])
    owner, alice, bob, carol, barred = windows = [person.chat(account) for person in people]
    for window in windows:
        window.chat.started = True
    fill(deployment.settings["database_url"])
    assert deployment.run("db", "sign", "--yes").returncode == 0
    deployment.bot(account)

    assert owner.expect(NOTHING), "its reveal had failed"
    assert received(carol).text == "unposted"
    story, panel = written(bob)
    assert "Sender: named" in panel.text and reveal(bob, story) == "pending"
    assert sandbox.wait(lambda: group.messages, "the post")[0].text == FROZEN["stories"]["owed"]
    carol.expect("Your secret is below")
    carol.send("what she was asked for")
    assert is_story(written(carol)[0])

    def opens(window, name):
        window.send(FROZEN["stories"][name])
        answer = window.expect(lambda m: m.spoiler or NOTHING in m.text or "private" in m.text)
        return answer.spoiler == name and bool(window.expect("Your secret is below"))

    assert opens(bob, "posted") and opens(bob, "named") and opens(carol, "once")
    assert not any(opens(carol, name) for name in ("posted", "named", "once"))
    assert not (opens(alice, "revoked") or opens(barred, "posted"))
    bob.send(FROZEN["stories"]["locked"])
    bob.expect(texts.ASK_PASSPHRASE())
    bob.send(FROZEN["passphrase"])
    assert received(bob).text == "locked"
    owner.send("/admin")
    assert owner.expect("People: Carol\nGroups: Book Club\nRemoved: Barred")
    bob.send("/settings")
    assert bob.expect("Profile: compact")


def test_an_old_backup_restores_and_is_signed_only_on_request_with_the_deployments_key(deploy):
    deployment = deploy(master_key=FROZEN["key"])
    fill(f"sqlite:///{deployment.folder / 'old.db'}")
    restored = deployment.run("db", "restore", "old.db")
    assert restored.returncode == 0 and b"can't be used" in restored.stderr
    wrong = deployment.run("db", "sign", "--yes", master_key=MasterKey.generate().encode())
    assert wrong.returncode == 2 and b"not the deployment's master key" in wrong.stderr
    declined = deployment.run("db", "sign", stdin=b"\n")
    assert declined.returncode == 1 and b"people: 7000000005 'Carol'" in declined.stderr
    assert deployment.run("db", "sign", stdin=b"y\n").returncode == 0
    assert deployment.run("reveal", stdin=FROZEN["stories"]["named"].encode()).stdout == b"named"
