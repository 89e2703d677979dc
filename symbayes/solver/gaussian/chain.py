"""A system as a hidden chain with at most one reading of each state, and Kalman's filter on it."""

from collections import Counter
from typing import NamedTuple

from flint import fmpq
from sympy import Symbol, Tuple

from symbayes.model.linear import CONSTANT
from symbayes.solver.gaussian.system import DesignRow, System

_FEWEST = 2


class Time(NamedTuple):
    """The state at time `at` is `slope` times the last one, plus `drift`, plus noise with this variance."""

    at: int
    state: Symbol
    slope: fmpq
    drift: fmpq
    noise: fmpq
    reading: DesignRow | None


class Filtered(NamedTuple):
    """A state's mean and variance before its own reading, the weight of that reading, and the two after it."""

    ahead: fmpq
    doubt: fmpq
    gain: fmpq
    mean: fmpq
    variance: fmpq


def items_of(system: System) -> dict[str, dict[int, Symbol]]:
    """The unknown items of each indexed variable whose items depend on each other; of a vector, each component's."""
    found = dict[str, dict[int, Symbol]]()
    for plate in system.model.plates:
        for at, item in enumerate(plate.items, plate.first):
            parts = (
                {f"{plate.name}_{k}": x for k, x in enumerate(item, 1)} if type(item) is Tuple else {plate.name: item}
            )
            for name, x in parts.items():
                found.setdefault(name, {}).update({at: x} if type(x) is Symbol and x not in system.values else {})
    noises, chains = system.laws.noises, dict[str, dict[int, Symbol]]()
    for name, items in found.items():
        own = set(items.values())
        if any(own & noises[x].residual.keys() - {x} for x in own if x in noises):
            chains[name] = dict(sorted(items.items()))
    return chains


def chain_of(system: System) -> tuple[str, list[Time]] | None:
    """The name of the states, and each time; None if the system is anything else."""
    name, states = next(iter(items_of(system).items()), ("", {}))
    rows = [row for row in system.rows if row.multiples]
    readings, counts = {x: row for row in rows for x in row.multiples}, Counter(x for r in rows for x in r.multiples)
    own = set(states.values())
    is_simple = all(len(row.multiples) == row.repeats == 1 and row.source not in own for row in rows)
    is_read_once = is_simple and all(counts[x] == 1 and row.multiples[x] for x, row in readings.items())
    if system.df or len(states) < _FEWEST or not (rows and is_read_once and own.issuperset(system.unknowns)):
        return None
    times, last = list[Time](), None
    for index, x in states.items():
        if x not in system.laws.noises or (times and index != times[-1].at + 1):
            return None
        residual, noise = system.laws.noises[x]
        if not residual.keys() <= {x, last, CONSTANT}:
            return None
        slope, drift = (-residual.get(key, fmpq(0)) for key in (last, CONSTANT))
        times.append(Time(index, x, slope, drift, noise, readings.get(x)))
        last = x
    return name, times


def kalman_filter(times: list[Time]) -> list[Filtered]:
    found, mean, variance = list[Filtered](), fmpq(0), fmpq(0)
    for _, x, slope, drift, noise, reading in times:
        mean = ahead = slope * mean + drift
        variance = doubt = slope**2 * variance + noise
        gain = fmpq(0)
        if reading:
            multiple = reading.multiples[x]
            gain = doubt / (doubt + reading.variance / multiple**2)
            mean, variance = ahead + gain * (reading.value / multiple - ahead), (1 - gain) * doubt
        found.append(Filtered(ahead, doubt, gain, mean, variance))
    return found
