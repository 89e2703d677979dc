"""A board that also has matrices, and letters for them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log10

from flint import fmpq
from sympy import Expr, S, Symbol, Tuple

from symbayes.model.linear import CONSTANT, Form
from symbayes.model.linear_questions import written
from symbayes.model.model import Model
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.elimination.pages.statement import StatedGraph, WideBoard
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps.display import Matrix
from symbayes.steps.nodes import Law, Named, Rounded, Word, add, law, mul, named, negative, node, power, vector, walk
from symbayes.steps.outline import Working
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step
from symbayes.values.value import lift

SPARE_DIGITS = 2
"""For the numbers of a sum in which much cancels."""
_MOST_EXTRA = 8
_SHORT_NAMES = {"covariance": "Cov", "correlation": "Corr", "posterior": "f"}


def transposed(matrix: Expr) -> Expr:
    return power(matrix, Word("T"))


def inverse(matrix: Expr) -> Expr:
    return power(matrix, S.NegativeOne)


def product(first: Expr, rest: Expr) -> Expr:
    return mul(first, *(rest.args if rest.is_Mul else (rest,)))


def as_a_matrix(rows: Expr) -> Expr:
    return node(Matrix, *(vector(row.args) for row in rows.args))


def extra_digits(large: fmpq, small: fmpq) -> int:
    """How many more digits a number needs, if what matters is of the size of a smaller one."""
    return int(log10(max(1.0, float(min(abs(large / small), fmpq(10**_MOST_EXTRA)))))) if small else 0


def times(multiple: fmpq, *factors: Expr) -> Expr:
    product = mul(*[written(abs(multiple))] * (abs(multiple) != 1 or not factors), *factors)
    return negative(product) if multiple < 0 else product


def formula_of(form: Form, *more: Expr) -> Expr:
    terms = [times(multiple, x) for x, multiple in form.items() if multiple and x is not CONSTANT]
    return add(*terms, *[written(form[CONSTANT])] * bool(form.get(CONSTANT)) if CONSTANT in form else (), *more)


class MatrixBoard(WideBoard):
    """A page that `is_whole` cuts no table short."""

    is_whole = False

    @classmethod
    def of(cls, model: Model, digits: int, numerals: NumberStyle, is_whole: bool) -> "MatrixBoard":
        board = cls(Worksheet(StatedGraph(model), digits), numerals, lambda *_: None, lambda *_: iter(()))
        board.is_whole = is_whole
        return board

    def symbol(self, *names: str) -> Symbol:
        """A letter for the page's own use, such that the model has neither it nor it with a subscript."""
        taken = {v.symbol.name.rstrip("_0123456789") for v in self.graph.model.variables}
        taken |= {name for name, _ in self.graph.model.lists}
        return self.free_symbol(*(name for name in names if name not in taken), f"{names[0]}_2")

    def printed(self, expr: Expr) -> Expr:
        if type(expr) is Law and expr.family == VECTOR_NORMAL and type(expr.arguments[1]) is Tuple:
            mean, spread = expr.arguments
            whole = next((v.symbol for v in self.graph.model.variables if v.components == mean.args), None)
            mean = whole or node(Matrix, *(vector([entry]) for entry in mean))
            expr = law("N", [mean, as_a_matrix(spread)], ["", "precision" * (expr.keywords[1] == "precision")])
        if type(expr) is Named and expr.head in _SHORT_NAMES:
            expr = named(_SHORT_NAMES[expr.head], *expr.arguments, given=expr.given)
        return super().printed(expr)

    def digits_for(self, exact: Expr, extra: int = SPARE_DIGITS) -> int:
        """How many digits a matrix is rounded to; 0 if its fractions are short enough to stay."""
        entries = [entry for row in exact.args for entry in row.args]
        return 0 if all(map(self.numerals.is_short, entries)) else self.sheet.digits + extra

    def figure(self, value: fmpq, extra: int = 0) -> Expr:
        """A fraction if it is short, and otherwise its decimal."""
        return self.number(lift(value), extra_digits=extra)

    def tell(self, words: str, *formulas: Expr, joins: bool = True) -> None:
        """A sentence with a formula for each {} in it."""
        first, *rest = words.split("{}")
        self.say(first, *(part for pair in zip(formulas, rest, strict=True) for part in pair), joins=joins)

    def by_rule(self, name: Expr, rule: Expr, numbers: Expr) -> None:
        """Checks and shows `name = numbers = value`, after its rule in the letters of matrices."""
        first, *rest = self.line(name, numbers).steps
        self.show([first._replace(after=rule), first, *rest])

    def display(self, left: Expr, *sides: Expr, reason: str = "", relation: Relation = Relation.EQUAL) -> None:
        """Shows what a checked line has found, after the rule for it in letters."""
        steps = []
        for before, after in pairwise(map(self.printed, (left, *sides))):
            steps.append(Step(Rule.ALGEBRA, before, relation, after))
        if self._is_about(sides[-1]):
            steps[-1] = steps[-1]._replace(relation=Relation.APPROXIMATE if relation is Relation.EQUAL else relation)
            reason = reason if relation is Relation.EQUAL else "rounded"
        self.known[left] = len(self.blocks)
        self.blocks.append(Working((steps[0]._replace(reason=reason), *steps[1:]), is_recap=True))

    def _is_about(self, side: Expr) -> bool:
        return self.is_rounded(side) or any(type(part) is Rounded for part in walk(side))

    def listed(self, answer: StatedAnswer) -> tuple[Expr, bool]:
        """An answer that is several fractions, as a vector; and whether they are rounded."""
        assert answer.exact is not None and answer.decimal is not None
        is_rounded = not all(map(self.numerals.is_short, answer.exact.args))
        return vector((answer.decimal if is_rounded else answer.exact).args), is_rounded

    def abridged(self, items: Sequence[Expr], most: int, kept: Iterable[Expr] = ()) -> list[Expr | None]:
        """The items; or of many, the first, the last and those `kept`, with None for each gap."""
        if self.is_whole or len(items) <= most:
            return list(items)
        shown = {*items[: most // 5], *items[-(most // 5) :], *list(kept)[: most // 2]}
        marked = [x if x in shown else None for x in items]
        return [x for x, last in zip(marked, [S.Zero, *marked], strict=False) if x is not None or last is not None]
