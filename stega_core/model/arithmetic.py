"""The format's numbers: integer widths, exp2 and the rotary table, none from the platform's libm.

The rule for the whole forward pass: every sum of many terms is a sum of integers, so it is exact
and its order can't matter. Every other step is one correctly rounded float32 operation.
"""

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

CONTEXT = 4096
"""The most tokens that one sequence holds."""

# The largest magnitude of each kind of integer. kernels/kernels.h repeats them, with the bounds.
WEIGHT_MAX = 127
ACTIVATION_MAX = 8191
NORM_MAX = 131071
QUERY_KEY_MAX = 4095
VALUE_MAX = 2047
ATTENTION_MAX = 32767
SOFTMAX_UNIT = 2.0**19

MAX_HEAD_SIZE = 128  # 128 * QUERY_KEY_MAX**2 < 2**31
MAX_WIDTH = 2**16  # MAX_WIDTH * NORM_MAX**2 < 2**53

SMALLEST_PEAK = 2.0**-30
"""A floor under each vector's peak. It keeps scales clear of subnormals, which some CPUs flush."""

LOG2_E = 1.4426950408889634
EXP2_LIMIT = 40.0
EXP2_SERIES = (0.0013333558, 0.009618129, 0.05550411, 0.2402265, 0.6931472, 1.0)
"""ln(2)**n / n!, highest power first. Relative error under 4e-6 on [-1/2, 1/2]."""


def exp2(x: Floats) -> Floats:
    """2**x, the same bits on every machine."""
    x = np.clip(x, -EXP2_LIMIT, EXP2_LIMIT)
    whole = np.rint(x)
    fraction = x - whole
    series = np.full_like(x, EXP2_SERIES[0])
    for coefficient in EXP2_SERIES[1:]:
        series *= fraction
        series += np.float32(coefficient)
    series *= ((whole.astype(np.int32) + 127) << 23).view(np.float32)
    return series


def odds(logits: Floats, temperature: float) -> NDArray[np.int64]:
    """The softmax of one row of logits as integers from 1 to 2**30 + 1, not normalised."""
    relative = exp2((logits - logits.max()) * np.float32(LOG2_E / temperature))
    return (relative * np.float32(2**30)).astype(np.int64) + 1


def score_scale(head_size: int) -> float:
    """What turns a query-key product into a power of two."""
    return float(np.float32(LOG2_E / math.sqrt(head_size)))


@dataclass(frozen=True)
class Stretch:
    """Llama 3 divides a rotary angle by `factor` if it makes under `low` turns in `context`
    positions, keeps it if it makes over `high`, and blends the two between."""

    factor: float
    low: float
    high: float
    context: int

    def __call__(self, angle: Decimal) -> Decimal:
        turns = angle * self.context / Decimal("6.283185307179586476925286766559005768394")
        kept = (turns - Decimal(self.low)) / (Decimal(self.high) - Decimal(self.low))
        kept = min(max(kept, Decimal(0)), Decimal(1))
        return angle * (kept + (1 - kept) / Decimal(self.factor))


def rotary_table(theta: float, head_size: int, stretch: Stretch | None = None) -> Floats:
    """cos and sin of position * stretch(theta**(-2i/head_size)), to the nearest 2**-23.

    The shape is (CONTEXT, 2, head_size / 2).
    """
    table = np.empty((CONTEXT, 2, head_size // 2), np.float32)
    with localcontext(prec=40):
        for pair in range(head_size // 2):
            angle = Decimal(theta) ** (Decimal(-2 * pair) / head_size)
            angle = stretch(angle) if stretch else angle
            terms = [(-1) ** (n // 2) * angle**n / math.factorial(n) for n in range(40)]
            step_cos, step_sin = sum(terms[0::2]), sum(terms[1::2])
            cos, sin = Decimal(2**23), Decimal(0)
            for position in range(CONTEXT):
                table[position, :, pair] = round(cos), round(sin)
                cos, sin = cos * step_cos - sin * step_sin, sin * step_cos + cos * step_sin
    return table / np.float32(2**23)
