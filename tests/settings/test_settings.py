import pytest

from bot.errors import SettingsError
from bot.settings import load_settings


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("STEGA_PASSPHRASE=otter #7 maple lantern", "cut at a #"),
        ("export stega_database_url = postgresql://u:otter #7@h/d", "cut at a #"),
        ("STEGA_PASSPHRASE=otter${x}", "read as a variable"),
        ("STEGA_WEBHOOK_SECRET='otter${x}'", "read as a variable"),
        (r'STEGA_PASSPHRASE="otter\tail"', "backslash"),
        ("STEGA_PASSPHRASE='otter #7 maple' # ours", None),
        ("STEGA_PASSPHRASE=otter#7 $5\r", None),
        ("STEGA_THREADS=2 # not a secret", None),
    ],
)
def test_a_secret_that_is_not_read_as_written_gets_a_warning(
    tmp_path, monkeypatch, caplog, line, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"\ufeff# a=b\n\n{line}\n", encoding="utf-8")
    load_settings()
    assert cause in caplog.text if cause else not caplog.text
    assert "otter" not in caplog.text


def test_a_home_folder_that_does_not_exist_is_named(monkeypatch):
    monkeypatch.setenv("STEGA_DATA_DIR", "~nosuchuser/x")
    with pytest.raises(SettingsError, match="STEGA_DATA_DIR: the name after ~"):
        load_settings()
