"""From what a use case returned to messages."""
