"""Questions on a linear-Gaussian model: their names, and the one quantity that a question may be about."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from flint import fmpq, fmpq_mat
from sympy import Expr, Integer, Mul, Rational, S, Symbol, oo, pi

from symbayes.model.events import conjuncts
from symbayes.model.facts import Fact, Facts
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.linear import CONSTANT, Form, LinearLaws, NotLinear, combined, is_constant
from symbayes.model.model import Model, Question, Variable
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.steps import nodes
from symbayes.steps.nodes import DATA, Law, Named, add, compare, mul, named, negative, node, power, ratio, subtract
from symbayes.steps.step import StatedAnswer
from symbayes.values.binding import unabbreviated
from symbayes.values.region import Region

_QUANTITY, _SCORE = Symbol("the quantity"), Symbol("the score")  # no name in a model has a space


def written(value: fmpq | int) -> Expr:
    value = fmpq(value)
    return Integer(int(value.p)) if value.q == 1 else Rational.from_coprime_ints(int(value.p), int(value.q))


def given_in(question: Question, model: Model) -> tuple[Expr, ...]:
    """What stands after the bar in the name of a question's answer."""
    count = len(model.observations[: question.observed])
    data = DATA if count == len(model.observations) else named(DATA.name, sub=[Integer(count)])
    return (*[question.condition] * (question.condition is not None), *[data] * bool(count))


def name_of(question: Question, model: Model) -> Named:
    given = given_in(question, model)
    if question.kind == "evidence" and question.condition is None:
        return named("P", *given or [DATA if not model.observations else named(DATA.name, sub=[S.Zero])])
    if question.kind == "density":
        return named("f", compare(question.arguments[0], "=", question.arguments[1]), given=given)
    return named(question.kind, *question.arguments, given=given)


def subjects_of(question: Question, model: Model) -> tuple[Expr, ...]:
    """The quantities that a mean, a mode or a posterior is of: several for a vector, or for a joint mode."""
    vectors = {v.symbol: v.components for v in model.variables if v.components[1:]}
    return tuple(x for subject in question.arguments for x in vectors.get(subject, (subject,)))


def two_factors(laws: LinearLaws, expr: Expr) -> tuple[Form, Form] | None:
    """The two linear functions that a formula is the product of, if it is one."""
    factors = expr.args if type(expr) is Mul else (expr.args[0],) * 2 if expr.is_Pow and expr.args[1] == 2 else ()
    for cut in range(1, len(factors)):
        with suppress(NotLinear):
            return laws.form(mul(*factors[:cut])), laws.form(mul(*factors[cut:]))
    return None


def standard_quantile(level: Expr, df: fmpq | None) -> Expr:
    """That of Student's t, or with no `df` that of the standard normal."""
    if level is S.Half:
        return S.Zero
    if df is None:
        return node(nodes.PhiInverse, level)
    return node(nodes.Root, subtract(node(nodes.StudentCDF, written(df), _SCORE), level), _SCORE, -oo, oo)


def standard_area(lo: Expr | None, hi: Expr | None, df: fmpq | None) -> Expr:
    """The probability that such a variable lies between two ends, where None is no end."""
    below, above = (
        z if z is None else node(nodes.StudentCDF, written(df), z) if df else node(nodes.Phi, z) for z in (lo, hi)
    )
    return above if below is None else subtract(S.One if above is None else above, below)


def density_of(found: Law, symbols: Sequence[Symbol]) -> Expr:
    if found.family != VECTOR_NORMAL:
        family = FAMILIES[found.family]
        return nodes.substitute(family.density, {**family_arguments(family, found), X: symbols[0]})
    means, rows = found.arguments
    precision = fmpq_mat([[fmpq(entry.p, entry.q) for entry in row] for row in rows]).inv()
    gaps = [subtract(x, mean) for x, mean in zip(symbols, means, strict=True)]
    terms = [mul(written(precision[i, j] / 2), f, g) for i, f in enumerate(gaps) for j, g in enumerate(gaps)]
    height = ratio(power(written(precision.det()), S.Half), power(mul(S(2), pi), Rational(len(gaps), 2)))
    return mul(height, node(sympy.exp, negative(add(*terms))))


