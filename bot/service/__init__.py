"""The use cases and the access rules. Nothing here knows a Telegram type."""
