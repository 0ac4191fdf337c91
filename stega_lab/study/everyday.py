"""Thirty everyday English secrets of 30 to 80 characters, written by a model for measurements."""

from importlib import resources


def everyday_secrets() -> list[bytes]:
    return resources.files(__package__).joinpath("everyday.txt").read_bytes().splitlines()
