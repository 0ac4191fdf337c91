"""Marked secrets go through the flows and their failures, and must turn up nowhere else."""

import base64
import sqlite3
from contextlib import closing, suppress

from bot.sandbox import Fault
from tests.harness.chats import Community, choose, hide, post, received, written

SECRET, PASSPHRASE = "marker-secret-kumquat", "marker-passphrase-quince"


def forms(marker):
    """As text, as hexadecimal, and as Base64 at each alignment."""
    data = marker.encode()
    return [data, data.hex().encode(), *(base64.b64encode(data[n:])[:16] for n in range(3))]


def test_no_secret_passphrase_key_or_token_reaches_a_log_a_group_or_the_disk(deploy, quick_model):
    community = Community(deploy(log_level="DEBUG", api_timeout=2, **quick_model))
    alice, bob, faults, disk = community.friend(), community.friend(), community.sandbox.faults, []
    names = set()

    def look():
        for path in community.deployment.folder.rglob("*"):
            with suppress(FileNotFoundError, IsADirectoryError):
                disk.append(path.read_bytes())
                names.add(path.name)

    def look_everywhere():
        """With a backup, and with the journal that a write leaves beside the database."""
        folder = community.deployment.folder
        assert not community.deployment.run("db", "backup", f"backup-{len(disk)}").returncode
        with closing(sqlite3.connect(folder / "stega.db", timeout=30)) as database:
            for table in ("requests", "notes", "updates", "parts"):
                database.execute(f"DELETE FROM {table}")
            look()
            database.rollback()

    with community.deployment.holding(alice):
        alice.a.send(f"/hide {SECRET}")
        alice.a.expect(button="Cancel")
        look_everywhere()
    story, panel = written(alice.a)
    choose(alice.a, panel, "Passphrase")
    alice.a.send(PASSPHRASE)
    post(alice.a, alice.a.expect("Passphrase: set"), community.group)
    look_everywhere()
    for fault in Fault:
        faults.add(fault, "editMessageText", when=lambda params: SECRET in params["text"])
    faults.add(Fault.BAD_GATEWAY, "getUpdates", times=2)
    bob.b.send(story.text)
    bob.b.expect("Send the passphrase")
    bob.b.send(f"{PASSPHRASE}?")
    bob.b.expect("not this story's passphrase")
    bob.b.send(PASSPHRASE)
    assert received(bob.b).spoiler == SECRET
    look()
    typed = alice.chat(community.group).send(f"/hide {SECRET}")
    alice.a.expect("was visible")
    alice.a.send_document(SECRET.encode() * 500, "big", caption="/hide")
    alice.a.expect("over the limit")
    bob.a.send(f"{SECRET} is no story")
    bob.a.expect("No secret")
    community.sandbox.world.notify(
        community.a, "message", {"text": SECRET}
    )  # PTB can't parse this.
    community.processes[0].wait_until(
        lambda: "CRITICAL" in community.processes[0].log, "the failure"
    )
    hide(alice.b, SECRET)
    with closing(sqlite3.connect(community.deployment.folder / "stega.db", timeout=30)) as database:
        database.execute("DROP TABLE requests")
    alice.b.send(f"/hide {SECRET}")
    error = alice.b.expect("no such table")
    failed = community.deployment.run("doctor", bot_token=f"{community.a.token}x")
    assert failed.returncode == 1
    look()

    public = [m.text.encode() for m in community.group.history if m is not typed]
    everything = b"\0".join([*disk, *public, error.text.encode(), failed.stdout, failed.stderr])
    assert b" done in " in everything, "the logs were searched"
    assert any(name.startswith("backup-") for name in names), "a backup was searched"
    assert names & {"stega.db-journal", "stega.db-wal"}, "a journal was searched"
    assert alice.name.encode() in b"\0".join(disk), "the database was searched"
    tokens = [bot.token.partition(":")[2] for bot in (community.a, community.b)]
    for marker in (SECRET, PASSPHRASE, community.deployment.settings["master_key"], *tokens):
        assert not [form for form in forms(marker) if form in everything]
    assert story.text[:60].encode() not in b"\0".join(disk)
