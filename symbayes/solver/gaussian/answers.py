"""The checked lines of a linear-Gaussian model: its witness, its matrices, and the answer to each question."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import prod

import sympy
from flint import fmpq
from sympy import Expr, Rational, S, Symbol, pi

from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text, question_text
from symbayes.model.compound import JOINT_EVIDENCE
from symbayes.model.linear import Form, NotLinear, is_constant
from symbayes.model.linear_questions import (
    OneQuantity,
    density_of,
    fact_from,
    name_of,
    standard_area,
    standard_quantile,
    subjects_of,
    two_factors,
    written,
)
from symbayes.model.model import Model, Question
from symbayes.model.reduction import reduced_model
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.gaussian.system import System
from symbayes.solver.pages.wording import Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.checked_lines import Unfit
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.solve import in_full
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, Listing, Named, Span, SpanUnion, law, mul, node, power, ratio, subtract, vector
from symbayes.steps.outline import Unshown, steps_of
from symbayes.steps.step import Quantity, Relation, Role, Rule, StatedAnswer, Step
from symbayes.values.binding import unabbreviated
from symbayes.values.value import Value
from symbayes.writing.decimals import rounded_value
from symbayes.writing.lines import Line
from symbayes.writing.rounding import round_fraction

_SEVERAL = (Listing, Span, SpanUnion)


def root(value: fmpq) -> Expr:
    return power(written(value), S.Half)


class GaussianPosterior:
    """A solved `system`, whose quantities each get one line on the `sheet`.

    `prior` gives the same with no data, under any condition.
    """

    def __init__(self, system: System, sheet: Worksheet, prior: Callable[[Expr | None], "GaussianPosterior"]) -> None:
        self.system, self.model, self.sheet, self.prior = system, system.model, sheet, prior
        self._quantity, self.form = Quantity(Role.SUMMARY, draws=system.observed), system.laws.form
        self._reduced: dict[Named, StatedAnswer] = {}
        system.solve()
        witness = vector(
            vector((x, written(system.means[x]), written(pivot), _pairs(system.factors.columns[x])))
            for x, pivot in system.factors.pivots.items()
        )
        self._hide(Rule.GAUSSIAN, self.name("factorisation"), witness)

    def _hide(self, rule: Rule, name: Named, after: Expr, using: tuple[Expr, ...] = (), *lemmas: Step) -> None:
        step = Step(rule, name, Relation.EQUAL, after, "", (), using, self._quantity, lemmas)
        self.sheet.outline.append(Unshown((step,)))

    def question(self, kind: str, *arguments: Expr) -> Question:
        return Question(kind, arguments, self.system.condition, observed=self.system.observed)

    def name(self, kind: str, *arguments: Expr) -> Named:
        return name_of(self.question(kind, *arguments), self.model)

    def number(self, head: str, value: fmpq) -> Named:
        """The name of a number in the working."""
        if not self.sheet.knows(name := self.name(head)):
            self._close(self.sheet.line(name).define(self._quantity._replace(role=Role.MESSAGE), written(value)))
        return name

    def matrix(
        self, head: str, axes: Sequence[Iterable[Expr]], rows: Iterable[Iterable[fmpq]], digits: Callable[[Expr], int]
    ) -> Expr:
        """A matrix of the working, as a `Listing` of rows. It is rounded, unless `digits` of the exact one is 0."""
        name = self.name(head, *map(vector, axes))
        if name not in self.sheet.results:
            entries = [list(row) for row in rows]
            exact = node(Listing, *(node(Listing, *map(written, row)) for row in entries))
            line = self.sheet.line(name).define(self._quantity._replace(role=Role.MESSAGE), exact)
            self.sheet.record(line, None)
            if places := digits(exact):
                decimals = (node(Listing, *(nodes.Rounded(round_fraction(x, places)) for x in row)) for row in entries)
                line.then(Rule.ENCLOSURE, node(Listing, *decimals), relation=Relation.APPROXIMATE)
            self.sheet.hide(line)
            self.sheet.results[name] = line
        return self.sheet.results[name].last

    def _close(self, line: Line) -> Line:
        line.close(None if type(line.last) in (*_SEVERAL, Law) else self.sheet.facts.reader()(line.last))
        if type(line.last) in _SEVERAL:
            line.decimal = self._rounded(line.last)
            line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.APPROXIMATE)
        elif type(line.last) is not Law:
            line.with_decimal(line.start.head == "P" and type(line.start.arguments[0]) in nodes.EVENTS, always=True)
        self.sheet.hide(line)
        self.sheet.results[line.start] = line
        return line

    def _rounded(self, expr: Expr) -> Expr:
        if type(expr) in _SEVERAL:
            return node(type(expr), *map(self._rounded, expr.args))
        return rounded_value(self.sheet.facts.reader()(expr), self.sheet.digits)

    def summary(self, kind: str, *arguments: Expr) -> Line | None:
        """The line for a question that the centres and spreads answer; None for any other."""
        if (name := self.name(kind, *arguments)) not in self.sheet.results:
            try:
                formula = self._formula(self.question(kind, *arguments))
            except NotLinear:
                return None
            if formula is None:
                return None
            line = self.sheet.line(name).define(self._quantity, formula)
            if kind in ("sd", "correlation", "bayes_factor"):
                line.then(Rule.ALGEBRA, line.write.plainly(self._plain(formula)))
            self._close(line)
        return self.sheet.results[name]

    def line(self, kind: str, *arguments: Expr) -> Line:
        """The same, for a page that cannot do without it."""
        if (found := self.summary(kind, *arguments)) is None:
            raise Unfit
        return found

    def _plain(self, formula: Expr) -> Value:
        return unabbreviated(self.sheet.facts.reader()(formula))

    def covariance(self, f: Form, g: Form) -> fmpq:
        df = self.system.df
        return self.system.spread(f, g) * self.system.unit * (1 if df is None else df / (df - 2))

    def width(self, f: Form) -> Expr:
        """The standard deviation of a normal, or the scale of a t."""
        return root(self.system.spread(f, f) * self.system.unit)

    def marginal(self, f: Form) -> Law:
        centre, width, df = written(self.system.centre(f)), self.width(f), self.system.df
        if df is None:
            return law("Normal", [centre, width.args[0]], ["", "variance"])
        return law("StudentT", [written(df), centre, width], ["", "location", "scale"])

    def scale_marginal(self, x: Symbol) -> Law:
        degree, shape, rate = self.system.laws.power, written(self.system.shape), written(self.system.rate)
        if degree == 1:
            return law("InverseGamma", [shape, rate], ["", "scale"])
        if degree == -1:
            return law("Gamma", [shape, rate], ["", "rate"])
        kernel = mul(power(x, -degree * shape - 1), node(sympy.exp, mul(-rate, power(x, S(-degree)))))
        return law("Density", [kernel, S.Zero, S.Infinity])

    def _formula(self, question: Question) -> Expr | None:
        system, kind, arguments = self.system, question.kind, question.arguments
        moments = 2 if system.df is None or system.df > 2 else int(system.df > 1)
        if kind in ("evidence", JOINT_EVIDENCE):
            return self._evidence()
        if kind == "bayes_factor":
            return self._bayes_factor(*arguments)
        if kind == "mean" and moments == 2 and (factors := two_factors(system.laws, arguments[0])):
            return written(self.covariance(*factors) + prod(map(system.centre, factors)))
        if kind in ("mean", "median", "mode") and (moments or kind != "mean"):
            first, *rest = (written(system.centre(self.form(x))) for x in subjects_of(question, self.model))
            return node(Listing, first, *rest) if rest else first
        if kind in ("variance", "sd", "covariance", "correlation"):
            return self._second_moment(kind, self.form(arguments[0]), self.form(arguments[-1]), moments == 2)
        if kind == "posterior" and (forms := [self.form(x) for x in subjects_of(question, self.model)])[1:]:
            return self._of_a_vector(forms)
        if kind == "P":
            return self._probability(OneQuantity(question, self.model, system.laws))
        if kind == "density" and self.is_spread(f := self.form(arguments[0])):
            return density_of(self.marginal(f), [written(system.laws.number(arguments[1]))])
        if kind not in ("posterior", "quantile", "interval", "hdi") or not self.is_spread(f := self.form(arguments[0])):
            return None
        if kind == "posterior":
            return self.marginal(f)
        if not 0 < (level := written(system.laws.number(arguments[1]))) < 1:
            return None
        if kind == "quantile":
            return self._quantile(f, level)
        ends = node(Span, self._quantile(f, (1 - level) / 2), self._quantile(f, (1 + level) / 2))
        return ends if kind == "interval" else node(SpanUnion, ends)

    def is_spread(self, f: Form) -> bool:
        return not is_constant(f) and bool(self.system.spread(f, f))

    def _probability(self, quantity: OneQuantity) -> Expr | None:
        if (ends := quantity.ends()) is None or not self.is_spread(quantity.form):
            return None
        centre, width = written(self.system.centre(quantity.form)), self.width(quantity.form)
        lo, hi = (None if end is None else ratio(subtract(end, centre), width) for end in ends)
        return standard_area(lo, hi, self.system.df)

    def _quantile(self, f: Form, level: Expr) -> Expr:
        margin = mul(standard_quantile(max(level, 1 - level), self.system.df), self.width(f))
        return (nodes.add if level > S.Half else subtract)(written(self.system.centre(f)), margin)

    def _second_moment(self, kind: str, f: Form, g: Form, exists: bool) -> Expr | None:
        if not exists and kind in ("variance", "sd"):
            return None
        if not exists:
            raise InputError(f"There is no {kind}: a t with {self.system.df} degrees of freedom has no variance.")
        if kind != "correlation":
            return (root if kind == "sd" else written)(self.covariance(f, g))
        if not (self.is_spread(f) and self.is_spread(g)):
            raise InputError("There is no correlation with a quantity that does not vary.")
        return ratio(written(self.covariance(f, g)), root(self.covariance(f, f) * self.covariance(g, g)))

    def _of_a_vector(self, forms: Sequence[Form]) -> Law:
        if self.system.df or not all(map(self.is_spread, forms)):
            why = "is a multivariate t" if self.system.df else "has a component that is known"
            raise Unsupported(f"This posterior {why}, which is unsupported. Ask about each component, as in x[1].")
        rows = vector(vector(written(self.covariance(f, g)) for g in forms) for f in forms)
        return law(VECTOR_NORMAL, [vector(written(self.system.centre(f)) for f in forms), rows], ["", "covariance"])

    def determinants(self) -> tuple[fmpq, fmpq]:
        """Those of the precision matrix, before and after the data."""
        priors, pivots = self.system.priors, self.system.factors.pivots
        return prod((1 / row.variance for row in priors), start=fmpq(1)), prod(pivots.values(), start=fmpq(1))

    def heights(self) -> list[Expr]:
        """The constant factors of the data's densities."""
        counts = Counter[fmpq]()
        for row in self.system.rows:
            counts[row.variance] += row.repeats
        return [power(mul(S(2), pi, written(variance)), Rational(-n, 2)) for variance, n in counts.items()]

    def _evidence(self) -> Expr:
        system, scale = self.system, self.system.laws.scale
        improper = [x for x in system.laws.flat if x in system.means or x in system.values]
        if scale and min(system.laws.scale_prior()) <= 0:
            improper.append(scale.symbol)
        if improper:
            raise InputError(
                f"There is no evidence, since the prior of {improper[0].name} is improper. Use a proper one."
            )
        if not system.values.keys() <= system.laws.noises.keys():
            raise Unsupported("The evidence is unsupported where the unknown variance is given a value.")
        before, after = self.determinants()
        if not scale:
            return mul(*self.heights(), root(before / after), node(sympy.exp, written(-system.least / 2)))
        (a, b), shape, rate = map(written, system.laws.scale_prior()), written(system.shape), written(system.rate)
        gammas = ratio(mul(node(sympy.gamma, shape), power(b, a)), mul(node(sympy.gamma, a), power(rate, shape)))
        return mul(*self.heights(), root(before / after), gammas)

    def _bayes_factor(self, event: Expr) -> Expr:
        after, before = (
            each.answer(each.question("P", event)).name for each in (self, self.prior(self.system.condition))
        )
        return ratio(ratio(after, subtract(S.One, after)), ratio(before, subtract(S.One, before)))

    def reduced(self, question: Question, is_standard: bool = False) -> tuple[Model, Expr, Law]:
        """The model of the one quantity that a question is about, a formula for that quantity, and its law."""
        scale = self.system.laws.scale
        if scale and nodes.symbols_in(self.model.unfold(vector(question.arguments))) == {scale.symbol}:
            found = self.scale_marginal(scale.symbol)
            return reduced_model(self.model, question, scale.symbol, found), scale.symbol, found
        text = question.text or question_text(question)
        try:
            quantity = OneQuantity(question, self.model, self.system.laws)
        except NotLinear as error:
            advice = "Ask about one linear function of the normal variables, or about the unknown variance alone."
            raise Unsupported(f"{text} is unsupported in a linear-Gaussian model: {error}. {advice}") from None
        if not self.is_spread(quantity.form):
            raise InputError(f"{formula_text(quantity.shown)} does not vary, so {text} has no answer.")
        found = self.marginal(quantity.form)
        return (quantity.standardised if is_standard else quantity.model)(found), quantity.shown, found

    def answer(self, question: Question) -> StatedAnswer:
        name = self.name(question.kind, *question.arguments)
        if name in self._reduced or (line := self.summary(question.kind, *question.arguments)) is None:
            return replace(self._reduced.get(name) or self._by_reduction(question, name), ask=question.text)
        exact = self.sheet.facts.find(name).written
        if type(exact) is Law:
            return StatedAnswer(question.text, name, density_of(exact, subjects_of(question, self.model)), None, exact)
        return StatedAnswer(question.text, name, None if exact.has(nodes.Root, Named) else exact, line.decimal)

    def _by_reduction(self, question: Question, name: Named) -> StatedAnswer:
        """Hands the distribution of one quantity to the ordinary engine."""
        model, _, found = self.reduced(question, is_standard=True)
        own, _, (answer,), view = in_full(model, "none", self.sheet.digits, Wording(), NumberStyle(model, "auto"))
        stated = answer.name, answer.exact, answer.decimal, answer.family
        using = tuple(S.false if part is None else part for part in stated)
        self._hide(Rule.REDUCTION, name, found, using, *steps_of(view.outline))
        self.sheet.facts.record(name, fact_from(own.facts, answer, self.sheet.everywhere))
        self._reduced[name] = replace(answer, name=name)
        return self._reduced[name]


def _pairs(column: Form) -> Expr:
    return vector(vector((x, written(multiple))) for x, multiple in column.items())
