"""Each line of `.env` takes effect as it was meant, or stops the start."""

import os
import random
from pathlib import Path
from unittest import mock

import pytest

from bot.errors import SettingsError
from bot.settings import Settings, env_file, load_settings

INVISIBLE = "\u200f\u200e\u200b\u200c\u2060\u2066\u2069\u202b\ufeff\u00ad\u061c\u3164\u00a0\x1b"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, encoding="utf-8", **environment):
        Path(".env").write_bytes(text.encode(encoding))
        with mock.patch.dict(os.environ, {"HOME": "/home/ann"} | environment, clear=True):
            return load_settings()

    return load


@pytest.mark.parametrize(
    "text",
    [
        "\u200fSTEGA_DISGUISE=true",
        "STEGA_THREADS=1\r\n\ufeffexport stega_disguise = 'true'\u200f\r\n",
        "\u200f# یادداشت = یک\nSTEGA_DISGUISE=\u200etrue # on",
        "# a note\u2028STEGA_DISGUISE=true",
        "ＳＴＥＧＡ＿ＤＩＳＧＵＩＳＥ=true",
        "On=true\nSTEGA_DISGUISE=${On}\nPOSTGRES_PASSWORD=x #y",
        "STEGA_DISGUISE=true\rSTEGA_DISGUISE=true\r",
    ],
)
def test_the_disguise_is_on_however_its_line_was_saved(load, text):
    assert load(text).disguise


def test_no_invisible_character_anywhere_leaves_the_disguise_off_in_silence(load):
    dice = random.Random(1)
    for _ in range(150):
        line = list("STEGA_DISGUISE=true")
        for _ in range(dice.randint(1, 3)):
            line.insert(dice.randint(0, len(line)), dice.choice(INVISIBLE))
        try:
            assert load("".join(line)).disguise
        except SettingsError as error:
            assert "Line 1" in str(error) or "STEGA_DISGUISE" in str(error)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("STEGA_DISGUIZE=otter", "The nearest is STEGA_DISGUISE"),
        ("STGA_DISGUISE=otter", "The nearest is STEGA_DISGUISE"),
        ("STЕGА_DISGUISE=otter", "names no setting|Latin letters"),
        ("DISGUISE=otter", "The nearest is STEGA_DISGUISE"),
        ("STEGA_DISGUISE: otter", "not NAME=value"),
        ("set STEGA_DISGUISE=otter", "not NAME=value"),
        ("STEGA_PASSPHRASE='otter", "not NAME=value"),
        ("STEGA_MODEL=otterSTEGA_DISGUISE=true", "two settings"),
        ("STEGA_DISGUISE=${otter}", "not set"),
        ("SOCKS_PROXY=otter", "use ALL_PROXY"),
        ("STEGA_PASSPHRASE=otter #7 maple lantern", "cut at a #"),
        ("STEGA_PASSPHRASE=\u200f'otter'", "invisible character"),
        ("STEGA_PASSPHRASE= #otter", "cut at a #"),
        ("export stega_database_url = postgresql://u:otter #7@h/d", "cut at a #"),
        ("ALL_PROXY=socks5://u:otter #7@h:1", "cut at a #"),
        ("STEGA_PASSPHRASE=otter${x}", "read as a variable"),
        ("STEGA_IDENTITY_PASSPHRASE=otter${HOME}", "read as a variable"),
        ("STEGA_WEBHOOK_SECRET='otter${x}'", "read as a variable"),
        (r'STEGA_PASSPHRASE="otter\tail"', "backslash"),
    ],
)
def test_a_line_that_would_be_misread_is_refused_by_its_number(load, line, cause):
    with pytest.raises(SettingsError, match=f"Line 3 of .env .*({cause})") as refusal:
        load(f"\ufeff# a=b\n\n{line}\n")
    assert "otter" not in str(refusal.value).lower()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'otter #7 maple' # ours", "otter #7 maple"),
        ("otter#7 $5\r", "otter#7 $5"),
        ("می\u200cروم", "می\u200cروم"),
        ("${HOME}", "/home/ann"),
    ],
)
def test_a_passphrase_is_read_whole(load, written, meant):
    assert load(f"STEGA_PASSPHRASE={written}").passphrase.get_secret_value() == meant


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251"])
def test_another_encoding_is_refused(load, encoding):
    with pytest.raises(SettingsError, match="Save it as UTF-8"):
        load("# да\nSTEGA_DISGUISE=true", encoding)


