import subprocess
import sys

import pytest

from bot.sandbox.process import environment
from stega_core import MasterKey

SECRET = b"\xff\x00 a\r\nb\n"


def test_exact_bytes_go_through_stdin_and_files(stega):
    story = stega("hide", "--prompt", "a lighthouse", stdin=SECRET).stdout
    assert (stega.folder / "data" / "master.key").stat().st_mode & 0o777 == 0o600
    (stega.folder / "story.txt").write_bytes(b"\xef\xbb\xbf" + story.replace(b"\n", b"\r\n"))
    assert stega("reveal", "story.txt").stdout == SECRET

    words = story.split()
    failures = {
        "another master key": {"stdin": story, "master_key": MasterKey.generate().encode()},
        "No secret was found": {"stdin": story, "database_url": "sqlite:///other.db"},
        "cut short": {"stdin": b" ".join(words[:18])},
        "was changed": {"stdin": b" ".join([*words[:15], b"zebra", *words[16:]])},
        "not UTF-8": {"stdin": story.decode().encode("utf-16")},
    }
    for cause, options in failures.items():
        result = stega("reveal", status=1, **options)
        assert cause in result.errors and not result.stdout


def test_a_passphrase_story_needs_no_database_and_no_key(stega):
    phrase = "é otter maple lantern quarry"
    story = stega("hide", "--passphrase", "--profile", "flc", stdin=b"hi", passphrase=phrase).stdout
    typed = phrase.replace("é", "e\u0301")
    assert stega("reveal", "--passphrase", stdin=story, passphrase=typed).stdout == b"hi"
    assert not stega("reveal", "--passphrase", stdin=story[:99], passphrase="no", status=1).stdout
    assert "STEGA_PASSPHRASE" in stega("reveal", "--passphrase", stdin=story, status=2).errors
    assert list(stega.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "options", "status", "cause"),
    [
        (["hide"], {"stdin": b""}, 1, "empty"),
        (["hide", "--profile", "best"], {}, 2, "no such profile"),
        (["hide", "--prompt", " "], {}, 2, "prompt is blank"),
        (["hide", "--style", "poem"], {}, 2, "no such style"),
        (["story", "--language", "xx"], {}, 2, "no such language"),
        (["hide", "--to", "hunter2"], {}, 1, "No contact"),
        (["hide", "hunter2"], {}, 2, "No such file"),
        (["hide", "it", "is", "hunter2"], {}, 2, "never an argument"),
        (["hide"], {"master_key": "hunter2"}, 2, "STEGA_MASTER_KEY"),
        (["hide"], {"database_url": "mysql://u:hunter2@h/d"}, 2, "STEGA_DATABASE_URL"),
        (["bot"], {}, 2, "no bot token"),
        (["bot"], {"allowed_users": "@hunter2"}, 2, "STEGA_ALLOWED_USERS"),
        (["worker"], {"monitor_port": 0}, 2, "PostgreSQL"),
    ],
)
def test_bad_input_is_named_before_any_model_work(stega, arguments, options, status, cause):
    result = stega(*arguments, status=status, model="/no/model", **{"stdin": b"x"} | options)
    assert cause in result.errors
    assert "hunter2" not in result.errors and not result.stdout


@pytest.mark.parametrize("command", ["hide", "reveal"])
def test_a_100_mb_input_is_refused_after_its_first_bytes(stega, command):
    with (stega.folder / "huge").open("w+b") as huge:
        huge.truncate(100 * 10**6)
        variables = environment(stega.deployment.sandbox, stega.deployment.settings)
        result = subprocess.run(
            [sys.executable, "-m", "bot", command], stdin=huge, env=variables, capture_output=True
        )
        assert result.returncode == 1 and b" over " in result.stderr
        assert 0 < huge.tell() < 2 * 10**6


def test_help_and_a_warm_hide_import_no_torch(stega, model, paths):
    for arguments in (["--help"], ["hide"]):
        imports = stega(*arguments, stdin=b"x", PYTHONPROFILEIMPORTTIME=1).errors.split()
        assert "click" in imports and not {"torch", "transformers"} & set(imports)


def test_keygen_prints_a_key_and_nothing_else(stega):
    first, second = (stega("keygen").stdout.decode() for _ in range(2))
    assert first == f"{MasterKey.parse(first).encode()}\n" != second


def test_a_style_first_words_and_a_generated_passphrase_survive_a_careless_copy(stega):
    phrase = stega("keygen", "--passphrase").stdout.decode().strip()
    options = ["--passphrase", "--style", "review", "--begin", "Five stars from me."]
    result = stega("hide", *options, stdin=b"hi", passphrase=phrase)
    assert result.stdout.startswith(b"Five stars from me.") and "guessed" not in result.errors
    broken = b"\n".join(result.stdout[at : at + 40] for at in range(0, len(result.stdout), 40))
    result = stega(
        "reveal", "--passphrase", stdin=b"Ann, [10:31]\n" + broken, passphrase=phrase.capitalize()
    )
    assert result.stdout == b"hi" and "mended" in result.errors


def test_a_decoy_needs_no_database(stega):
    assert len(stega("story", "--style", "diary").stdout.split()) > 15
    assert list(stega.folder.iterdir()) == []
