"""A model's prices, in a form that needs no library."""

import os
import subprocess
import sys
from bisect import bisect_left, bisect_right
from importlib.util import find_spec
from operator import mul
from typing import NamedTuple

import msgspec

from ccsd.claude.usage import Counts
from ccsd.errors import CcsdError

UNITS_PER_DOLLAR = 10**9  # whole numbers, so that sums can be added to and taken from exactly
DAY = 86_400

_TIMEOUT = 60.0


class Tariff(NamedTuple):
    """What selects a set of prices."""

    model: str
    speed: str


class Prices(msgspec.Struct):
    """Each list of limits cuts one axis into ranges, within which the rates are constant."""

    context_window: int | None
    dates: list[int]  # seconds since the epoch at which new prices begin
    times_of_day: list[int]  # seconds since midnight in UTC, for off-peak prices
    tiers: list[int]  # a context of more tokens than one of these has other prices
    rates: list[list[list[list[float]]]]  # by date, time of day and tier; one for each of Counts

    def cost(self, at: int, counts: Counts) -> int:
        by_time = self.rates[bisect_right(self.dates, at)]
        by_tier = by_time[bisect_right(self.times_of_day, at % DAY)]
        rates = by_tier[bisect_left(self.tiers, counts.context)]
        return round(sum(map(mul, rates, counts)))


def look_up(tariffs: list[Tariff]) -> list[Prices | None]:
    """None for an unknown model. In a child process: genai-prices takes 0.4 s and 40 MB."""
    command = [sys.executable, "-P", "-m", "ccsd.usage.price_process"]
    try:
        done = subprocess.run(
            command, input=msgspec.json.encode(tariffs), capture_output=True, timeout=_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise CcsdError(f"cannot load the prices within {_TIMEOUT:.0f} s") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CcsdError(f"cannot load the prices: {said or f'status {done.returncode}'}")
    return msgspec.json.decode(done.stdout, type=list[Prices | None])


def edition() -> str:
    """Changes when genai-prices is upgraded, and does not import it."""
    spec = find_spec("genai_prices")
    site = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else None
    names = os.listdir(site) if site else []
    return " ".join(sorted(name for name in names if name.startswith("genai_prices-")))
