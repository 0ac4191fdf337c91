"""The language models: which there are, and fetching one."""

import click

from bot.cli import terminal
from stega_core.model.loading import load_bundle
from stega_core.model.pins import PINS
from stega_core.model.shelf import Shelf


@click.group(invoke_without_command=True, short_help="List the models, or download one.")
@click.pass_context
def models(context: click.Context) -> None:
    """List the known models, with their languages and sizes, and which are downloaded.

    A size is the memory that the model's weights take. Its download is twice as large.
    """
    if context.invoked_subcommand:
        return
    settings = terminal.settings()
    shelf = Shelf([settings.model], cache_dir=settings.cache_dir)
    installed = shelf.installed()
    present = {shelf.fingerprint(name) for name in installed}
    default = shelf.fingerprint(settings.model)
    rows = [("MODEL", "SIZE", "DOWNLOADED", "LANGUAGES", "")]
    for name, pin in PINS.items():
        rows.append(
            (
                name,
                f"{pin.size / 1e6:,.0f} MB",
                "yes" if pin.fingerprint in present else "no",
                " ".join(pin.languages),
                f"{pin.note} In use." if pin.fingerprint == default else pin.note,
            )
        )
    pinned = {pin.fingerprint for pin in PINS.values()}
    for name in dict.fromkeys([settings.model, *installed]):
        if shelf.fingerprint(name) not in pinned:
            note = "Not pinned. In use." if name == settings.model else "Not pinned."
            rows.append((name, "", "yes" if name in installed else "no", "", note))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@models.command()
@click.argument("name")
def download(name: str) -> None:
    """Download a model, quantise it and check it. It prints the fingerprint.

    NAME is one that `stega models` lists, another name on the model hub, or a folder.
    """
    from bot.settings import proxies

    settings = terminal.settings()
    proxies.check()
    terminal.tell(f"Preparing {name}. The first time takes a few minutes.")
    click.echo(load_bundle(name, settings.cache_dir).fingerprint)


COMMANDS = [models]
