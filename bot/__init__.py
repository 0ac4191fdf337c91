"""The application: the command line, the Telegram bot and their storage."""
