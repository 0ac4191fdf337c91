"""What the second release stored opens after an upgrade, for the same people."""

import pytest
from sqlalchemy import text

from bot.chat.ui import storyteller, texts
from tests.harness.chats import is_secret, received
from tests.released import RELEASES, SECOND_BACKUP, fill

FROZEN = RELEASES["0006"]


@pytest.mark.parametrize(
    ("source", "kind"), [("database", "sqlite"), ("database", "postgresql"), ("backup", "sqlite")]
)
def test_stories_admissions_and_a_waiting_secret_are_as_they_were(deploy, source, kind):
    deployment = deploy(kind, master_key=FROZEN["key"], disguise=True, story_seconds=0)
    sandbox, account = deployment.sandbox, deployment.sandbox.add_bot("a_bot")
    people = [sandbox.add_person(name) for name in ("Owner", "Alice", "Bob", "Carol", "Barred")]
    group = sandbox.add_group("Book Club", people[0], [*people[1:], account])
    group.promote(account)
    owner, alice, bob, carol, barred = windows = [person.chat(account) for person in people]
    for window in windows:
        window.chat.started = True
    if source == "backup":
        (deployment.folder / "old.db").write_bytes(SECOND_BACKUP)
        done = deployment.run("db", "restore", "old.db")
    else:
        fill(deployment.settings["database_url"], "0006")
        done = deployment.run("db", "upgrade")
    assert done.returncode == 0, done.stderr
    # A new sandbox gives its updates the numbers that the old one's had.
    deployment.query(lambda s: s.execute(text("DELETE FROM events")))
    deployment.bot(account)

    def opens(window, name):
        window.send(FROZEN["stories"][name])
        answer = window.expect(lambda m: is_secret(m) or texts.NO_SECRET() in m.text)
        return answer.spoiler == name and bool(window.expect("Your secret is below"))

    assert opens(carol, "posted") and opens(carol, "carried") and opens(bob, "named")
    assert not opens(carol, "named")
    barred.send("/stories")
    assert barred.expect().text == storyteller.UNKNOWN_COMMAND()
    owner.send("/admin")
    overview = owner.expect("Groups: Book Club").text
    assert all(name in overview for name in ("Alice", "Bob", "Carol", "Removed: Barred"))
    alice.send("/stories")
    assert alice.expect("Read by Bob")
    if source == "database":  # That release's backups leave out a waiting secret.
        in_group = barred.person.chat(group)
        asked = in_group.send("/story")
        bob.forward(in_group.expect(lambda message: message.reply_to is asked))
        assert received(bob).text == "waiting"
