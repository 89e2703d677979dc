"""Says what a family is, once, where books differ about it or a reader may not have met it."""

from collections.abc import Iterable, Iterator

from sympy import Basic, Symbol

from symbayes.model.families import FAMILIES, Family, X, family_arguments
from symbayes.solver.short.board import Board
from symbayes.solver.short.statement import book_law
from symbayes.steps.nodes import Law, all_of, compare, law, named, substitute, walk
from symbayes.steps.outline import Block, Paragraph, Statement, Statements, Working

_KNOWN = ("Uniform", "Normal", "Exponential", "Bernoulli", "Binomial", "Poisson", "DiscreteUniform")
_LETTERS = {
    "shape": ("alpha", "a", "k"),
    "rate": ("beta", "lambda", "b"),
    "scale": ("s", "c", "tau"),
    "minimum": ("m", "l"),
    "df": ("nu", "d"),
    "location": ("mu", "m"),
    "mean": ("mu", "m"),
    "sd": ("sigma", "s"),
    "variance": ("v", "w"),
    "precision": ("tau", "w"),
    "successes": ("r", "k"),
    "start": ("j", "k"),
    "n": ("n", "m"),
    "p": ("p", "q"),
    "a": ("a", "alpha"),
    "b": ("b", "beta"),
}
_IN_WORDS = {
    "Dirichlet": "A Dirichlet distribution is over shares that add up to 1. Its density is proportional to the product "
    "of the shares, each to the power of its count less 1.",
    "Histogram": "Each of a histogram's weights is the mass of one bin, spread evenly over it.",
    "Triangular": "A triangular density rises linearly from its first number to its second, and falls to its third.",
}


class FamilyNotes:
    """A family that the working names is explained after the next display. Only the coin's page explains the Beta."""

    def __init__(self, board: Board, is_coin: bool) -> None:
        self._board, self._explained, self._named = board, {*_KNOWN, *([] if is_coin else ["Beta"])}, list[Basic]()

    def of_the_model(self) -> list[Block]:
        return list(self._notes(part for owner in self._board.graph.model.variables for part in walk(owner.law)))

    def after(self, block: Block) -> list[Block]:
        if isinstance(block, Paragraph):
            self._named += (part for part in block.text if type(part) is Law)
        if type(block) is not Working or block.instance is not None:
            return []
        laws = [part for step in block.steps if type(step.after) is Law for part in walk(step.after)]
        waiting, self._named = self._named, []
        return list(self._notes([*waiting, *laws]))

    def _notes(self, parts: Iterable[Basic]) -> Iterator[Block]:
        for used in parts:
            if type(used) is Law and used.family not in self._explained:
                self._explained.add(used.family)
                if used.family in FAMILIES:
                    yield from self._density(FAMILIES[used.family], used)
                elif used.family in _IN_WORDS:
                    yield Paragraph((_IN_WORDS[used.family],))

    def _density(self, family: Family, used: Law) -> Iterator[Block]:
        """The family's formula, in letters that the model does not use."""
        board = self._board
        words = [word or parameter.name for word, parameter in zip(used.keywords, family.parameters, strict=True)]
        letters: list[Symbol] = [board.free_symbol(*_LETTERS.get(word, (word,))) for word in words]
        general, x = law(family.name, letters, used.keywords), board.free_symbol("x", "z", "u")
        values = family_arguments(family, general) | {X: x}
        lo, hi = (substitute(end, values) for end in (family.lo, family.hi))
        bounds = [] if lo.is_infinite else [compare(x, ">=", lo)]
        bounds = bounds if hi.is_infinite else [compare(lo, "<=", x), compare(x, "<=", hi)]
        where = (", for whole numbers " if family.discrete else ", for ", all_of(*bounds)) if bounds else ()
        kind, head = ("mass function", "p") if family.discrete else ("density", "f")
        yield Paragraph((book_law(general), f" has this {kind}", *where, ":"))
        yield Statements((Statement(board.printed(named(head, x)), "=", substitute(family.density, values)),))
