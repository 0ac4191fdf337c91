"""`stega bench`: the engine against its peers, which take turns within one run."""

from bot.bench.rounds import run
from bot.bench.table import report

__all__ = ["report", "run"]
