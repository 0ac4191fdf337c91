"""The bot's token, which `stega init` stores sealed under the master key."""

from bot.errors import ForeignSeal, SettingsError
from bot.settings import TOKEN, Settings, env_file
from bot.settings.keyring import Keyring, load_keyring

_SEALED = "sealed-"
_CONTEXT = "bot token"


def checked(token: str) -> str:
    if not TOKEN.fullmatch(token):
        raise SettingsError("That is not a bot token. BotFather's look like 123456:ABC-def.")
    return token


def is_sealed(settings: Settings) -> bool:
    return (settings.secret("bot_token") or "").startswith(_SEALED)


def load_token(settings: Settings) -> str:
    token = settings.secret("bot_token")
    if not token:
        raise SettingsError("There is no bot token. Run `stega init`, or set STEGA_BOT_TOKEN.")
    if is_sealed(settings):
        keyring = load_keyring(settings, create=False)
        try:
            token = keyring.unseal(bytes.fromhex(token.removeprefix(_SEALED)), _CONTEXT).decode()
        except (ForeignSeal, ValueError):
            raise SettingsError(
                "STEGA_BOT_TOKEN doesn't open with this master key. Run `stega init` again."
            ) from None
    return checked(token)


def save_token(token: str, keyring: Keyring) -> None:
    sealed = _SEALED + keyring.seal(token.encode(), _CONTEXT).hex()
    env_file.write("STEGA_BOT_TOKEN", sealed)


def reseal(settings: Settings, keyring: Keyring) -> None:
    """Moves the token in the settings file to the newest key."""
    if env_file.holds("STEGA_BOT_TOKEN", str(settings.secret("bot_token"))):
        save_token(load_token(settings), keyring)
