"""Checks the numbers that a page quotes from a factor's table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq
from sympy import Expr, S

from symbayes.balls.enclose import ball as enclose
from symbayes.balls.rounding import agrees, figures_of
from symbayes.checker.claims import Obligation, require, require_equal
from symbayes.checker.elimination.arithmetic import Array
from symbayes.checker.elimination.factors import GivenModel, Product
from symbayes.checker.elimination.messages import Cellwork, cited
from symbayes.checker.elimination.summaries import sum_of
from symbayes.checker.rules.enclosure import check_digits
from symbayes.steps.nodes import Listing, Named, Rounded
from symbayes.steps.step import Verdict
from symbayes.values.value import lift
from symbayes.values.value import product as product_of

_FAULT = "a number that it quotes from a table is wrong"


def check_entries(claim: Obligation, network: GivenModel, cells: Cellwork) -> Verdict:
    """The name has a factor, its axes, and some positions in its table. The step lists, by the name's head:

    - `entries`: the cell at each position;
    - `shares`: each of those cells over the total of the table;
    - `total`: the sum of those cells, or of all if there are no positions;
    - `terms`: for each value of what a message removes, the cell of each input that goes to make up one position;
    - `kernel`: a constant and a formula, whose product is one cell of a message that removes nothing.


    The witness says whether to work exactly, or with balls.
    """
    name, stated = claim.step.before, claim.step.after
    require(type(stated) is Listing and len(name.arguments) == 1, "it does not list entries of one table")
    factor, read = cited(name.arguments[0], network), claim.read
    if name.head == "kernel":
        return _check_kernel(name, stated.args, factor, cells)
    require(factor.scope.bit_count() == len(factor.axes), "a continuous variable is left in it")
    if claim.step.using == (S.true,):
        own = list(_quoted(name, factor, cells.exactly))
        require(len(own) == len(stated.args), _FAULT)
        for number, (top, bottom) in zip(stated.args, own, strict=True):
            if type(number) is Rounded:
                is_digits = type(top) is int and bottom and figures_of(number.name)[0]
                require(is_digits and agrees(number.name, fmpq(top, bottom)), _FAULT)
            else:
                require_equal(lift(top) / bottom, read(number), read.region, _FAULT)
        return Verdict.PROVED
    if factor.maximised:  # which balls cannot decide
        cells.exactly(factor)
    balls = cache(lambda _: [arb(top) / bottom for top, bottom in _quoted(name, factor, cells.enclosed)])

    def ball(place: int) -> arb:
        require(len(balls(ctx.prec)) == len(stated.args), _FAULT)
        return balls(ctx.prec)[place]

    for place, number in enumerate(stated.args):
        if type(number) is Rounded and figures_of(number.name)[0]:
            check_digits(number, partial(ball, place))
        else:
            require(number is S.Zero and ball(place).is_zero(), _FAULT)
    return Verdict.ENCLOSED


def _check_kernel(name: Named, stated: Sequence[Expr], factor: Product, cells: Cellwork) -> Verdict:
    network = factor.network
    keys = list(_keys(name.subscripts, network.variables_in(name.given), factor))
    require(len(keys) == 1 and len(stated) == 2 and factor.inputs and not factor.removed, "it is not one product")
    require(not factor.is_mixture, "it is not one product")
    read, (number, kernel) = network.reader([x for x in network.ranges if factor.scope >> x & 1]).read, stated
    tables = map(cells.exactly, factor.inputs)
    constant = product_of(lift(_at(table, keys[0])) / table.denominator for table in tables) / read(kernel)
    if type(number) is not Rounded:
        require_equal(constant, read(number), read.region, _FAULT)
        return Verdict.PROVED
    require(not constant.free and figures_of(number.name)[0], _FAULT)
    if not constant.powers:
        require(agrees(number.name, constant.coefficient), _FAULT)
        return Verdict.PROVED
    return check_digits(number, lambda: enclose(constant), constant)


def _quoted(name: Named, factor: Product, source: Callable[[Product], Array]) -> Iterator[tuple[Any, Any]]:
    """Each number that the name stands for, as a numerator and a denominator."""
    sizes, array = factor.network.sizes, source(factor)
    keys = list(_keys(name.subscripts, factor.network.variables_in(name.given), factor))
    if name.head == "terms":
        require(len(keys) == 1 and sizes.keys() >= set(factor.removed), "it is not a finite sum for one entry")
        inputs = [source(each) for each in factor.inputs]
        for places in product(*(range(sizes[x]) for x in factor.removed)):
            key = keys[0] | dict(zip(factor.removed, places, strict=True))
            yield from ((_at(each, key), each.denominator) for each in inputs)
    elif name.head == "total":
        require(len(set(name.subscripts)) == len(keys), "it counts an entry twice")
        yield sum_of([_at(array, key) for key in keys] or [*array.cells.flat]), array.denominator
    else:
        require(name.head in ("entries", "shares"), "the model has no such quantity")
        bottom = sum_of([*array.cells.flat]) if name.head == "shares" else array.denominator
        yield from ((_at(array, key), bottom) for key in keys)


def _keys(positions: Sequence[Expr], axes: Sequence[int], factor: Product) -> Iterator[dict[int, int]]:
    require(sorted(axes) == sorted(factor.axes), "its table has other axes")
    shape = [factor.network.sizes[x] for x in axes]
    count = int(np.prod(shape))
    for position in positions:
        require(position.is_Integer and 0 <= position.p < count, "its table has no such entry")
        yield dict(zip(axes, map(int, np.unravel_index(position.p, shape)), strict=True))


def _at(array: Array, key: Mapping[int, int]) -> Any:
    return array.cells[tuple([key[x] for x in array.axes])]
