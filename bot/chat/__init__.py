"""The python-telegram-bot side. It holds no rule, and touches no table."""
