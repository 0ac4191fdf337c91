"""`stega dictate`."""

from typing import BinaryIO

import click

from bot import voice
from bot.cli import terminal
from bot.voice.errors import MAX_AUDIO_BYTES


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print the text and its doubts as JSON.")
def dictate(file: BinaryIO, as_json: bool) -> None:
    """Transcribe a recording, and mark names that may be misheard.

    FILE is English speech of up to 60 seconds, as OGG, MP3, M4A or WAV. - is stdin.
    """

    voice.require()
    from bot.voice.dictation import dictate

    dictation = dictate(file.read(MAX_AUDIO_BYTES + 1), terminal.settings().whisper_model)
    lines = [dictation.text]
    for doubt in dictation.doubts:
        others = f" Or: {', '.join(doubt.alternatives)}" if doubt.alternatives else ""
        lines.append(f"  {dictation.text[doubt.start : doubt.end]}?{others}")
    terminal.write((dictation.dump() if as_json else "\n".join(lines).encode()) + b"\n")


COMMANDS = (dictate,)