def test_two_values_for_one_setting_are_refused_and_the_environment_wins(load):
    with pytest.raises(SettingsError, match=r"Line 2 .* second value"):
        load("STEGA_DISGUISE=true\nSTEGA_DISGUISE=false")
    assert load("STEGA_THREADS=1\nSTEGA_PASSPHRASE=a #b", STEGA_PASSPHRASE="a #b").threads == 1
    assert load("STEGA_THREADS=1", STEGA_THREADS="2").threads == 2


def test_a_near_miss_in_the_environment_is_refused_and_others_variables_are_left(load):
    for name in ("\u200fSTEGA_DISGUISE", "STEGA_DISGUIZE", "\u200fALL_PROXY"):
        with pytest.raises(SettingsError, match=r"nearly (STEGA_DISGUISE|ALL_PROXY)"):
            load("", **{name: "true"})
    theirs = "DATABASE_URL=x\nNODE_ENV=production\nsource other.sh"
    assert not load(theirs, STEGA_BOT_SERVICE_HOST="h", STEGA_BOT_PORT="1").database_url


def test_writing_replaces_a_line_however_it_was_spelt_and_follows_a_link(load):
    Path(".env").symlink_to("real")
    load("# mine\n\u200fstega_disguise=false\nSTEGA_THREADS=2")
    env_file.write("STEGA_DISGUISE", "true")
    assert Path("real").read_text() == "# mine\nSTEGA_THREADS=2\nSTEGA_DISGUISE=true\n"


PATHS = [name for name in Settings.model_fields if name.endswith(("_dir", "_file", "model"))]


@pytest.mark.parametrize("name", [*PATHS, "more_models", "database_url"])
def test_a_path_that_would_land_in_the_working_folder_is_refused(load, name):
    variable, prefix = f"STEGA_{name.upper()}", "sqlite:///" if name == "database_url" else ""
    for path, cause in [
        (r"C:\Users\ann\stega", "Windows"),
        ("C:/Users/ann", "Windows"),
        (r"\\server\share", "Windows"),
        ("%APPDATA%/stega", "Windows"),
        ("$HOME/stega", "not replaced"),
        ("“/srv/stega”", "quotation marks"),
        ("~nosuchuser/x", "the name after ~"),
    ]:
        with pytest.raises(SettingsError, match=f"{variable}: .*{cause}"):
            load("", **{variable: prefix + path}).database()
    assert os.listdir() == [".env"]


def test_every_path_may_start_at_home(load, monkeypatch):
    names = ("DATA_DIR", "MODEL", "MORE_MODELS")
    lines = [f"STEGA_{name}=\u202a~/x\u202c" for name in names]
    settings = load("\n".join([*lines, "STEGA_DATABASE_URL=sqlite:///~/x.db"]))
    assert {str(settings.data_dir), settings.model, *settings.more_models} == {"/home/ann/x"}
    monkeypatch.setenv("HOME", "/home/ann")
    assert settings.database() == "sqlite:////home/ann/x.db"


@pytest.mark.parametrize("in_the_file", [False, True])
def test_a_deployment_that_still_sets_the_format_is_told_the_step(
    tmp_path, monkeypatch, in_the_file
):
    monkeypatch.chdir(tmp_path)
    if in_the_file:
        (tmp_path / ".env").write_text("STEGA_FORMAT=1\n")
    else:
        monkeypatch.setenv("STEGA_FORMAT", "1")
    with pytest.raises(SettingsError, match="Upgrade every reader, and remove it"):
        load_settings()
