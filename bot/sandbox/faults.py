"""Failures of the Bot API that a test asks for."""

import enum
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from bot.sandbox.state import Bot, Call
from bot.sandbox.world import PATIENCE, World


class Fault(enum.Enum):
    FLOOD = "429"
    BAD_GATEWAY = "502"
    BAD_GATEWAY_ARRIVED = "502, but arrived"
    UNRESOLVED_HOST = "unresolved host"  # Strikes setWebhook only.
    TIMEOUT = "time-out"  # Nothing is done, and no answer comes until the caller hangs up.
    TIMEOUT_ARRIVED = "time-out, but arrived"  # The same, but the call takes effect.
    DISCONNECT = "disconnect"  # Nothing is done, and the connection closes at once.
    DISCONNECT_ARRIVED = "disconnect, but arrived"

    @property
    def arrives(self) -> bool:
        return self in (Fault.BAD_GATEWAY_ARRIVED, Fault.TIMEOUT_ARRIVED, Fault.DISCONNECT_ARRIVED)


@dataclass(eq=False)
class FaultRule:
    world: World
    fault: Fault
    applies: Callable[[Call], object]
    times: int | None
    retry_after: int = 1
    hits: int = 0

    def wait(self, hits: int = 1, timeout: float = PATIENCE) -> None:
        """Return once the rule has struck. In a time-out the caller is then still waiting."""
        self.world.wait(lambda: self.hits >= hits, lambda: f"a call to meet {self.fault}", timeout)

    def cancel(self) -> None:
        self.times = self.hits


class Faults:
    def __init__(self, world: World) -> None:
        self._world = world
        self._rules: list[FaultRule] = []
        self.struck: Counter[Fault] = Counter()

    def add(
        self,
        fault: Fault,
        method: str | None = None,
        *,
        bot: Bot | None = None,
        when: Callable[[dict[str, str]], object] = lambda params: True,
        times: int | None = 1,
        retry_after: int = 1,
    ) -> FaultRule:
        """Fail the next calls that match; with `times=None`, all of them until cancelled."""

        def applies(call: Call) -> object:
            if fault is Fault.UNRESOLVED_HOST and call.method != "setWebhook":
                return False
            return method in (None, call.method) and bot in (None, call.bot) and when(call.params)

        rule = FaultRule(self._world, fault, applies, times, retry_after)
        with self._world.changing():
            self._rules.append(rule)
        return rule

    def at_random(self, seed: int, rates: dict[Fault, float]) -> None:
        """Fail a share of all calls with each fault."""
        dice = random.Random(seed)

        def share(rate: float) -> Callable[[object], bool]:
            return lambda _: dice.random() < rate

        for fault, rate in rates.items():
            self.add(fault, when=share(rate), times=None)

    def clear(self) -> None:
        with self._world.changing():
            self._rules.clear()

    def strike(self, call: Call) -> FaultRule | None:
        for rule in self._rules:
            if rule.hits != rule.times and rule.applies(call):
                rule.hits += 1
                self.struck[rule.fault] += 1
                return rule
        return None
