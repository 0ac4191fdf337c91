"""Builds the page in `web/`, and serves or exports it with its models."""

from pathlib import Path

_ROOT = Path(__file__).parents[2]

SOURCES = _ROOT / ("stega_web" if (_ROOT / "stega_web").is_dir() else "web")
"""A wheel has the folder under the first name, and a checkout under the second."""