def fact_from(facts: Facts, answer: StatedAnswer, region: Region) -> Fact:
    """The answer on a model of one quantity, as a fact that needs none of that model's names."""
    is_number = answer.name.head != "posterior" and facts.all(answer.name) and facts.find(answer.name).value is not None
    return Fact(region, answer.name, unabbreviated(facts.value(answer.name)) if is_number else None)


class OneQuantity:
    """A question as one about a single linear function, `form`, which goes by `symbol`.

    `shown` is a formula for that function. Raises `NotLinear` if there is none.
    """

    def __init__(self, question: Question, model: Model, laws: LinearLaws) -> None:
        self._laws, self._definitions = laws, dict(model.definitions)
        self.form: Form = {}
        self.symbol, self.shown, self._kept = _QUANTITY, S.Zero, tuple[tuple[Symbol, Expr], ...]()
        first, *rest = question.arguments
        subject = self._rewritten(first)
        if type(self.shown) is Symbol:
            self.symbol, subject = self.shown, nodes.substitute(subject, {_QUANTITY: self.shown})
        if type(first) is Symbol and first != subject:
            self._kept, subject = ((first, subject),), first
        if not self.form:
            raise NotLinear("it is about nothing that is unknown")
        levels = map(model.unfold, rest)
        self._question = replace(question, arguments=(subject, *levels), condition=None, observed=None)
        if any(map(nodes.symbols_in, self._question.arguments[1:])):
            raise NotLinear("it is about several quantities")

    def ends(self) -> tuple[Expr | None, Expr | None] | None:
        """The lower and the upper bound that its event puts on the function; None if it says anything else."""
        found = dict[bool, Expr]()
        for part in conjuncts(self._question.arguments[0]):
            sign = nodes.OPERATORS.get(type(part), "=")[0]
            if sign not in "<>" or self.symbol not in part.args or part.args[0] == part.args[1]:
                return None
            is_first = part.args[0] == self.symbol
            if not (end := part.args[is_first]).is_Rational or found.setdefault((sign == "<") == is_first, end) != end:
                return None
        return None if len(found) == 2 and found[False] >= found[True] else (found.get(False), found.get(True))

    def model(self, found: Law) -> Model:
        """The model of just that function, with this distribution."""
        return Model((Variable(self.symbol, (self.symbol,), found),), (), (self._question,), (), self._kept)

    def standardised(self, found: Law) -> Model:
        """The same, with the function as a centre plus a multiple of a standard variable.

        Its only root is that of one integer, which the algebra can compare however long it is.
        """
        *df, centre, spread = found.arguments
        score = Variable(_SCORE, (_SCORE,), nodes.law(found.family, [*df, S.Zero, S.One], found.keywords))
        square = spread.args[0] if df else spread
        scaled = add(centre, mul(Rational(1, square.q), power(Integer(square.p * square.q), S.Half), _SCORE))
        return Model((score,), (), (self._question,), (), ((self.symbol, scaled), *self._kept))

    def _rewritten(self, expr: Expr) -> Expr:
        if type(expr) in nodes.OPERATORS:
            with suppress(NotLinear):
                if not any(is_constant(self._laws.form(side)) for side in expr.args):
                    expr = node(type(expr), subtract(*expr.args), S.Zero)
        if isinstance(expr, nodes.EVENTS) or type(expr) is sympy.Tuple or expr is S.true:
            return node(type(expr), *map(self._rewritten, expr.args)) if expr.args else expr
        if type(expr) is nodes.Label:
            return expr
        try:
            form = self._laws.form(expr)
        except NotLinear:
            if type(expr) is not Symbol:
                return node(type(expr), *map(self._rewritten, expr.args)) if expr.args else expr
            if expr not in self._definitions:
                raise
            return self._rewritten(self._definitions[expr])
        pivot = next((x for x, multiple in form.items() if multiple and x is not CONSTANT), None)
        if pivot is None:
            return written(form.get(CONSTANT, 0))
        if not self.form:
            self.form, self.shown = form, expr
        times = form[pivot] / self.form[pivot] if self.form.get(pivot) else fmpq(0)
        rest = combined((1, form), (-times, self.form))
        offset = rest.pop(CONSTANT, 0)
        if any(rest.values()):
            raise NotLinear("it is about several quantities")
        return _QUANTITY if (times, offset) == (1, 0) else add(mul(written(times), _QUANTITY), written(offset))
