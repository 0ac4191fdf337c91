"""Guesses what a damaged copy said. The tag judges each guess, so none of this decides a bit."""
