"""The python-telegram-bot side: handlers, keyboards and message texts."""
