"""Each entry of a table as a coin: its Beta posterior, and that posterior's central interval."""

import math
from fractions import Fraction
from functools import cache, partial
from statistics import NormalDist

from flint import arb, ctx

from symbayes import limits
from symbayes.balls.special import beta_between
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.naive_bayes.enclosing import ball_of, decimal_of
from symbayes.naive_bayes.smoothing import Entry, ProbabilityTable
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.options import option

Ends = tuple[str, str]
_MOST_NEWTON_STEPS, _NOISY_BITS = 100, 16

IMPROPER = (
    "With no smoothing the prior is Beta(0, 0). An entry whose count is 0, or the whole total, then has an improper "
    "posterior, and no interval. An " + option("alpha") + " above 0 gives it one."
)


def checked_mass(mass: object) -> Fraction:
    is_percent = isinstance(mass, str) and mass.endswith("%")
    value = to_fraction(str(mass)[:-1] if is_percent else mass, option("interval")) / (100 if is_percent else 1)
    if not 0 < value < 1:
        raise InputError(option("interval") + f" must be between 0 and 1, such as 0.95, not {mass}.")
    return value


def coin_of(table: ProbabilityTable, label: int, position: int) -> Entry:
    """An entry with the smoothing that was asked for, even where that gives 0/0."""
    entry = table.entry(label, position)
    is_smoothed = table.alpha if isinstance(table.alpha, Fraction) else any(table.alpha)
    return entry if is_smoothed else entry._replace(alpha=Fraction(0), alphas=Fraction(0))


class Intervals:
    """The central intervals of one `mass`. Even a huge vocabulary has few different ones, and each is found once."""

    def __init__(self, mass: object, digits: int) -> None:
        self.mass = checked_mass(mass)
        self.has_improper = False
        self._ends = cache(partial(beta_interval, mass=self.mass, digits=digits))

    def of_entry(self, table: ProbabilityTable, label: int, position: int) -> Ends | None:
        """None if the posterior is improper. A column's only level is certain."""
        if table.size == 1 and not table.kind.is_binary:
            return "1", "1"
        count, alpha, total, alphas = coin_of(table, label, position)
        heads, tails = count + alpha, total - count + alphas - alpha
        self.has_improper |= not (heads and tails)
        return self._ends(heads, tails) if heads and tails else None

    def of_model(self, model: TableModel) -> dict[str, dict[str, dict[str, Ends | None]]]:
        """Every interval, by column, class and level, as in the model's tables. A Gaussian column has none."""
        found: dict[str, dict[str, dict[str, Ends | None]]] = {}
        for name, table in model.fitted.tables.items():
            if isinstance(table, ProbabilityTable):
                for label, cls in enumerate(model.classes):
                    alike = table.alike(label).tolist()
                    distinct = {position: self.of_entry(table, label, position) for position in set(alike)}
                    for key, first in zip(table.keys, alike, strict=True):
                        column = name if table.kind.learns_keys else key
                        found.setdefault(column, {}).setdefault(cls, {})[key] = distinct[first]
                found.setdefault(name, {cls: {} for cls in model.classes})
        return found


def beta_interval(a: Fraction, b: Fraction, mass: Fraction, digits: int) -> Ends:
    """The decimals of the central interval of Beta(a, b).

    >>> beta_interval(Fraction(3), Fraction(9), Fraction(95, 100), 4)
    ('0.06022', '0.5178')
    """
    if max(a, b, 1 / a, 1 / b) > limits.BETA_SHAPE:
        raise LimitExceeded(
            f"A parameter of an entry's Beta posterior, or its reciprocal, is past the limit of {limits.BETA_SHAPE:,}. "
            "Use a more moderate " + option("alpha") + " or weights, or leave out " + option("interval") + "."
        )
    tail, spare = (1 - mass) / 2, int(a + b).bit_length() // 3
    return (
        decimal_of(lambda: _logistic(_lower_log_odds(a, b, tail)), digits, spare),
        decimal_of(lambda: _logistic(-_lower_log_odds(b, a, tail)), digits, spare),
    )


def _logistic(t: arb) -> arb:
    return 1 / (1 + (-t).exp())


def _lower_log_odds(heads: Fraction, tails: Fraction, tail: Fraction) -> arb:
    """A ball around the log odds below which a Beta distribution has probability `tail`; NaN if none is found.

    In the log odds the log of the CDF is concave, so Newton's method converges from anywhere.
    """
    a, b, level = map(ball_of, (heads, tails, tail))
    log_total, noise = a.lgamma() + b.lgamma() - (a + b).lgamma(), arb(2) ** (_NOISY_BITS - ctx.prec)

    def below(t: arb) -> arb:
        return beta_between(a, b, arb(0), _logistic(t)) if t < 0 else beta_between(b, a, _logistic(-t), arb(1))

    t = ((a / b).log() + NormalDist().inv_cdf(max(float(tail), math.ulp(0))) * (1 / a + 1 / b).sqrt()).mid()
    for _ in range(_MOST_NEWTON_STEPS):
        density = (a * _logistic(t).log() + b * _logistic(-t).log() - log_total).mid().exp()
        reached = below(t).mid()
        run = (reached / density).mid()  # how far t must move for each unit of log probability
        step, error = ((reached / level).log() * run).mid(), (noise * (1 + run)).mid()
        t = (t - step).mid()
        if not step * step > error / 64 or not abs(step) > error:
            break
    return t + arb(0, error) if below(t - error) < level < below(t + error) else arb.nan()
