"""One row of a variable's table: its law, once each parent has a value."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flint import fmpq
from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.pointwise import (
    Cell,
    Formula,
    added,
    compiled,
    convolved,
    divided,
    is_negative,
    is_rational,
    multiplied,
    remembered,
)
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer
from symbayes.errors import LimitExceeded, Unsupported
from symbayes.language.source import formula_text
from symbayes.model.families import FAMILIES
from symbayes.solver.inference.densities import law_density
from symbayes.steps.nodes import Label, Law, law
from symbayes.values.value import Value

_DRAWN = Symbol("value drawn")
_OR_BY_MEANS = "Its mean, variance and sd need no more than terms with fixed parameters, if nothing depends on it."


class Invalid(Exception):
    """The law's arguments are outside its domain. That is an error only if the parents can have these values."""


class RowPart(NamedTuple):
    """A mass function on the whole numbers from `lo` to `hi`, or a density between them."""

    lo: Cell
    hi: Cell
    is_whole: bool
    height: Callable[[Cell], Cell]


class LawRow:
    """A distribution, as masses at listed points plus stretches."""

    __slots__ = ("points", "stretches")

    def __init__(self, points: dict[Cell, Cell], stretches: Sequence[RowPart] = ()) -> None:
        self.points, self.stretches = points, stretches

    @property
    def is_continuous(self) -> bool:
        kinds = {not stretch.is_whole for stretch in self.stretches} | ({False} if self.points else set())
        if len(kinds) > 1:
            raise Unsupported("A table cannot hold a distribution that has both point masses and a density.")
        return True in kinds

    def masses(self, lo: Cell = None, hi: Cell = None) -> dict[Cell, Cell]:
        """The mass at each value. `lo` and `hi` are numbers that cut an endless stretch short."""
        if not self.stretches:
            return self.points
        pairs = list(self.points.items())
        for stretch in self.stretches:
            starts, stops = ([e for e in ends if is_rational(e)] for ends in ((stretch.lo, lo), (stretch.hi, hi)))
            is_symbolic = any(type(end) is Value and not end.is_infinite for end in stretch[:2])
            if is_symbolic or not (stretch.is_whole and starts and stops):
                raise Unsupported("A table needs a variable with finitely many values. Truncate its distribution.")
            pairs += ((at, stretch.height(at)) for at in _wholes(max(starts), min(stops)))
        return _gathered(pairs)

    def height(self, at: Cell, read: Reader) -> Cell:
        """The mass, or else the density, at one value."""
        found = [self.points.get(at, 0)]
        for lo, hi, is_whole, height in () if type(at) is Label else self.stretches:
            is_outside = _is_below(at, lo, read) or _is_below(hi, at, read)
            if not is_outside and (type(at) is int or not is_whole):
                found.append(height(at))
        return found[-1] if len(found) == 1 or (len(found) == 2 and not self.points) else added(found)


RowOf = Callable[[Sequence[Cell]], LawRow]


def _is_below(left: Cell, right: Cell, read: Reader) -> bool:
    if type(left) is Value and left.is_infinite:
        return bool(left.coefficient < 0)
    if type(right) is Value and right.is_infinite:
        return bool(right.coefficient > 0)
    if Value in (type(left), type(right)):
        return is_negative(added([left, -right]), read.region)
    return bool(left < right)


def _wholes(lo: Cell, hi: Cell) -> range:
    lo, hi = int(fmpq(lo).ceil()), int(fmpq(hi).floor())
    require_room(hi - lo + 1)
    return range(lo, hi + 1)


def require_room(cells: int, what: str = "One variable's table") -> None:
    if cells > limits.TABLE_CELLS:
        size = f"{cells:,}" if cells < 10**15 else f"over 10^{(cells.bit_length() - 1) * 3 // 10}"
        raise LimitExceeded(
            f"{what} would have {size} cells, which is past the limit of {limits.TABLE_CELLS:,}. Give variables fewer "
            "values or fewer links, or use an approximate method such as sampling."
        )


def _gathered(pairs: Iterable[tuple[Cell, Cell]]) -> dict[Cell, Cell]:
    masses: dict[Cell, Cell] = {}
    for at, mass in pairs:
        if type(at) is Value:
            raise Unsupported("A table needs values that are fractions or labels.")
        count, earlier = len(masses), masses.setdefault(at, mass)  # one look-up, since a fraction hashes slowly
        if len(masses) == count:
            masses[at] = added([earlier, mass])
    return masses


