"""From an update to a call of a use case."""
