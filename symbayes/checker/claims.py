"""What every rule works with: the problem's premises, and proof or disproof that two values are equal."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from flint import ctx, fmpq
from sympy import Expr, Symbol

from symbayes.algebra.equality import equal
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import base_sign
from symbayes.balls.enclose import ball, floor, number_between
from symbayes.checker.domains import divisors
from symbayes.errors import InputError
from symbayes.model.facts import Facts
from symbayes.steps.nodes import Label, Rounded, walk
from symbayes.steps.step import Rule, StatedAnswer, Step, Verdict
from symbayes.values.binding import contains, substitute
from symbayes.values.region import NIL, Region
from symbayes.values.value import ZERO, Undefined, Value, atom


class Refuted(Exception):
    """The step is false, or does not follow from the steps before it. The message says how."""


class Unproved(Exception):
    """The step could be neither proved nor disproved."""


class Premises(Protocol):
    """What one kind of problem tells the checker."""

    @property
    def facts(self) -> Facts: ...

    @property
    def rules(self) -> "Mapping[Rule, RuleCheck]":
        """The rules that need the problem itself. `Rule.DEFINITION` is one."""

    def region(self, step: Step) -> Region:
        """The region on which a step that opens a line of working is claimed."""

    def conclude(self, answers: Sequence[StatedAnswer], decimals: "Mapping[object, object]") -> None:
        """Raises `Refuted` unless `answers` answer the problem's questions as the steps did."""


class Obligation(NamedTuple):
    """A step, with a reader for its region. A rule adds the titles of the identities that it trusts to `trusted`."""

    step: Step
    read: Reader
    trusted: dict[str, None]


RuleCheck = Callable[[Obligation], Verdict | None]
"""Returns if the step holds (None means proved), and raises `Refuted` or `Unproved` otherwise."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Refuted(fault)


def has_digits(decimal: object) -> bool:
    """Whether what an enclosure step gave has a decimal in it. Then its other side was shown to be finite."""
    return isinstance(decimal, Expr) and any(type(part) is Rounded for part in walk(decimal))


def require_equal(left: Value, right: Value, region: Region, fault: str = "its two sides differ") -> None:
    if left == right:
        return
    if equal(left, right):
        _require_defined(left, region)
        _require_defined(right, region)
        return
    is_label = contains(left, Label) or contains(right, Label)
    if is_label or left.is_infinite or right.is_infinite or _differ_somewhere(left, right, region):
        raise Refuted(fault)
    raise Unproved(f"it could not be shown whether {fault}")


def _require_defined(value: Value, region: Region) -> None:
    for base, where in divisors(value, region, set()):
        signs = base_sign(base, where)
        require(signs != NIL, "it divides by zero")
        if signs & NIL and not (base.free and _differ_somewhere(atom(base), ZERO, where)):
            raise Unproved("it divides by something that could not be shown to differ from zero")


def _differ_somewhere(left: Value, right: Value, region: Region) -> bool:
    """Disjoint error bounds at one point disprove an identity. Agreement there would prove nothing."""
    for share in (fmpq(3, 7), fmpq(10, 13)):
        with suppress(NotImplementedError, Undefined, InputError):
            at = _sample(region, left.free | right.free, share)
            sides = substitute(left, at), substitute(right, at)
            if not (sides[0].powers or sides[1].powers) and sides[0] != sides[1]:
                return True
            with ctx.workprec(128):
                if not ball(sides[0]).overlaps(ball(sides[1])):
                    return True
    return False


def _sample(region: Region, symbols: frozenset[Symbol], share: fmpq) -> dict[Symbol, Value]:
    at: dict[Symbol, Value] = {}
    for index, x in enumerate([*sorted(symbols - region.ranges.keys(), key=str), *region.ranges]):
        within = region.range_of(x)
        lo, hi = substitute(within.lo, at), substitute(within.hi, at)
        if lo.is_infinite or hi.is_infinite:
            at[x] = number_between(lo, hi) + (-share if lo.is_infinite else share) * (index + 2) ** 2
        else:
            at[x] = lo + (hi - lo) * (share * (index + 2) / (index + 3))
        if within.integer:
            at[x] = floor(at[x])
    return at
