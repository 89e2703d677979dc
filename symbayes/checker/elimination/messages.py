"""The `eliminate` and `table` rules. A message is defined from other factors, and its cells are found when needed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce

import numpy as np
from flint import ctx, fmpq
from sympy import Expr, Mul, S, Symbol

from symbayes.algebra.integrals import ACCUMULATIONS
from symbayes.algebra.kernel_sums import Enclose, KernelSum
from symbayes.algebra.pointwise import over_range, plain
from symbayes.algebra.signs import direction, gap
from symbayes.balls.enclose import ball
from symbayes.checker.claims import Obligation, Refuted, require, require_equal
from symbayes.checker.elimination.arithmetic import Array, array_of, as_balls, as_kernel_sums, in_full, reduced
from symbayes.checker.elimination.factors import Bound, GivenModel, Product
from symbayes.model.facts import Facts
from symbayes.steps.nodes import Listing, Named
from symbayes.steps.tables import IntegerTable, MaxOver, SumOver
from symbayes.values.binding import contains
from symbayes.values.region import Region
from symbayes.values.value import Base, Value, atom


def eliminate(name: Named, definition: Expr, network: GivenModel) -> None:
    """No factor is used twice, and a variable that is gone from one input is in no other.

    So the message is the product of the model's factors that it uses, summed over all the variables that are gone.
    A sum is never taken of a maximum, since the two do not commute.
    """
    require(type(definition) in (SumOver, MaxOver), "it is not a sum or a maximum of a product")
    require(name.head == "m" and name not in network.factors, "it redefines a name")
    body, *symbols = definition.args
    inputs = [cited(each, network) for each in (body.args if type(body) is Mul or body is S.One else (body,))]
    scope = gone = used = priors = maximised = 0
    extras: tuple[Named, ...] = ()
    bounds: tuple[Bound, ...] = ()
    for factor in inputs:
        require(not used & factor.used, "it uses a factor twice")
        is_apart = not gone & (factor.scope | factor.gone) and not factor.gone & scope
        require(is_apart, "a variable was removed without one of the factors that mention it")
        scope, gone, used = scope | factor.scope, gone | factor.gone, used | factor.used
        priors, maximised = priors | factor.priors, maximised | factor.maximised
        extras, bounds = extras + factor.extras, bounds + factor.bounds
    removed, left = numbers(symbols, network), numbers(name.arguments, network)
    leaving, staying = sum([1 << x for x in set(removed)]), sum([1 << x for x in set(left)])
    is_split = leaving | staying == scope and len(removed) + len(left) == scope.bit_count()
    require(is_split, "its variables are not those of its factors")
    require(leaving & priors == leaving, "a variable is removed without its own factor")
    if type(definition) is MaxOver:
        require(len(removed) == 1 and removed[0] in network.sizes, "a maximum is over one finite variable")
        maximised |= leaving
    else:
        require(not (maximised and removed), "it sums a maximum")
    axes = tuple([x for x in left if x in network.sizes])
    bounds = tuple([bound for bound in bounds if bound[0] in left]) if bounds else ()
    network.factors[name] = Product(
        network, staying, axes, None, used, priors, gone | leaving, maximised, extras, bounds, inputs, removed
    )
    if network.ranges and not network.ranges.keys().isdisjoint((*left, *removed)):
        has_sums = any(each.is_mixture and each.is_a_formula for each in inputs)
        network.factors[name].is_mixture = has_sums or not network.sizes.keys().isdisjoint(removed)


def numbers(symbols: Sequence[Symbol], network: GivenModel) -> list[int]:
    found = [network.variables.number.get(x, -1) for x in symbols]
    require(-1 not in found, "it names something that is no variable")
    return found


def cited(name: Expr, network: GivenModel) -> Product:
    factor = network.factors.get(name)
    require(factor, "it rests on a factor that no earlier step has defined")
    return factor  # type: ignore[return-value]


def in_order(factor: Product, is_known: Callable[[Product], bool]) -> Iterator[Product]:
    """The factor and all that it is made from, each after its inputs, but for what is known by its turn."""
    pending = [factor]
    while pending:
        if is_known(pending[-1]):
            pending.pop()
        elif waiting := [each for each in pending[-1].inputs if not is_known(each)]:
            pending += waiting
        else:
            yield pending.pop()


def _bounds_in(message: Product) -> list[Bound]:
    return [bound for each in message.inputs for bound in each.bounds]


class Cellwork:
    """Works out the cells of messages. `integrals` has the name of each integral that a line has worked out."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.integrals = facts, dict[tuple[Base, Region], Named]()

    def exactly(self, factor: Product) -> Array:
        network = factor.network
        for message in in_order(factor, lambda each: each.array is not None):
            is_maximum = bool(message.removed and message.maximised)
            inputs = [each.array for each in message.inputs if each.array is not None]
            if message.is_mixture:
                message.array = self._mixed(message, inputs)
                continue
            continuous = [x for x in message.removed if x in network.ranges]
            array = reduced(inputs, message.axes, network.sizes, self._greatest if is_maximum else None)
            for x in continuous:
                array = self._integrated(array, x, message)
            message.array = array
        assert factor.array is not None
        return in_full(factor.array, network.sizes)

    def enclosed(self, factor: Product) -> Array:
        """Its cells as balls, at the ambient precision. The integral of each kernel is still exact."""
        bits, network = ctx.prec, factor.network

        def is_known(each: Product) -> bool:
            if bits not in each.balls:
                has_integral = not network.ranges.keys().isdisjoint(each.removed)
                if has_integral and (self.facts.everywhere.ranges or not each.is_mixture):
                    self.exactly(each)
                if each.array is not None:
                    each.balls[bits] = as_kernel_sums(each.array, ball) if each.is_a_formula else as_balls(each.array)
            return bits in each.balls

        for message in in_order(factor, is_known):
            inputs = [each.balls[bits] for each in message.inputs]
            if message.is_mixture or message.is_a_formula:
                message.balls[bits] = self._mixed(message, inputs, ball)
            else:
                array, has_wholes = reduced(inputs, message.axes, network.sizes), any(each.is_listed for each in inputs)
                message.balls[bits] = as_balls(array) if has_wholes or not inputs else array
        return in_full(factor.balls[bits], network.sizes)

    def _greatest(self, values: Sequence[Value]) -> Value:
        return reduce(lambda a, b: b if direction(gap(a, b), self.facts.everywhere) > 0 else a, values)

    def common_range(self, bounds: Sequence[Bound], x: int) -> tuple[Value, Value]:
        """Where a variable is within all its bounds. If that is nowhere, the two ends are equal."""
        lo = self._greatest([lo for y, lo, _ in bounds if y == x])
        return lo, self._greatest([lo, -self._greatest([-hi for y, _, hi in bounds if y == x])])

    def _mixed(self, message: Product, inputs: Sequence[Array], enclose: Enclose = None) -> Array:
        """Each cell is a sum of kernels. Every one has a finite integral, so they are integrated one by one."""
        network = message.network
        require(not (message.removed and message.maximised), "a maximum is taken of formulas")
        array = reduced([as_kernel_sums(each, enclose) for each in inputs], message.axes, network.sizes)
        sums = [KernelSum.of(cell, enclose) for cell in array.cells.flat]
        for x in (x for x in message.removed if x in network.ranges):
            symbol, ends = network.variables.symbols[x], self.common_range(_bounds_in(message), x)
            area, limits = partial(self._area, network, x, ends), None if network.ranges[x].integer else ends
            sums = [each.integrated(symbol, limits, area, enclose) for each in sums]
        if not (message.is_a_formula or enclose):
            return array_of(array.axes, array.cells.shape, [plain(each.value()) for each in sums])
        cells = sums if message.is_a_formula else [each.ball(ball) for each in sums]
        return Array(array.axes, np.fromiter(cells, object).reshape(array.cells.shape))

    def _integrated(self, array: Array, x: int, message: Product) -> Array:
        area = partial(self._area, message.network, x, self.common_range(_bounds_in(message), x))
        return array_of(array.axes, array.cells.shape, [plain(area(value)) for value in array.values()])

    def _area(self, network: GivenModel, x: int, ends: tuple[Value, Value], value: Value) -> Value:
        everywhere = self.facts.everywhere
        area = over_range(value, network.variables.symbols[x], *ends, network.ranges[x].integer)
        for base in [base for base in area.powers if base.kind in ACCUMULATIONS]:
            others = sorted(network.variables_in(base.free))
            name = self.integrals.get((base, network.reader(others).read.region))
            if name is None or (found := self.facts.all(name)[-1].value) is None:
                raise Refuted("it rests on an integral that no earlier step has worked out")
            is_finite = not (found.is_infinite or contains(found, *ACCUMULATIONS, Named))
            require(is_finite and found.free <= base.free | everywhere.ranges.keys(), "an integral has no value")
            area = area / atom(base) * found
        return area

    def check_table(self, claim: Obligation, network: GivenModel) -> None:
        """Each cell is the checker's own. `using` has the axes, in the order of the cells."""
        step, fault = claim.step, "a cell of its table is wrong"
        factor, axes = cited(step.before, network), tuple(numbers(step.using, network))
        array = self.exactly(factor)
        if axes != array.axes:
            require(sorted(axes) == sorted(array.axes), "its table has other axes")
            array = array._replace(cells=array.cells.transpose([array.axes.index(x) for x in axes]))
        if type(step.after) is IntegerTable and not array.has_values:
            own, stated, bottom = array.cells.ravel().tolist(), step.after.numerators, step.after.denominator
            if bottom != array.denominator:
                own, stated = [n * bottom for n in own], tuple(n * array.denominator for n in stated)
            return require(bottom > 0 and tuple(own) == stated, fault)
        continuous = [x for x in network.ranges if factor.scope >> x & 1]
        read = network.reader(continuous).read
        if type(step.after) is IntegerTable:
            values = [Value(fmpq(n, step.after.denominator), {}) for n in step.after.numerators]
        else:
            values = list(map(read, step.after.args)) if type(step.after) is Listing else []
        require(len(values) == array.cells.size, fault)
        for pair in zip(array.values(), values, strict=True):
            require_equal(*pair, read.region, fault)
        return None
