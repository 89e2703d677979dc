"""Works out the cells of planned messages: exactly, or in ball arithmetic where exact numbers would be huge."""

from collections.abc import Sequence
from functools import partial, reduce
from math import prod

from flint import ctx

from symbayes.algebra.integrals import ACCUMULATIONS
from symbayes.algebra.kernel_sums import Enclose, KernelSum
from symbayes.algebra.pointwise import over_range, plain
from symbayes.algebra.signs import direction
from symbayes.balls.enclose import ball
from symbayes.budget import check_time
from symbayes.errors import Unsupported
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.network import Network
from symbayes.solver.elimination.tables import (
    Axes,
    CellKind,
    CellTable,
    as_kernel_sums,
    contract,
    dense,
    enclosed,
    objects,
    table_of,
)
from symbayes.steps.nodes import Listing, node
from symbayes.steps.step import Relation, Role, Rule, Step
from symbayes.steps.tables import IntegerTable
from symbayes.values.binding import contains
from symbayes.values.region import Region
from symbayes.values.value import UNIT, Base, Value, atom
from symbayes.writing.lines import Workspace

_STATED_BITS, _STATED_CELL_BITS = 200_000, 1_000
_LONG_BITS, _MOST_TRAFFIC_BITS = 1_000, 10**9
_MOST_TERMS, _MOST_MIXED_TERMS = 64, 8


