"""Finds the stories in a paste, and guesses what a damaged copy said. The tag judges each guess."""
