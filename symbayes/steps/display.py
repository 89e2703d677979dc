"""A book's notation, for pages only. No step that is checked or saved holds any of these."""

from sympy import Expr, Max, Min, S, Symbol

from symbayes.steps.nodes import Node, Word, node


class Infix(Node):
    """`Infix(sign, left, right)`, where the sign is a `Word`: ~, |, ±, ∝ or ≈."""


class Worded(Node):
    """Words and formulas side by side, such as "95% interval for θ"."""


class Over(Node):
    """`Over(sign, body, index…)`: ∑, ∏ or max with no limits, over every value of the indices."""


class Indexed(Node):
    """`Indexed(base, index…)`: a subscript on anything."""


class Bar(Node):
    """`Bar(y)`: the mean of a sample, for a symbol of one letter."""


class BinaryLog(Node):
    """`BinaryLog(x)`: the logarithm of x to base 2."""


class Matrix(Node):
    """`Matrix(row…)`, where each row is a `Tuple` of entries."""


class Dots(Node):
    """The terms of a sum that are left out."""


def infix(left: Expr, sign: str, right: Expr) -> Expr:
    return node(Infix, Word(sign), left, right)


def phrase(*parts: str | Expr) -> Expr:
    return node(Worded, *(Word(part) if isinstance(part, str) else part for part in parts))


def over(sign: str, body: Expr, *indices: Expr) -> Expr:
    return node(Over, Word(sign), body, *indices)


def indexed(base: Expr, *indices: Expr) -> Expr:
    return node(Indexed, base, *indices)


def extreme_of(kind: str, name: str, size: Expr, *others: Expr) -> Expr:
    """max(y₁, …, yₙ) or the like, with any `others` first."""
    first, last = (indexed(Symbol(name), end) for end in (S.One, size))
    return node(Max if kind == "max" else Min, *others, first, Word("…"), last)