class MessageTables:
    """The tables of one network's messages. Each that is worked out exactly, and is not huge, is stated in a step."""

    def __init__(self, network: Network) -> None:
        self.network, declarations = network, network.declarations
        self._sheet = Workspace(everywhere=declarations.everywhere, variables=frozenset(declarations.symbols))
        self._integrals: dict[Base, Value] = {}
        self._balls: dict[tuple[Factor, int], CellTable] = {}

    def exactly(self, factor: Factor) -> CellTable:
        self.network.state_factors()
        for message in with_inputs([factor], only_unknown=True):
            inputs = [(each.axes, each.table) for each in message.inputs if each.table is not None]
            if message.is_mixture:
                message.table = self._mixed(message, inputs)
                continue
            table = contract(inputs, message.axes, self.network.sizes, self._greatest if message.is_maximum else None)
            for x in message.removed:
                table = self._integrated(table, x, message) if x in self.network.ranges else table
            message.table, bits = table, table.denominator.bit_length()
            is_short = bits <= _STATED_CELL_BITS and bits * len(table.cells) <= _STATED_BITS
            if is_short and table.kind is CellKind.WHOLES and not self.network.declarations.is_terse:
                self.network.declarations.steps.append(self.table_step(message))
        assert factor.table is not None
        return dense(factor.table, [self.network.sizes[x] for x in factor.axes])

    def table_step(self, factor: Factor) -> Step:
        """The step that states a factor's cells, over the axes in `using`. It may be one of the model's own."""
        table = factor.table if factor.table and not factor.table.ones else self.exactly(factor)
        if table.kind is CellKind.WHOLES:
            cells = IntegerTable(table.cells.tolist(), table.denominator)
        else:
            cells = node(Listing, *map(self._sheet.writer(self._region(factor.scope)), table.values()))
        axes = tuple([self.network.declarations.symbols[x] for x in factor.axes])
        return Step(Rule.TABLE, factor.name, Relation.EQUAL, cells, using=axes, quantity=self.network.quantity)

    def in_balls(self, factor: Factor) -> CellTable:
        """A factor's table, enclosed at the ambient precision."""
        known, bits = self._balls, ctx.prec
        self._integrate_all(factor, but_mixtures=not self.network.declarations.everywhere.ranges)
        for each in () if (factor, bits) in known else (*with_inputs([factor], only_unknown=True), factor):
            if (each, bits) in known:
                continue
            for part in each.inputs if each.table is None else (each,):
                if part.table is not None and (part, bits) not in known:
                    is_a_formula = part.scope != part.axes
                    known[part, bits] = as_kernel_sums(part.table, ball) if is_a_formula else enclosed(part.table)
            if each.table is None:
                inputs = [(part.axes, known[part, bits]) for part in each.inputs]
                if each.is_mixture or each.scope != each.axes:
                    known[each, bits] = self._mixed(each, inputs, ball)
                else:
                    table, has_wholes = contract(inputs, each.axes, self.network.sizes), any(t.ones for _, t in inputs)
                    known[each, bits] = enclosed(table) if has_wholes or not inputs else table
        return known[factor, bits]

    def _integrate_all(self, factor: Factor, but_mixtures: bool = False) -> None:
        """Works out exactly each message that has an integral. Only a mixture's weights could be balls instead."""
        self.network.state_factors()
        ranges = self.network.ranges
        for message in with_inputs([factor], only_unknown=True) if ranges else ():
            if not ranges.keys().isdisjoint(message.removed) and not (but_mixtures and message.is_mixture):
                self.exactly(message)

    def has_symbols(self, factor: Factor) -> bool:
        """Whether a factor may depend on an assumed symbol."""
        assumed = self.network.declarations.everywhere.ranges.keys()
        tables = (each.table for each in with_inputs([factor]) if each.table) if assumed else ()
        return any(assumed & cell.free for table in tables if table.kind is CellKind.VALUES for cell in table.cells)

    def is_huge(self, factor: Factor) -> bool:
        """Whether a factor's exact cells would be too long to be worth their time. It may do the integrals."""
        if self.network.ranges and self._is_a_long_irrational_mixture(factor):
            return not self.network.declarations.everywhere.ranges
        self._integrate_all(factor)
        sizes = self.network.sizes
        messages = with_inputs([factor], only_unknown=True)
        known = {each for message in messages for each in message.inputs} | {factor}
        tables = {each: each.table for each in known if each.table is not None}
        formulas = [table for table in tables.values() if table.kind is CellKind.VALUES]
        if formulas:
            return prod(sizes[x] for x in {x for each in tables for x in each.axes}) > _MOST_TERMS
        bits, traffic = {each: table.denominator.bit_length() for each, table in tables.items()}, 0
        for message in messages:
            bits[message] = sum([bits[each] for each in message.inputs])
            traffic += message.work * bits[message]
        return bits[factor] > _LONG_BITS and traffic > _MOST_TRAFFIC_BITS

    def _is_a_long_irrational_mixture(self, factor: Factor) -> bool:
        mixtures = with_inputs(each for each in with_inputs([factor], only_unknown=True) if each.is_mixture)
        if prod(self.network.sizes.get(x, 1) for each in mixtures for x in each.removed) <= _MOST_MIXED_TERMS:
            return False
        tables = (each.table for each in mixtures if each.table and each.table.kind is CellKind.VALUES)
        kernels = (kernel for table in tables for cell in table.cells for kernel in KernelSum.of(cell).weights)
        return any(not Value(UNIT, {base: e}).free for kernel in kernels for base, e in kernel.powers.items())

    def _mixed(self, message: Factor, inputs: Sequence[tuple[Axes, CellTable]], enclose: Enclose = None) -> CellTable:
        """The table of a mixture. Its cells stay multiplied out for as long as a continuous variable is in them."""
        tables = [(axes, as_kernel_sums(table, enclose)) for axes, table in inputs]
        cells = [KernelSum.of(cell, enclose) for cell in contract(tables, message.axes, self.network.sizes).cells]
        for x in (x for x in message.removed if x in self.network.ranges):
            symbol, area_of = self.network.declarations.symbols[x], partial(self._area, x, message)
            limits = None if self.network.ranges[x].integer else message.limits[x]
            cells = [cell.integrated(symbol, limits, area_of, enclose) for cell in cells]
        if message.scope != message.axes:
            return CellTable(objects(cells), kind=CellKind.KERNEL_SUMS)
        if enclose:
            return CellTable(objects([cell.ball(enclose) for cell in cells]), kind=CellKind.BALLS)
        return table_of([plain(cell.value()) for cell in cells])

    def _greatest(self, cells: Sequence[Value]) -> Value:
        everywhere = self.network.declarations.everywhere
        return reduce(lambda a, b: a if a == b or direction(a - b, everywhere) >= 0 else b, cells)

    def _region(self, variables: Sequence[int]) -> Region:
        return self.network.reader(variables).read.region

    def _integrated(self, table: CellTable, x: int, message: Factor) -> CellTable:
        """Each cell is a constant times the integral of a kernel, and each kernel has one line of working."""
        return table_of([plain(self._area(x, message, cell)) for cell in table.values()])

    def _area(self, x: int, message: Factor, cell: Value) -> Value:
        check_time()
        area = over_range(
            cell, self.network.declarations.symbols[x], *message.limits[x], self.network.ranges[x].integer
        )
        for base in [base for base in area.powers if base.kind in ACCUMULATIONS]:
            area = area / atom(base) * self._integral(base)
        return area

    def _integral(self, base: Base) -> Value:
        from symbayes.solver.calculus.integrator import work_out

        if base not in self._integrals:
            declarations = self.network.declarations
            free = sorted(declarations.number[y] for y in base.free if y in declarations.number)
            name = declarations.new_name("J", *(declarations.symbols[y] for y in free))
            line = self._sheet.line(name, self._region(free))
            line.define(self.network.quantity._replace(role=Role.CONSTANT), line.write(atom(base)))
            work_out(line, [atom(base)])
            if line.value.is_infinite or contains(line.value, *ACCUMULATIONS):
                raise Unsupported(
                    f"{base.args[1].name} cannot be removed in closed form, given the other variables. "
                    "Give it a conjugate prior, or a prior on a few values."
                )
            declarations.steps += line.steps
            self._integrals[base] = line.value
        return self._integrals[base]
