"""Reads the mean and the matrix of a multivariate normal, which may be sums and products of lists."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

from sympy import Expr, S, Tuple

from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import LIST, NUMBER
from symbayes.language.tokens import Token
from symbayes.steps.nodes import add, mul, negative, ratio, vector


def read_mean(formulas: FormulaReader, phrase: Phrase) -> Expr:
    found = _array(formulas, phrase)
    if len(shape := _shape(found)) != 1 or shape[0] < 2:
        advice = "For one number, write Normal(mean, sd=...)."
        raise formulas.error(f"This mean is a list of two or more numbers, such as [0, 0]. {advice}", phrase)
    return found


def read_symmetric(formulas: FormulaReader, phrase: Phrase, size: int) -> Expr:
    found = _array(formulas, phrase)
    if _shape(found) != (size, size):
        message = f"The mean has {size} items, so this is a list of {size} rows, each of {size} numbers."
        raise formulas.error(message, phrase)
    for column, row in combinations(range(size), 2):
        pair = found[row][column], found[column][row]
        if pair[0] != pair[1] and (None in (values := [*map(formulas.exact, pair)]) or values[0] != values[1]):
            place = f"row {row + 1}, column {column + 1} differs from row {column + 1}, column {row + 1}"
            raise formulas.error(f"This matrix must be symmetric, but {place}. Write the two alike.", phrase)
    return found


def _array(formulas: FormulaReader, phrase: Phrase) -> Expr:
    """A number, a list or a list of rows."""
    phrase = phrase.ungrouped()
    if not _has_a_list(formulas, phrase):
        return formulas.read(phrase, NUMBER)
    if phrase.kind == "signed":
        found = _array(formulas, phrase.parts[1])
        return _scaled(found, S.NegativeOne) if phrase.parts[0].type == "-" else found
    if phrase.kind == "sum":
        first, *rest = (_array(formulas, term) for term in phrase.parts[::2])
        if any(_shape(term) != _shape(first) for term in rest):
            raise formulas.error("Only lists of one shape can be added.", phrase)
        signs = (sign.type == "-" for sign in phrase.parts[1::2])
        return _added([first, *(_scaled(t, S.NegativeOne) if less else t for less, t in zip(signs, rest, strict=True))])
    if phrase.kind == "product":
        return _product(formulas, phrase)
    found = formulas.read(phrase, LIST)
    rows = found.args if len(_shape(found)) > 1 else [found]
    if any(len(row) != len(rows[0]) for row in rows):
        raise formulas.error("The rows of a matrix are of one length.", phrase)
    if not rows[0].args or any(formulas.sort(x) != NUMBER or x.is_infinite for row in rows for x in row):
        raise formulas.error("A list of finite numbers is needed here, such as [1, 2, 3].", phrase)
    return found


def _has_a_list(formulas: FormulaReader, phrase: Phrase) -> bool:
    phrase = phrase.ungrouped()
    if phrase.kind in ("signed", "sum", "product"):
        return any(_has_a_list(formulas, part) for part in phrase.parts if isinstance(part, Phrase))
    return phrase.kind in ("list", "data") or formulas.sort(formulas.read(phrase, NUMBER, LIST)) == LIST


def _product(formulas: FormulaReader, phrase: Phrase) -> Expr:
    factors, sign = list[Expr](), ""
    for part in phrase.parts:
        if isinstance(part, Token):
            sign = part.type
            continue
        if sign == "divided":
            raise formulas.error(f"{formulas.typed(phrase)} is ambiguous. Put the fraction in brackets.", phrase)
        factor = _array(formulas, part)
        if sign == "/" and _shape(factor):
            raise formulas.error("Nothing can be divided by a list.", part)
        factors.append(ratio(S.One, factor) if sign == "/" else factor)
        sign = "divided" if sign == "/" else ""

    def times(left: Expr, right: Expr) -> Expr:
        if not _shape(left) or not _shape(right):
            return _scaled(left, right) if _shape(left) else _scaled(right, left)
        if len(_shape(left)) != 2 or _shape(left)[1] != len(right):
            raise formulas.error("A matrix multiplies a list that has one item for each of its columns.", phrase)
        return vector(_added([_scaled(item, x) for x, item in zip(row, right, strict=True)]) for row in left)

    found = reduce(times, factors)
    formulas.scope.count_parts(formulas.scope.size(found).parts)
    return found


def _shape(array: Expr) -> tuple[int, ...]:
    return (len(array), *(_shape(array[0]) if array.args else ())) if isinstance(array, Tuple) else ()


def _scaled(array: Expr, factor: Expr) -> Expr:
    if isinstance(array, Tuple):
        return vector(_scaled(item, factor) for item in array)
    if S.Zero in (array, factor) or (array.is_Rational and factor.is_Rational):
        return array * factor if array.is_Rational and factor.is_Rational else S.Zero
    if factor is S.NegativeOne:
        return negative(array)
    return mul(*(part for part in (factor, array) if part is not S.One))


def _added(terms: Sequence[Expr]) -> Expr:
    if isinstance(terms[0], Tuple):
        return vector(_added(items) for items in zip(*terms, strict=True))
    return add(*(term for term in terms if term is not S.Zero))
