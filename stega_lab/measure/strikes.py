"""What a fault run does to a deployment, each kind in turn."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from random import Random

from stega_lab.harness.postgres import Postgres
from stega_lab.harness.testbed import MonitoredBot, MonitoredWorker, Testbed

Outage = Callable[[], AbstractContextManager[None]]


def strikes(
    deployment: Testbed, postgres: Postgres | None, rng: Random, seconds: float
) -> Iterator[str]:
    """Does one at each `next`, and gives its name. An outage lasts for `seconds`."""
    outages: dict[str, Outage] = {"Bot API outage": deployment.sandbox.outage}
    if postgres:
        outages["database crash"] = partial(postgres.outage, "immediate")
        outages["database stall"] = postgres.frozen
    else:
        outages["database stall"] = deployment.locked

    def interrupt(outage: Outage | None, victim: MonitoredBot | MonitoredWorker | None) -> None:
        with outage() if outage else nullcontext():
            time.sleep(seconds if outage else 0)
            if victim:
                assert victim.running, victim.log
                victim.kill()
                victim.start()
        if victim:
            victim.ready()

    processes = deployment.processes
    while True:
        plain: list[tuple[str, Callable[[], object]]]
        plain = [(f"SIGKILL of a {p.command}", partial(interrupt, None, p)) for p in processes]
        plain += [(name, partial(interrupt, outage, None)) for name, outage in outages.items()]
        if postgres:
            plain += [("dropped connections", postgres.drop_connections)] * 2
        double: list[tuple[str, Callable[[], object]]] = [
            (f"SIGKILL in a {name}", partial(interrupt, outage, rng.choice(processes)))
            for name, outage in reversed(outages.items())
        ]
        rest = [*plain, *double[1:]]
        for name, strike in [double[0], *rng.sample(rest, len(rest))]:
            strike()
            yield name
