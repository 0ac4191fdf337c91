"""Fetches a user's file into memory."""

import asyncio
from pathlib import Path

from telegram import Document, Voice
from telegram.error import InvalidToken

from bot.chat.transport.api import Api
from bot.chat.ui import texts
from bot.settings import TELEGRAM_API
from stega_core.errors import InvalidInput


async def download(api: Api, attachment: Document | Voice, limit: int) -> bytes:
    """A file over the limit is refused before any of it is fetched."""
    if (attachment.file_size or 0) > limit:
        raise InvalidInput(texts.too_large(limit))
    file = await api.call(attachment.get_file)
    path = file.file_path or ""
    try:
        if path.startswith(api.bot.base_file_url):
            return bytes(await api.call(file.download_as_bytearray))
        # A server in local mode names a file on its disk. Telegram must not get to name ours.
        if api.deployment.settings.api_url.rstrip("/") != TELEGRAM_API:
            return await asyncio.to_thread(Path(path).read_bytes)
    except (InvalidToken, OSError):  # The library takes any 404 for a bad token.
        pass
    raise InvalidInput(texts.FILE_OUT_OF_REACH())
