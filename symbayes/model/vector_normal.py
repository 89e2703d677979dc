"""The density of a multivariate normal whose matrix may hold symbols, as one bell for each component."""

from collections.abc import Sequence

from sympy import Expr, Rational, S, exp, oo, pi

from symbayes.errors import Unsupported
from symbayes.steps.nodes import Law, add, compare, mul, negative, node, power, ratio, subtract

VECTOR_NORMAL = "MultivariateNormal"
_MOST_WITH_SYMBOLS = 5


def _less(first: Expr, times: Expr, second: Expr) -> Expr:
    if S.Zero in (times, second):
        return first
    if first.is_Rational and times.is_Rational and second.is_Rational:
        return first - times * second
    return subtract(first, second if times is S.One else mul(times, second))


def _over(top: Expr, bottom: Expr) -> Expr:
    if top is S.Zero or (top.is_Rational and bottom.is_Rational and bottom):
        return top if top is S.Zero else top / bottom
    return ratio(top, bottom)


def density_at(found: Law, outcome: Sequence[Expr]) -> tuple[Expr, list[Expr], list[Expr]]:
    """The density, its support, and the events that make a symmetric matrix positive definite.

    Eliminating in the matrix completes the squares, so that the exponent's sign can be seen.
    """
    (means, matrix), is_inverse = found.arguments, found.keywords[1] == "precision"
    rows = [list(row) for row in matrix]
    if rows[_MOST_WITH_SYMBOLS:] and not all(x.is_Rational for row in rows for x in row):
        raise Unsupported(f"A full conditional takes no matrix of formulas with over {_MOST_WITH_SYMBOLS} rows.")
    gaps = [_less(x, S.One, mean) for x, mean in zip(outcome, means, strict=True)]
    factors, pivots = list[Expr](), list[Expr]()
    for k, row in enumerate(rows):
        multiples = {j: _over(row[j], row[k]) for j in range(k + 1, len(rows))}
        for j, multiple in multiples.items():
            rows[j] = [_less(entry, multiple, above) for entry, above in zip(rows[j], row, strict=True)]
            gaps[j] = gaps[j] if is_inverse else _less(gaps[j], multiple, gaps[k])
        gap = add(gaps[k], *(mul(m, gaps[j]) for j, m in multiples.items() if is_inverse and m is not S.Zero))
        weight = row[k] if is_inverse else _over(S.One, row[k])
        factors += [power(weight, S.Half), node(exp, negative(mul(S.Half, weight, power(gap, S(2)))))]
        pivots.append(compare(row[k], ">", S.Zero))
    support = [event for x in outcome for event in (compare(-oo, "<=", x), compare(x, "<=", oo))]
    return mul(power(mul(S(2), pi), Rational(-len(rows), 2)), *factors), support, pivots
