"""Puts the numbers into a sum of probabilities that the page has only as decimals."""

from collections.abc import Mapping
from itertools import pairwise

from sympy import Basic, Expr

from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import Named, Rounded, substitute
from symbayes.steps.outline import Block, Result, Table, Unshown, Working
from symbayes.steps.step import Relation, Rule


def decimals_in(sheet: Worksheet, outline: tuple[Block, ...]) -> dict[Basic, Expr]:
    """The decimal of each cell of a table, and of each probability of one value."""
    cells = (cell for block in outline if type(block) is Table for row in block.rows for cell in row)
    found = {cell.steps[0].before: cell.steps[-1].after for cell in cells if isinstance(cell, Result)}
    found |= {name: line.decimal for name, line in sheet.results.items() if name.head == "P"}
    return {name: decimal for name, decimal in found.items() if type(decimal) is Rounded}


def with_numbers(block: Block, decimals: Mapping[Basic, Expr]) -> list[Block]:
    """A line that goes from a sum of names to its decimal, with the names' decimals in between."""
    if type(block) is not Working or block.is_recap or block.instance is not None or len(block.steps) < 2:
        return [block]
    first, *between, last = block.steps
    if not (first.after.is_Add and type(last.after) is Rounded and last.relation is Relation.APPROXIMATE):
        return [block]
    names = first.after.atoms(Named)
    is_one_line = all(one.after == other.before for one, other in pairwise(block.steps))
    if not (names and names <= decimals.keys() and is_one_line and all(s.rule is Rule.ALGEBRA for s in between)):
        return [block]
    numbers = substitute(first.after, {name: decimals[name] for name in names})
    shown = first, last._replace(before=first.after, after=numbers), last._replace(before=numbers)
    return [Working(shown, is_recap=True), Unshown(block.steps)]
