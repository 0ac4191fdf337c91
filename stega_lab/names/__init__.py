"""Trains and evaluates the name-error detector: `python -m stega_lab.names DATA`."""
