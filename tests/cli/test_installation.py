from stega_core import MasterKey
from tests.harness.chats import hide


def test_init_checks_the_token_and_stores_it_sealed(stega):
    account = stega.deployment.sandbox.add_bot("a_bot")
    assert "refused the bot token" in stega("init", stdin=b"123:wrong\n", status=2).errors
    assert not (stega.folder / ".env").exists()
    assert "no bot token" in stega("doctor", status=1).stdout.decode()

    stega("init", stdin=f" {account.token}\r\n".encode())
    assert account.token.partition(":")[2] not in (stega.folder / ".env").read_text()
    findings = stega("doctor").stdout.decode()
    for subject in ("token", "database", "key", "model"):
        assert f"ok    {subject}:" in findings
    assert "note  circle: 1." in findings and "passed its self-test" in findings
    assert b"/setprivacy" in stega("doctor", disguise=False).stdout
    assert stega("owner").stdout.startswith(b"https://t.me/a_bot?start=")

    (stega.folder / "data" / "master.key").chmod(0o644)
    assert b"chmod 600" in stega("doctor", status=1).stdout


def test_old_stories_open_after_a_rotation_until_their_key_is_retired(stega):
    stega("init", stdin=stega.deployment.sandbox.add_bot("a_bot").token.encode())
    old = stega("hide", stdin=b"old").stdout
    stega("keys", "rotate")
    new = stega("hide", stdin=b"new").stdout
    assert stega("reveal", stdin=old).stdout == b"old"
    current, earlier = (line.split() for line in stega("keys", "list").stdout.decode().splitlines())
    assert (current[1], current[-1], earlier[1], earlier[-1]) == ("writes", "1", "reads", "1")

    assert "in use" in stega("keys", "retire", current[0], "--yes", status=2).errors
    assert (
        "never open again: 1" in stega("keys", "retire", earlier[0], stdin=b"n\n", status=1).errors
    )
    stega("keys", "retire", earlier[0], stdin=b"y\n")
    assert not stega("reveal", stdin=old, status=1).stdout
    assert stega("reveal", stdin=new).stdout == b"new"
    assert stega("owner").stdout, "the sealed token moved to the new key"


def test_a_backup_of_a_running_bot_restores_elsewhere(stega):
    deployment = stega.deployment
    account, person = deployment.sandbox.add_bot("a_bot"), deployment.sandbox.add_person("Alice")
    deployment.bot(account, allowed_users=person.id)
    story, _ = hide(person.chat(account), "kept")
    person.chat(account).send("/hide and one in progress")
    stega("db", "backup", "copy.db")
    elsewhere = {"database_url": "sqlite:///restored.db"}
    stega("db", "restore", "copy.db", **elsewhere)
    assert stega("reveal", stdin=story.text.encode(), **elsewhere).stdout == b"kept"

    other = deployment.sandbox.add_bot("b_bot")
    stranger = deployment.bot(other, master_key=MasterKey.generate().encode())
    assert "differs from the deployment's" in stranger.log


def test_a_model_that_differs_from_the_deployments_is_reported(stega):
    from bot.storage import properties
    from bot.storage.database import Database

    stega("db", "upgrade")
    Database(stega.deployment.settings["database_url"]).run(
        properties.put, properties.MODEL, "another"
    )
    process = stega.deployment.bot(stega.deployment.sandbox.add_bot("a_bot"))
    assert "stega db adopt-model" in process.log
    stega("db", "adopt-model")
    assert b"ok    model" in stega("doctor", status=1).stdout


def test_a_missing_key_is_not_replaced_but_a_lost_one_can_be(stega):
    stega("init", stdin=stega.deployment.sandbox.add_bot("a_bot").token.encode())
    key = stega.folder / "data" / "master.key"
    key.unlink()
    for command in ("hide", "reveal", "bot"):
        assert "master.key, is missing" in stega(command, stdin=b"x", status=2).errors
    assert not key.exists()
    stega("keys", "rotate", master_key=MasterKey.generate().encode())


def test_doctor_names_settings_that_would_be_ignored(stega):
    (stega.folder / ".env").write_text("STEGA_ALLOWED_CHATS=100\n\nhunter2=1")
    result = stega("doctor", status=1, model="/no/model", STEGA_USERS=1)
    findings = result.stdout.decode()
    assert "STEGA_USERS is ignored. The nearest is" in findings and "Line 3 of .env" in findings
    assert "a group's id" in findings and "hunter2" not in findings.lower() + result.errors
