"""The `stega` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import sys
from collections import Counter
from typing import Any

import click

from bot.cli import (
    contacts,
    data,
    dictate,
    measure,
    models,
    reveal,
    rooms,
    serve,
    setup,
    stories,
    web,
)
from bot.errors import SettingsError
from bot.runtime import logs
from stega_core import StegaError, errors

_USAGE_ERRORS = (
    SettingsError,
    errors.InvalidKey,
    errors.InvalidPrompt,
    errors.InvalidBegin,
    errors.UnknownLanguage,
    errors.UnknownProfile,
    errors.UnknownStyle,
)


class _WrongUsage(click.ClickException):
    exit_code = 2


def _refuse_repeats(context: click.Context, arguments: list[str]) -> None:
    """In this command and those under it. Click itself would keep an option's last value."""
    command = context.command
    probe = click.Context(command, context.parent, resilient_parsing=True)
    _, rest, given = command.make_parser(probe).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not option.multiple:
            names = " or ".join(option.opts + option.secondary_opts)
            raise click.UsageError(f"Give {names} only once.", context)
    if isinstance(command, click.Group) and rest and (inner := command.commands.get(rest[0])):
        _refuse_repeats(click.Context(inner, context, rest[0]), rest[1:])


class _Stega(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        logs.configure("WARNING")
        try:
            return super().invoke(ctx)
        except StegaError as error:
            failure = _WrongUsage if isinstance(error, _USAGE_ERRORS) else click.ClickException
            raise failure(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise click.ClickException(
                f"{error.strerror or type(error).__name__}{where}."
            ) from None


@click.group(cls=_Stega, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stega-bot")
def stega() -> None:
    """Hides encrypted secrets in a language model's stories, and reads them back anywhere.

    Start with `stega demo`. Settings are STEGA_* variables, from the environment or a .env file.
    Exit status: 0 done, 1 could not, 2 wrong usage or settings.
    """


for module in (stories, reveal, contacts, rooms, serve, web, setup, data, models, measure, dictate):
    for command in module.COMMANDS:
        stega.add_command(command)


def main() -> None:
    stega(sys.argv[1:], prog_name="stega")