class RowReader:
    """Reads laws on one region, which has the assumed symbols and any continuous parents."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self._families: dict[tuple[str, tuple[str, ...]], Callable[..., LawRow]] = {}

    def rows(self, declared: Law, x: Symbol, parents: Sequence[Symbol]) -> RowOf:
        """The law of `x`, as a function of the parents' values."""

        def formulas(exprs: Iterable[Expr]) -> list[Formula]:
            return [compiled(expr, parents, self.read) for expr in exprs]

        def inner(part: Law) -> RowOf:
            return self.rows(part, x, parents)

        name, arguments = declared.family, declared.arguments
        if name in FAMILIES:
            family, values = self._family(declared), formulas(arguments)
            return lambda row: family(*[value(row) for value in values])
        if name == "Point":
            (point,) = formulas(arguments)
            return lambda row: LawRow(_gathered([(point(row), 1)]))
        if name == "Categorical":
            chances = formulas(arguments[0].args)
            return lambda row: self._categorical([chance(row) for chance in chances])
        if name == "Table":
            values, weights = (formulas(entry.args[side] for entry in arguments) for side in (0, 1))
            return lambda row: self._listed(name, [v(row) for v in values], [weight(row) for weight in weights])
        if name == "Mixture":
            parts, weights = [inner(entry.args[0]) for entry in arguments], formulas(e.args[1] for e in arguments)
            return lambda row: self._mixture(parts, [weight(row) for weight in weights], row)
        if name == "Sum":
            (count,), each = formulas(arguments[:1]), inner(arguments[1])
            return lambda row: self._sum(count(row), each(row))
        if name == "Truncated":
            whole, (lo, hi) = inner(arguments[0]), formulas(arguments[1:])
            return lambda row: self._truncated(whole(row), lo(row), hi(row))
        if name == "Mass":
            mass, (lo, hi) = compiled(arguments[0], [*parents, x], self.read), formulas(arguments[1:])
            return lambda row: self._typed(lambda at: mass([*row, at]), lo(row), hi(row))
        raise Unsupported(f"A {name} distribution is unsupported in a model that is solved by elimination.")

    def _family(self, declared: Law) -> Callable[..., LawRow]:
        """A family's row for any arguments. Its formulas are compiled once, and equal rows are one object."""
        key = declared.family, declared.keywords
        if key in self._families:
            return self._families[key]
        letters = [Symbol(f"argument {index}") for index in range(len(declared.arguments))]
        density = law_density(law(declared.family, letters, declared.keywords), [_DRAWN])
        ((extent,),), (part,) = (part.extents for part in density.parts), density.parts
        lo, hi = (compiled(end, letters, self.read) for end in (extent.lo, extent.hi))
        height = compiled(part.density, [*letters, _DRAWN], self.read)
        tests = [
            (compiled(need.whole if need.event is S.true else need.event, letters, self.read), need)
            for need in density.requirements
        ]

        @remembered
        def row(*arguments: Cell) -> LawRow:
            for test, (_, rule, event, _) in tests:
                if not (self._is_whole(test(arguments)) if event is S.true else test(arguments)):
                    raise Invalid(f"{declared.family} needs {rule if isinstance(rule, str) else formula_text(rule)}")
            stretch = RowPart(lo(arguments), hi(arguments), extent.discrete, lambda at: height((*arguments, at)))
            return LawRow({}, [stretch])

        self._families[key] = row
        return row

    def _is_whole(self, number: Cell) -> bool:
        return is_integer(number, self.read.region) if type(number) is Value else type(number) is int

    def _total(self, name: str, weights: Sequence[Cell]) -> Cell:
        if any(is_negative(weight, self.read.region) for weight in weights):
            raise Invalid(f"{name} needs weights that are not negative")
        total = added(weights)
        if not is_negative(-total, self.read.region):
            raise Invalid(f"{name} needs a weight that is not zero")
        return total

    def _listed(self, name: str, values: Iterable[Cell], weights: Sequence[Cell]) -> LawRow:
        total = self._total(name, weights)
        shares = weights if total == 1 else [divided(weight, total) for weight in weights]
        return LawRow(_gathered(zip(values, shares, strict=True)))

    def _categorical(self, chances: Sequence[Cell]) -> LawRow:
        if self._total("Categorical", chances) != 1:
            raise Invalid("Categorical needs probabilities that add up to 1")
        return LawRow(dict(enumerate(chances, start=1)))

    def _mixture(self, parts: Sequence[RowOf], weights: Sequence[Cell], row: Sequence[Cell]) -> LawRow:
        """A part with no weight is not read, so that `if` may choose between laws that are not all valid."""
        total = self._total("Mixture", weights)
        chosen = [(part(row), divided(w, total)) for part, w in zip(parts, weights, strict=True) if w != 0]
        if len(chosen) == 1:
            return chosen[0][0]

        def scaled(stretch: RowPart, share: Cell) -> RowPart:
            return stretch._replace(height=lambda at: multiplied(stretch.height(at), share))

        points = ((at, multiplied(mass, share)) for part, share in chosen for at, mass in part.points.items())
        return LawRow(_gathered(points), [scaled(s, share) for part, share in chosen for s in part.stretches])

    def _sum(self, count: Cell, each: LawRow) -> LawRow:
        if type(count) is Value:
            raise Unsupported(
                "A Sum of these terms needs a count with finitely many values. Give the count an upper end, as in "
                f"Truncated(Poisson(3), 0, 30). {_OR_BY_MEANS}"
            )
        if type(count) is not int or count < 0:
            raise Invalid("Sum needs a count that is a whole number, 0 or more")
        if any(not part.is_whole or Value in map(type, part[:2]) for part in each.stretches):
            raise Unsupported(
                "A Sum needs terms with finitely many values, or else Poisson, Exponential, Gamma or Normal ones. For "
                f"a few others, declare x[i] for i in 1..3, say, and write sum(x). {_OR_BY_MEANS}"
            )
        masses = each.masses()
        require_room(count * len(masses) * max(1, count // 200), "The table of a Sum")  # its cells are long too
        return LawRow(convolved(masses, count))

    def _truncated(self, whole: LawRow, lo: Cell, hi: Cell) -> LawRow:
        masses = whole.masses(lo, hi)
        kept = {at: m for at, m in masses.items() if not (_is_below(at, lo, self.read) or _is_below(hi, at, self.read))}
        if all(mass == 0 for mass in kept.values()):
            raise Unsupported("A truncation that may leave a variable no values is unsupported here. Widen it.")
        return self._listed("Truncated", kept, [*kept.values()])

    def _typed(self, mass: Callable[[Cell], Cell], lo: Cell, hi: Cell) -> LawRow:
        if Value in (type(lo), type(hi)):
            raise Unsupported("A table needs a variable with finitely many values. Give Mass two whole ends.")
        if type(lo) is not int or type(hi) is not int or lo > hi:
            raise Invalid("Mass needs whole ends, with the lower first")
        return self._listed("Mass", _wholes(lo, hi), [mass(at) for at in _wholes(lo, hi)])
