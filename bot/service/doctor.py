"""The checks of `stega doctor`. They make nothing but the model's cache."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from bot.service import setup
from bot.service.deployment import key_mismatch, model_mismatch
from bot.settings import VARIABLES, Settings, env_file, open_model, open_shelf, proxies
from bot.settings.keyring import key_file, load_keyring
from bot.settings.token import load_token
from bot.storage import groups, properties, schema
from bot.storage.database import Database
from bot.values import BotAccount
from stega_core import StegaError, language_named

_UNTIL_SET = "A running bot changes it as soon as Telegram allows"
_MODEL_HUB = "https://huggingface.co"
_GIVEAWAY = re.compile(
    "secret|hide|hidden|reveal|passphrase|steg|cipher|crypt|covert", re.IGNORECASE
)
_STEPS: dict[setup.Step, str] = {
    "owner": "Start the bot, and open the link that it prints. `stega owner` prints another.",
    "add": (
        "Add the bot to the group as an ordinary member. It needs no admin's rights. The group "
        "sees who adds it."
    ),
    "admit": 'Send /admin to the bot in private, and tap "Admit a group".',
    "daily": 'In /admin, set "Daily stories", or messages wait until a member sends /story.',
    "visit": "Send /start in private to {bots}, so that their stories can be fetched.",
    "invite": "Send /invite for each friend, and approve them once they open the link.",
}


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    detail: str


def examine(
    settings: Settings, identify: Callable[[Settings, str], BotAccount]
) -> Iterator[Finding]:
    doctor = _Doctor(settings)
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "settings": doctor.settings,
        "proxy": doctor.proxy,
        "token": lambda: doctor.token(identify(settings, load_token(settings))),
        "database": doctor.database,
        "disguise": doctor.disguise,
        "key": doctor.key,
        "model": doctor.model,
        "circle": doctor.circle,
    }
    for subject, check in checks.items():
        try:
            yield from check()
        except StegaError as error:
            yield Finding("FAIL", subject, str(error))


class _Doctor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database: Database | None = None  # Set once it is known to be sound.
        self._account: BotAccount | None = None

    def settings(self) -> Iterator[Finding]:
        """Finds what would otherwise be ignored without a word. It never shows a value."""
        for number in env_file.ignored(VARIABLES):
            where = f"Line {number} of {env_file.ENV_FILE}"
            yield Finding("note", "settings", f"{where} is no setting of stega's, and is ignored.")
        for name in sorted({name.upper() for name in os.environ} - set(VARIABLES)):
            if re.fullmatch("STEGA_[A-Z_]+", name):
                nearest = env_file.nearest(name, VARIABLES, 0)
                yield Finding("note", "settings", f"{name} is ignored. The nearest is {nearest}.")
        if any(chat_id >= 0 for chat_id in self._settings.allowed_chats):
            yield Finding("FAIL", "settings", "STEGA_ALLOWED_CHATS: a group's id starts with -.")

    def proxy(self) -> Iterator[Finding]:
        proxies.check()
        hub = os.getenv("HF_ENDPOINT") or _MODEL_HUB
        for what, url in (("Telegram", self._settings.api_url), ("model downloads", hub)):
            yield Finding("ok", "proxy", f"{proxies.route(url) or 'none'}, for {what}")

    def token(self, account: BotAccount) -> Iterator[Finding]:
        self._account = account
        yield Finding("ok", "token", f"@{account.username}")
        if account.sees_all_group_messages:
            yield Finding("ok", "privacy mode", "off, so the bot sees every command in its groups")
        elif self._settings.disguise:
            yield Finding(
                "ok", "privacy mode", "on. The bot gets each /story that is picked from its menu."
            )
        else:
            yield Finding(
                "note",
                "privacy mode",
                "on, so the bot can miss a command in a group where it isn't an admin. Make it "
                "one, or send /setprivacy to BotFather and add it to the group again.",
            )

    def database(self) -> Iterator[Finding]:
        database = Database(self._settings.database())
        url = database.engine.url
        name = f"{url.get_backend_name()} {url.database}"
        revision = None
        if database.is_postgres or Path(str(url.database)).exists():
            with schema.exclusively(database) as connection:
                revision = schema.usable_revision(connection)
        if self._settings.use_workers and not database.is_postgres:
            yield Finding("FAIL", "database", "STEGA_USE_WORKERS needs a postgresql:// URL.")
        elif revision is None:
            yield Finding("note", "database", f"{name} is empty. Its first use sets it up.")
        else:
            self._database = database
            yield Finding("ok", "database", f"{name}, at revision {revision}")

    def disguise(self) -> Iterator[Finding]:
        """Looks at the bot as an outsider does."""
        ours, account = self._settings.disguise, self._account
        others = self._database.run(properties.disguises) if self._database else {}
        others.pop(account.username.lower() if account else "", None)
        if differing := [f"@{name}" for name, theirs in others.items() if theirs != ours]:
            advice = "Give every instance the same STEGA_DISGUISE."
            yield Finding(
                "FAIL" if ours else "note",
                "disguise",
                f"{', '.join(differing)} last ran with it {'off' if ours else 'on'}. {advice}",
            )
        if not (ours and account):
            return
        shown = [where for where, words in account.public.items() if _GIVEAWAY.search(words)]
        for where in shown:
            advice = "Change it with BotFather" if "name" in where else _UNTIL_SET
            yield Finding("FAIL", "disguise", f"The bot's {where} gives it away. {advice}.")
        if not shown:
            yield Finding(
                "ok", "disguise", "its names, descriptions and public menus give nothing away"
            )

    def circle(self) -> Iterator[Finding]:
        if not self._settings.disguise:
            return
        left = setup.Checklist([step for step in _STEPS if step != "visit"], [])
        if self._database and self._database.run(properties.get, properties.KEY):
            self._database.keyring = load_keyring(self._settings, create=False)
            left = self._database.run(setup.checklist, self._settings)
        bots = ", ".join(f"@{name}" for name in left.unvisited)
        for number, step in enumerate(left.steps, 1):
            yield Finding("note", "circle", f"{number}. {_STEPS[step].format(bots=bots)}")
        if not left.steps:
            yield Finding("ok", "circle", "it has an owner, a group, daily stories and friends")

    def key(self) -> Iterator[Finding]:
        path, given = key_file(self._settings), self._settings.secret("master_key")
        recorded = self._database and self._database.run(properties.get, properties.KEY)
        if not (given or path.exists() or recorded):
            yield Finding("note", "key", f"None yet. The first use makes one in {path}.")
            return
        keyring = load_keyring(self._settings, create=False)
        if not given and path.stat().st_mode & 0o077:
            yield Finding("FAIL", "key", f"Others can read {path}. Run chmod 600 on it.")
        elif self._database and (mismatch := self._database.run(key_mismatch, keyring)):
            yield Finding("FAIL", "key", mismatch)
        else:
            yield Finding(
                "ok", "key", f"{keyring.current.id}, from {'a setting' if given else path}"
            )

    def model(self) -> Iterator[Finding]:
        if self._settings.use_workers:
            yield Finding("note", "model", "Workers load it. Run this where they run.")
            return
        model, shelf = open_model(self._settings), open_shelf(self._settings)
        if self._database and (mismatch := self._database.run(model_mismatch, shelf)):
            yield Finding("FAIL", "model", mismatch)
        else:
            yield Finding("ok", "model", f"{model.name}, fingerprint {model.fingerprint[:16]}")
        for code in sorted(self._database.run(groups.languages)) if self._database else ():
            language_named(code).writer(shelf)
        passed = f"the {model.backend} back end passed its self-test"
        if model.backend == "reference":
            yield Finding("note", "engine", f"{passed}, but is slow. Reinstall with a C compiler.")
        else:
            yield Finding("ok", "engine", passed)
