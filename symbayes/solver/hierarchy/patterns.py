"""Finds one formula in letters for many that differ only in their numbers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.reading import read
from symbayes.steps.nodes import Law, Word, node, symbols_in
from symbayes.writing.writer import write

Namer = Callable[[Sequence[Expr]], Symbol]
"""Gives a letter for a column of numbers."""


class LetteredTree(NamedTuple):
    """`tree` is each of the formulas once its `letters` have the numbers in one of the `rows`."""

    tree: Expr
    letters: tuple[Symbol, ...]
    rows: tuple[tuple[Expr, ...], ...]


def _is_number(tree: Basic) -> bool:
    return type(tree) not in (Word, Tuple, Law) and not symbols_in(tree)


def skeleton(tree: Basic) -> object:
    """What is left of a formula without its numbers."""
    return None if _is_number(tree) else (type(tree), *map(skeleton, tree.args)) if tree.args else tree


def pattern_of(trees: Sequence[Expr], name: Namer) -> LetteredTree:
    """The trees must have one skeleton. A number that they all share stays."""
    columns = dict[tuple[Expr, ...], Symbol]()

    def merged(parts: Sequence[Expr]) -> Expr:
        if all(part == parts[0] for part in parts):
            return parts[0]
        if not _is_number(parts[0]):
            return node(type(parts[0]), *map(merged, zip(*(part.args for part in parts), strict=True)))
        if (column := tuple(map(evaluated, parts))) not in columns:
            columns[column] = name(column)
        return columns[column]

    tree = merged(trees)
    return LetteredTree(tree, tuple(columns.values()), tuple(zip(*columns, strict=True)) or ((),) * len(trees))


def evaluated(number: Expr) -> Expr:
    value = read(number)
    return write(value) if value.powers else S(int(value.coefficient.p)) / int(value.coefficient.q)
