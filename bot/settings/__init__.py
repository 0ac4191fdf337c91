"""Settings, read once from the environment or a `.env` file and then passed in."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import SettingsError
from bot.settings import env_file, proxies
from bot.settings.paths import local_path, model_source
from stega_core import BACKENDS, DEFAULT_MODEL, Model, load_model
from stega_core.model.shelf import Shelf

TELEGRAM_API = "https://api.telegram.org"
TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)

_SQLITE = "sqlite:///"
_PLAINLY = {
    "bool_parsing": "use true or false",
    "int_parsing": "use whole numbers only",
    "string_pattern_mismatch": "use an address that starts with http:// or https://",
}


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _split_at_commas(value: object) -> object:
    return (
        list(filter(None, map(env_file.trim, value.split(","))))
        if isinstance(value, str)
        else value
    )


LocalPath = Annotated[Path, BeforeValidator(lambda value: local_path(str(value)))]
ModelSource = Annotated[str, AfterValidator(model_source)]
Ids = Annotated[frozenset[int], NoDecode, BeforeValidator(_split)]
Port = Annotated[int, Field(ge=0, le=65535)]
Count = Annotated[int, Field(ge=1)]
Url = Annotated[str, Field(pattern=r"^https?://[^\s/]+(/\S*)?$")]
LogLevel = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]


class Settings(BaseSettings):
    """docs/settings.md explains each one."""

    model_config = SettingsConfigDict(
        env_prefix="STEGA_",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    bot_token: SecretStr | None = None
    bot_token_file: LocalPath | None = None
    api_url: Url = TELEGRAM_API
    web_url: Annotated[str, Field(pattern=r"^https://[^\s/#]+(/[^\s#]*)?$")] | None = None
    api_timeout: Annotated[float, Field(gt=0)] = 15

    data_dir: LocalPath = Field(default_factory=lambda: user_data_path("stega-bot"))
    database_url: SecretStr | None = None
    database_url_file: LocalPath | None = None
    master_key: SecretStr | None = None
    master_key_file: LocalPath | None = None
    old_keys: SecretStr | None = None
    old_keys_file: LocalPath | None = None
    passphrase: SecretStr | None = None
    identity_passphrase: SecretStr | None = None

    model: ModelSource = DEFAULT_MODEL
    more_models: Annotated[
        tuple[ModelSource, ...], NoDecode, BeforeValidator(_split_at_commas)
    ] = ()
    model_memory: Count | None = None
    cache_dir: LocalPath | None = None
    backend: str = "auto"
    threads: Annotated[int, Field(ge=1, le=64)] | None = None
    whisper_model: ModelSource = "openai/whisper-base.en"

    disguise: bool = False
    story_seconds: Annotated[int, Field(ge=0, le=600)] = 10
    stories_per_hour: Count = 6

    allowed_users: Ids = frozenset()
    allowed_chats: Ids = frozenset()
    # Telegram lets a bot delete a message for 48 hours.
    secret_seconds: Annotated[int, Field(ge=1, le=47 * 3600)] = 300
    chat_seconds: Annotated[int, Field(ge=1, le=47 * 3600)] = 23 * 3600
    requests_per_minute: Count = 20
    user_queue: Count = 5
    total_queue: Count = 200
    passphrase_attempts: Count = 5

    use_workers: bool = False
    concurrency: Count = 8
    drain_seconds: Annotated[int, Field(ge=0)] = 60

    webhook_url: Url | None = None
    webhook_host: str = "127.0.0.1"
    webhook_port: Port = 8443
    webhook_secret: SecretStr | None = None
    webhook_secret_file: LocalPath | None = None

    monitor_host: str = "127.0.0.1"
    monitor_port: Port = 9464
    log_level: LogLevel = "INFO"

    @field_validator("backend")
    @classmethod
    def _known_backend(cls, name: str) -> str:
        if name not in BACKENDS:
            raise ValueError(f"use one of {', '.join(BACKENDS)}")
        return name

    @field_validator("*", mode="before")
    @classmethod
    def _trimmed(cls, value: Any, field: ValidationInfo) -> Any:
        as_it_is = not isinstance(value, str) or str(field.field_name).endswith("passphrase")
        return value if as_it_is else env_file.trim(value)

    def secret(self, name: str) -> str | None:
        """A setting that is given either in place or, in its `_FILE` form, as a file."""
        value, path = getattr(self, name), getattr(self, f"{name}_file")
        variable = f"STEGA_{name.upper()}"
        if value and path:
            raise SettingsError(f"Set {variable} or {variable}_FILE, not both.")
        if path:
            return read_setting_file(path, f"{variable}_FILE")
        return value.get_secret_value().strip() if value else None

    def database(self) -> str:
        url = self.secret("database_url") or f"sqlite:///{self.own_folder() / 'stega.db'}"
        if not url.startswith(_SQLITE) or url == _SQLITE:
            return url
        try:
            return f"{_SQLITE}{local_path(url.removeprefix(_SQLITE))}"
        except ValueError as error:
            raise SettingsError(f"STEGA_DATABASE_URL: {error}.") from None

    def own_folder(self) -> Path:
        """The data folder, made for its owner alone if it is new."""
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SettingsError(f"STEGA_DATA_DIR can't be made: {error}.") from None
        return self.data_dir


VARIABLES = [*(f"STEGA_{name.upper()}" for name in Settings.model_fields), *proxies.VARIABLES]
_SECRET_VARIABLES = [
    f"STEGA_{name.upper()}"
    for name, field in Settings.model_fields.items()
    if SecretStr in get_args(field.annotation)
] + [name for name in proxies.VARIABLES if name != "NO_PROXY"]


def read_setting_file(path: Path, name: str) -> str:
    """An error gives `name` and not the path, which may be a secret set in the wrong variable."""
    try:
        text = env_file.trim(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{name} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise SettingsError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    if not text:
        raise SettingsError(f"{name} is empty.")
    return text


def _plainly(kind: str, message: str) -> str:
    if "^https://" in message:
        return "use an address that starts with https:// and has no #, as a Mini App must"
    return _PLAINLY.get(kind, message.removeprefix("Value error, "))


def load_settings() -> Settings:
    env_file.check_environment(VARIABLES)
    given = env_file.read([*VARIABLES, "STEGA_FORMAT"], _SECRET_VARIABLES)
    if (given | {name.upper(): value for name, value in os.environ.items()}).get("STEGA_FORMAT"):
        raise SettingsError(
            "STEGA_FORMAT is no longer a setting, since only the newest format is written. "
            "Upgrade every reader, and remove it. Stories in older formats still open."
        )
    proxies.adopt({name: given.pop(name) for name in proxies.VARIABLES if name in given})
    values: dict[str, Any] = {name.removeprefix("STEGA_").lower(): given[name] for name in given}
    try:
        return Settings(**values)
    except ValidationError as error:
        faults = {
            f"STEGA_{str(f['loc'][0]).upper()}: {_plainly(f['type'], f['msg'])}."
            for f in error.errors()
        }
        raise SettingsError(" ".join(sorted(faults))) from None


def open_shelf(settings: Settings) -> Shelf:
    return Shelf(
        [settings.model, *settings.more_models],
        memory=settings.model_memory and settings.model_memory * 10**6,
        cache_dir=settings.cache_dir,
        backend=settings.backend,
        threads=settings.threads,
    )


def open_model(settings: Settings) -> Model:
    return load_model(
        settings.model,
        cache_dir=settings.cache_dir,
        backend=settings.backend,
        threads=settings.threads,
    )
