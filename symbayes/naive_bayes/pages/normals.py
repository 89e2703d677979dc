"""A Gaussian column's means, variances and densities as steps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy
from sympy import Expr, Integer, S, Symbol

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.naive_bayes.pages.sheet import NumberSheet, is_short, listed
from symbayes.naive_bayes.smoothing import VARIANCE_FLOOR, Fitted, Normal, Normals, Spread
from symbayes.steps.nodes import mul, named, negative, node, number, power, ratio, subtract
from symbayes.steps.outline import Paragraph, Result, Statement, Statements

_TWO = Integer(2)


def density_formula(value: Expr, mean: Expr, variance: Expr) -> Expr:
    exponent = negative(ratio(power(subtract(value, mean), _TWO), mul(_TWO, variance)))
    return mul(ratio(S.One, power(mul(_TWO, S.Pi, variance), S.Half)), node(sympy.exp, exponent))


def density_premise() -> Statements:
    value, cls, mean, variance = Symbol("v"), Symbol("c"), Symbol("μ"), power(Symbol("σ"), _TWO)
    formula = density_formula(value, mean, variance)
    return Statements((Statement(named("f", value, given=[cls]), "=", formula, "the normal density"),))


def moments(
    sheet: NumberSheet, fitted: Fitted, table: Normals, position: int, label: int, longest: int = 20
) -> tuple[Result, Result]:
    """The cells of one class's mean and variance. A fraction of more than `longest` digits is not shown."""
    key, cls, normal = table.keys[position], fitted.counts.classes[label], table.by_class[label][position]
    weight, lost = normal.weight, Fraction(fitted.settings.variance == "sample")
    mean: list[Expr] = []
    variance: list[Expr] = []
    if normal.spread is not Spread.COLUMN and weight:
        mean = _division(normal.mean * weight, weight, number(weight))
    if normal.spread is Spread.OWN and not fitted.settings.added_variance:
        divisor = subtract(number(weight), S.One) if lost else number(weight)
        variance = _division(normal.variance * (weight - lost), weight, divisor)
    elif normal.spread is Spread.POOLED:
        scatter, freedom = table.within(position)
        variance = _division(scatter, freedom, number(freedom))
    elif normal.spread is Spread.FLOOR:
        variance = [mul(power(Integer(10), Integer(-9)), number(normal.variance / VARIANCE_FLOOR))]
    return (
        _cell(sheet, names.mean(key, cls), mean, normal.mean, longest),
        _cell(sheet, names.variance(key, cls), variance, normal.variance, longest),
    )


def _division(total: Fraction, weight: Fraction, divisor: Expr) -> list[Expr]:
    return [ratio(number(total), divisor)] if total.denominator == weight.denominator == 1 else []


def _cell(sheet: NumberSheet, name: Expr, arithmetic: list[Expr], value: Fraction, longest: int) -> Result:
    forms = arithmetic if arithmetic and value.denominator > 1 else [*arithmetic, number(value)]
    line = sheet.with_decimal(name, *forms)
    return Result(line, len(line) if is_short(value, longest) else 1)


def spread_notes(key: Key, classes: Sequence[Key], normals: Sequence[Normal]) -> Iterator[Paragraph]:
    """Says where a class's variance is not its own."""
    column = names.column_text(key)
    sentences = {
        Spread.POOLED: "has one value or no spread in {}, so the pooled within-class variance stands in there: the "
        "mean of all the classes' variances, each weighted by its divisor.",
        Spread.FLOOR: "has one value or no spread in {}, so the variance there is taken as 10⁻⁹ of the whole column's.",
        Spread.COLUMN: "has no values in {}, so the whole column's mean and variance stand in there.",
    }
    if len(normals) > 1 and all(normal.spread is Spread.FLOOR for normal in normals):
        sentences[Spread.FLOOR] = "has no spread within any class, so each variance is taken as 10⁻⁹ of the column's."
    for spread, sentence in sentences.items():
        if odd := [str(cls) for cls, normal in zip(classes, normals, strict=True) if normal.spread is spread]:
            yield Paragraph((f"{column} {sentence.format(listed(odd))}",))
    if normals[0].spread is Spread.CONSTANT:
        yield Paragraph((f"{column} is constant in training, so it cancels and is left out of every score.",))
