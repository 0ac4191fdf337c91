"""Results as the docs show them."""

from collections.abc import Iterable


def table(*rows: Iterable[object]) -> str:
    """The first row has the headings."""
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * (lines[0].count("|") - 1) + "|", *lines[1:]])
