"""Integrates out the groups, then what it can of the shared parameters, and answers the questions on what is left."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader
from symbayes.balls.cubature.densities import NoBound, Unnormalised, total
from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.averages import Interval, chance_of
from symbayes.model.hierarchy.enclosures import MOMENTS, QUANTILES, Averaged
from symbayes.model.hierarchy.posteriors import MOST_LEFT, FactoredPosterior, questions_of, region_of
from symbayes.model.model import Model, Question
from symbayes.solver.hierarchy.answers import quantile_step, summary_step
from symbayes.solver.hierarchy.groups import GroupIntegral, forms_of
from symbayes.solver.hierarchy.reading import Parameters
from symbayes.solver.hierarchy.refusals import out_of_reach
from symbayes.steps.nodes import DATA, Named, law, mul, named, vector
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.region import Region
from symbayes.values.value import ONE, UNIT, Value, lift
from symbayes.writing.writer import Writer

_FEW_FACTORS, _MOST_DIGITS_IN_TWO, _DIGITS_WITH_MANY = 16, 15, 6
_MOST_CLOSED = 6


class Digits(NamedTuple):
    """The step that gives a number, and the averages that it is made of."""

    step: Step
    summary: Averaged | None


class Hierarchy:
    """`stages` has the posterior once the groups are integrated out, and again after each shared parameter is."""

    def __init__(self, model: Model, digits: int) -> None:
        self.model, self.unknowns, self.questions = model, Parameters(model), questions_of(model)
        self.forms, self._digits = forms_of(self.unknowns), digits
        self.groups: dict[Symbol, GroupIntegral] = {group.law.x: group for form in self.forms for group in form.groups}
        self.results: dict[Named, Digits] = {}
        self.roundings: dict[Expr, Step] = {}
        self.stages = [self._of_the_shared()]
        while len(self.stages) <= _MOST_CLOSED and (found := next(self._shorter(self.stages[-1]), None)):
            self.stages.append(found)
        if len(self.shared) > MOST_LEFT:
            raise out_of_reach(self.shared)

    @property
    def digits(self) -> int:
        """Those asked for, or as many as a double integral is taken to."""
        is_slow = len({factor for factor in self.posterior.kernel.factors if factor.free}) > _FEW_FACTORS
        return min(
            self._digits, (_DIGITS_WITH_MANY if is_slow else _MOST_DIGITS_IN_TWO) if self.shared[1:] else limits.DIGITS
        )

    @property
    def posterior(self) -> FactoredPosterior:
        return self.stages[-1]

    @property
    def shared(self) -> list[Symbol]:
        """The parameters that are left to quadrature."""
        return [x for x, *_ in self.posterior.kernel.ranges]

    def _of_the_shared(self) -> FactoredPosterior:
        unknowns = self.unknowns
        priors = [prior for x, prior in unknowns.priors.items() if x not in self.groups]
        data = [datum for datum in unknowns.data if self.groups.keys().isdisjoint(unknowns.parents[datum.x])]
        left = [part for group in self.groups.values() for part in (group.marginal, group.rest)]
        values = (*priors, *(datum.likelihood for datum in data), *left)
        ceilings = (*priors, *(datum.ceiling for datum in data), *left)
        ranges = tuple(found for x, found in unknowns.ranges.items() if x not in self.groups)
        return FactoredPosterior(
            Unnormalised(ranges, values, ceilings if ceilings != values else ()), (), region_of(ranges)
        )

    def _shorter(self, posterior: FactoredPosterior) -> Iterator[FactoredPosterior]:
        """Normal parameters go first, since what they leave may still be a Gamma's kernel."""
        ranges = posterior.kernel.ranges
        for x, *_ in sorted(ranges, key=lambda found: not found[1].is_infinite) if ranges[1:] else ():
            with suppress(NotImplementedError):
                yield posterior.without(x)

    def settle(self) -> None:
        """Goes back a stage if a question, or a bound on the tails, needs a parameter that has been integrated out."""
        try:
            for question in self.questions:
                self._prepare(question)
            if not self.shared[1:]:
                total(self.posterior.kernel, 1)
        except NotImplementedError as error:
            if len(self.stages) == 1 or self.shared[1:] or (isinstance(error, NoBound) and error.is_infinite):
                raise
            self.stages.pop()
            try:
                self.settle()
                total(self.posterior.kernel, 1)
            except NotImplementedError:
                raise error from None

    def _prepare(self, question: Question) -> None:
        kind, subject = question.kind, self.model.unfold(question.arguments[0]) if question.arguments else S.One
        if question.condition is not None or question.observed not in (None, len(self.model.observations)):
            raise NotImplementedError("a question with a condition, or on part of the data, in such a model")
        if kind == "evidence" and any(self.unknowns.laws[x].family not in FAMILIES for x in self.unknowns.ranges):
            raise NotImplementedError("the evidence of such a model, unless each prior is a named family")
        if kind in QUANTILES:
            posterior = self.with_laws(subject)
            if any(FAMILIES[own.family].discrete for own in posterior.laws):
                raise NotImplementedError("a quantile of a count in such a model")
            found = chance_of(posterior, Interval(Reader(posterior.region)(subject), hi=ONE / 2))
            if self.shared[1:] and any(
                base.kind.__name__ == "betainc_regularized" for t in found.terms for base in t.powers
            ):
                raise NotImplementedError("a quantile of a Beta group's parameter when two parameters are left")
        elif kind in (*MOMENTS, "P", "evidence"):
            Averaged.of(self.with_laws(subject), kind, subject)
        elif kind != "posterior":
            raise NotImplementedError(f"{kind}(…) in such a model")

    def with_laws(self, subject: Expr) -> FactoredPosterior:
        """The posterior with the law of each variable that a formula needs."""
        symbols, posterior = self.unknowns.behind(subject), self.posterior
        require_defined(subject, read := self.unknowns.reader(symbols))
        laws = (*(self.groups[x].law for x in symbols if x in self.groups), *self.unknowns.forecasts(symbols))
        return FactoredPosterior(
            posterior.kernel, (*posterior.laws, *laws), Region({**posterior.region.ranges, **read.region.ranges})
        )

    def writer(self, stage: int = -1) -> Writer:
        return Writer(self.stages[stage].region, self.stages[stage].region.ranges)

    def result(self, kind: str, arguments: tuple[Expr, ...], digits: int) -> Digits:
        """A number is worked out once, to the digits that it is first wanted to."""
        name = named("P", DATA) if kind == "evidence" else named(kind, *arguments, given=[DATA])
        if name not in self.results:
            formulas = tuple(map(self.model.unfold, arguments)) or (S.One,)
            posterior = self.with_laws(formulas[0])
            if kind in QUANTILES:
                self.results[name] = Digits(quantile_step(name, posterior, formulas, digits), None)
            else:
                summary = Averaged.of(posterior, kind, formulas[0])
                self.results[name] = Digits(summary_step(name, summary, self.writer(), digits), summary)
        return self.results[name]

    def closing_step(self, stage: int) -> Step:
        """The law of the shared parameter that a stage is without."""
        posterior, write = self.stages[stage], self.writer(stage)
        own, letters = posterior.laws[0], posterior.kernel.letters[len(self.stages[stage - 1].kernel.letters) :]
        name = named("f", own.x, given=[*(x for x, *_ in posterior.kernel.ranges), DATA])
        found = law(own.family, list(map(write, own.parameters)), own.keywords)
        using = tuple(vector(map(write, terms)) for _, terms in letters)
        return Step(Rule.HIERARCHY, name, Relation.DISTRIBUTED, found, using=using)

    def steps(self) -> Iterator[Step]:
        yield from (form.step for form in self.forms)
        yield from map(self.closing_step, range(1, len(self.stages)))
        write = self.writer()
        factors = [write(varying(factor)) for factor in self.posterior.kernel.factors if factor.free]
        yield Step(Rule.HIERARCHY, named("f", *self.shared, given=[DATA]), Relation.PROPORTIONAL, mul(*factors))
        yield from (result.step for result in self.results.values())
        yield from self.roundings.values()


def varying(value: Value, symbols: frozenset[Symbol] | None = None) -> Value:
    """A value less its factors that are free of some symbols, or of all."""
    symbols = value.free if symbols is None else symbols
    return Value(UNIT, {b: e for b, e in value.powers.items() if not symbols.isdisjoint(b.free | lift(e).free)})
