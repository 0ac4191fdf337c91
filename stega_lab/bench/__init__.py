"""`stega bench`: the engine against its peers, which take turns within one run."""

from stega_lab.bench.rounds import run
from stega_lab.bench.table import report

__all__ = ["report", "run"]
