"""Trains and evaluates the name-error detector: `python -m bot.voice.training DATA`."""
