"""Setting an installation up, and checking it."""

import asyncio
import sys

import click

from bot.cli import terminal
from stega_core import MasterKey, generate_passphrase


@click.command()
@click.option("--passphrase", is_flag=True, help="Print a random passphrase instead.")
def keygen(passphrase: bool) -> None:
    """Print a new master key."""
    click.echo(generate_passphrase() if passphrase else MasterKey.generate().encode())


@click.command()
@click.option(
    "--disguise/--no-disguise",
    default=None,
    help="Be a storyteller to all but a circle. It asks, by default.",
)
def init(disguise: bool | None) -> None:
    """Ask for the bot's token, check it, and write the settings.

    The token goes into .env in this folder, sealed under the master key. With no terminal it is
    read from stdin.
    """
    from bot.chat.transport.connection import identify
    from bot.service.chats import suits_disguise
    from bot.service.deployment import open_deployment
    from bot.settings import env_file
    from bot.settings.token import checked, save_token

    settings = terminal.settings()
    if sys.stdin.isatty():
        if settings.bot_token:
            click.confirm("A token is set already. Replace it?", abort=True, err=True)
        terminal.tell("In Telegram, send /newbot to @BotFather. It answers with a token.")
        typed = click.prompt("Token", hide_input=True, err=True)
    else:
        typed = sys.stdin.buffer.readline(1000).decode("utf-8-sig", errors="replace")
    token = checked(env_file.trim(typed))
    account = identify(settings, token)
    deployment = open_deployment(settings)
    if mismatch := deployment.key_mismatch():
        terminal.tell(mismatch)
    if disguise is None:
        disguise = (
            settings.disguise
            if "disguise" in settings.model_fields_set
            else suits_disguise(deployment)
        )
        if sys.stdin.isatty():
            question = (
                "Disguise the bot as a storyteller, to all but you and those whom you invite?"
            )
            disguise = click.confirm(question, default=disguise, err=True)
    save_token(token, deployment.keyring)
    env_file.write("STEGA_DISGUISE", str(disguise).lower())
    if disguise:
        terminal.tell(
            "The disguise is on: a group's members get only stories, until you /invite them."
        )
    terminal.tell(
        f"The token of @{account.username} is in {env_file.ENV_FILE.resolve()}, sealed.\n"
        "Back up the master key: no story opens without it. `stega doctor` says where it is.\n"
        "Now run `stega bot` in this folder, and open the link that it prints."
    )


@click.command()
def doctor() -> None:
    """Check the whole installation, and say how to fix each fault."""
    from bot.chat.transport.connection import identify
    from bot.service.doctor import examine

    verdicts = []
    for finding in examine(terminal.settings(), identify):
        click.echo(f"{finding.verdict:<5} {finding.subject}: {finding.detail}")
        verdicts.append(finding.verdict)
    sys.exit("FAIL" in verdicts)


@click.command()
def owner() -> None:
    """Print a one-time link that makes its user the owner."""
    from bot.chat.transport.connection import identify
    from bot.service.admin import invite_owner
    from bot.service.deployment import open_deployment
    from bot.settings.token import load_token

    settings = terminal.settings()
    account = identify(settings, load_token(settings))
    click.echo(asyncio.run(invite_owner(open_deployment(settings), account.username)))


COMMANDS = (keygen, init, doctor, owner)
