"""The joint mode: the values that attain a maximum, found by going back through its messages."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from symbayes import limits
from symbayes.algebra.equality import equal
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.tables import CellTable
from symbayes.values.value import Value, lift, product


def best_paths(maximum: Factor, evaluation: MessageTables) -> list[dict[int, int]]:
    """The position of each variable's value on each likeliest path, up to the limit on ties."""
    sizes, tables = evaluation.network.sizes, dict[Factor, CellTable]()
    messages = [message for message in with_inputs([maximum]) if message.is_maximum][::-1]

    def cell(factor: Factor, path: Mapping[int, int]) -> Value:
        table = tables.get(factor) or tables.setdefault(factor, evaluation.exactly(factor))
        place = (
            np.ravel_multi_index([path[x] for x in factor.axes], [sizes[x] for x in factor.axes]) if factor.axes else 0
        )
        return lift(table.cells[place]) / table.denominator

    def paths() -> Iterator[dict[int, int]]:
        path, pending = dict[int, int](), list[tuple[int, int]]()
        depth = 0
        while True:
            if depth == len(messages):
                yield dict(path)
            else:
                message = messages[depth]
                (x,), best = message.removed, cell(message, path)
                for place in reversed(range(sizes[x])):
                    path[x] = place
                    if equal(product(cell(each, path) for each in message.inputs), best):
                        pending.append((depth, place))
            if not pending:
                return
            depth, place = pending.pop()
            path[messages[depth].removed[0]] = place
            depth += 1

    return list(islice(paths(), limits.TIED_PATHS))
