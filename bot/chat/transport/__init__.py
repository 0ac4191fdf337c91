"""The Bot API: calling it, and receiving and reading its updates."""
