"""The words and the buttons."""
