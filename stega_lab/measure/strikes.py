"""What a fault run does to a deployment, each kind in turn."""

import time
from functools import partial


def strikes(deployment, postgres, rng, seconds):
    """Does one at each `next`, and gives its name. An outage lasts for `seconds`."""
    outages = {"Bot API outage": deployment.sandbox.outage}
    if postgres:
        outages["database crash"] = partial(postgres.outage, "immediate")
        outages["database stall"] = postgres.frozen
    else:
        outages["database stall"] = deployment.locked

    def kill(victim):
        assert victim.running, victim.log
        victim.kill()
        return victim.start()

    def interrupt(outage, victim):
        with outage():
            time.sleep(seconds)
            if victim:
                kill(victim)
        if victim:
            victim.ready()

    processes = deployment.processes
    while True:
        plain = [(f"SIGKILL of a {p.command}", lambda p=p: kill(p).ready()) for p in processes]
        plain += [(name, partial(interrupt, outage, None)) for name, outage in outages.items()]
        if postgres:
            plain += [("dropped connections", postgres.drop_connections)] * 2
        double = [
            (f"SIGKILL in a {name}", partial(interrupt, outage, rng.choice(processes)))
            for name, outage in reversed(outages.items())
        ]
        rest = [*plain, *double[1:]]
        for name, strike in [double[0], *rng.sample(rest, len(rest))]:
            strike()
            yield name
