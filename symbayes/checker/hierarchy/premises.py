"""Integrates out the groups' parameters and then the shared ones as the steps say, and encloses each answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy
from flint import fmpq
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import constant_multiple
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader
from symbayes.balls.cubature.densities import NoBound, Unnormalised, total
from symbayes.balls.rounding import agrees, figures_of
from symbayes.checker.claims import Obligation, Refuted, RuleCheck, Unproved, require, require_equal
from symbayes.checker.hierarchy.factors import Factors, LiveFactor, valid_component
from symbayes.checker.rules import enclosure
from symbayes.checker.semantics.laws import Distribution
from symbayes.model.facts import Fact, Facts
from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.enclosures import MOMENTS, QUANTILES, Averaged, levels_of, side_of_quantile
from symbayes.model.hierarchy.laws import GivenLaw
from symbayes.model.hierarchy.posteriors import MOST_LEFT, FactoredPosterior, questions_of, region_of
from symbayes.model.model import Model
from symbayes.steps.nodes import DATA, Law, Named, Rounded, Span, named, substitute, subtract, symbols_in, vector
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step, Verdict
from symbayes.values import binding
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, product


class HierarchyPremises:
    """The groups' steps come first. Each later step is about the posterior as the steps before it have factored it."""

    def __init__(self, model: Model) -> None:
        self.model, self.facts, self.questions = model, Facts(Region()), questions_of(model)
        self.rules: Mapping[Rule, RuleCheck] = {Rule.HIERARCHY: self._check_step, Rule.ENCLOSURE: self._check_number}
        self._factors: Factors | None = None
        self._groups: dict[Symbol, tuple[GivenLaw, list[LiveFactor]]] = {}
        self._posterior: FactoredPosterior | None = None
        self._results: dict[Expr, tuple[Expr | None, Expr | None]] = {}

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def is_discrete(self, index: int) -> bool:
        return False

    @property
    def factors(self) -> Factors:
        self._factors = self._factors or Factors(self.model)
        return self._factors

    @property
    def posterior(self) -> FactoredPosterior:
        if self._posterior is None:
            live, ranges = self.factors.live, self.factors.ranges
            shared = tuple(limits for x, limits in ranges.items() if x not in self._groups)
            values, ceilings = tuple(f.value for f in live), tuple(f.ceiling for f in live)
            kernel = Unnormalised(shared, values, ceilings if ceilings != values else ())
            self._posterior = FactoredPosterior(kernel, (), region_of(shared))
        return self._posterior

    def _check_step(self, claim: Obligation) -> None:
        step = claim.step
        if step.relation is Relation.EQUAL:
            require(self._posterior is None and type(step.before) is sympy.Integral, "it is out of place")
            return self._check_groups(step)
        require(type(step.before) is Named and step.before.given[-1:] == (DATA,), "it is not about the posterior")
        return self._check_conditional(step) if step.relation is Relation.DISTRIBUTED else self._check_kernel(step)

    def _check_groups(self, step: Step) -> None:
        """In letters, the integrand is the stated marginal times a density. Each row puts numbers in for one group.

        `using` has that density's law, the letters, the rows, and perhaps the marginal's law in the first letter.
        """
        law, letters, rows, *marginal_law = step.using
        integrand, (x, lo, hi) = step.before.args[0], step.before.args[1].args
        require(
            len({x, *letters}) > len(letters) and self.factors.laws.keys().isdisjoint({x, *letters}),
            "a letter is taken",
        )
        require(all(not symbols_in(vector(row[1:])) for row in rows), "a letter stands for a variable")
        columns = zip(letters, zip(*(row[1:] for row in rows), strict=True), strict=True)
        signed = {y: Symbol(y.name, nonnegative=True) for y, found in columns if all(v.is_nonnegative for v in found)}
        signed |= {x: Symbol(x.name, nonnegative=True)} if lo.is_nonnegative else {}
        read = Reader()
        joint, marginal = (read(substitute(side, signed)) for side in (integrand, step.after))
        density = read(substitute(_density(law, x), signed))
        require(x not in symbols_in(vector([law, step.after])), "its result depends on what was integrated out")
        require_equal(joint, marginal * density, read.region, "its integrand is not its result times that density")
        for own in marginal_law:
            require_equal(
                marginal, read(substitute(_density(own, letters[0]), signed)), read.region, "its family is wrong"
            )
        mentions = {row[0]: list[LiveFactor]() for row in rows}
        for factor in self.factors.live:
            require(len(found := factor.variables & mentions.keys()) < 2, "two groups share a factor")
            for theta in found:
                mentions[theta].append(factor)
        require(len(mentions) == len(rows) and all(mentions.values()), "it names no group, or one twice")
        used = {id(factor) for own in mentions.values() for factor in own}
        self.factors.live = [factor for factor in self.factors.live if id(factor) not in used]
        for theta, *numbers in rows:
            own, values = mentions[theta], dict(zip((x, *letters), (theta, *numbers), strict=True))
            others = frozenset[Symbol]().union(*(factor.variables for factor in own)) - {theta}
            require(
                others.isdisjoint(mentions) and symbols_in(law) - {*letters} <= others, "it is not about this group"
            )
            read, own_law = self.factors.reader(others), substitute(law, values)
            _, start, stop, is_whole = valid_component(own_law, theta, read).bounds[0]
            ends = {(read(start), read(stop)), (read(lo), read(hi)), self.factors.ranges[theta][1:]}
            require(len(ends) == 1 and not is_whole, "its range is not the variable's")
            at = {signed.get(y, y): read(value) for y, value in values.items()}
            rest = constant_multiple(product(f.value for f in own), binding.substitute(joint, at), [theta])
            if rest is None or not rest.free <= others:
                raise Refuted(f"its integrand is not that of {theta.name}")
            self.factors.live += (LiveFactor(part, others) for part in (binding.substitute(marginal, at), rest))
            self._groups[theta] = GivenLaw.of(theta, own_law, read), own

    def _read(self, expr: Expr) -> Value:
        """A saved letter does not say that it is positive."""
        letters = {letter.name: letter for letter, _ in self.posterior.kernel.letters}
        return Reader(self.posterior.region)(substitute(expr, {y: letters.get(y.name, y) for y in symbols_in(expr)}))

    def _require_same(self, stated: Sequence[Expr], found: Sequence[Value], fault: str) -> None:
        require(len(stated) == len(found), fault)
        for expr, value in zip(stated, found, strict=True):
            require_equal(self._read(expr), value, self.posterior.region, fault)

    def _check_conditional(self, step: Step) -> None:
        """A shared parameter is integrated out. `using` has the terms of each new letter."""
        (x,), known = step.before.arguments, len(self.posterior.kernel.letters)
        require(x in (y for y, *_ in self.posterior.kernel.ranges), "it is not about a shared parameter")
        self._posterior = found = self.posterior.without(x)
        require(step.before.given[:-1] == tuple(y for y, *_ in found.kernel.ranges), "it is given other variables")
        require(type(step.after) is Law and step.after.family == found.laws[0].family, "its family is wrong")
        require(step.after.keywords == found.laws[0].keywords, "its parameters are not the family's own")
        self._require_same(step.after.arguments, found.laws[0].parameters, "its parameters are wrong")
        require(len(step.using) == len(found.kernel.letters) - known, "it does not define its letters")
        for stated, (_, terms) in zip(step.using, found.kernel.letters[known:], strict=True):
            self._require_same(stated.args, terms, "a letter is not the sum that it states")

    def _check_kernel(self, step: Step) -> None:
        """Its right side has each factor that is not constant, less its constant."""
        kernel, shared = self.posterior.kernel, tuple(x for x, *_ in self.posterior.kernel.ranges)
        require(step.before == named("f", *shared, given=[DATA]), "it is not about the parameters that are left")
        found = [factor for factor in kernel.factors if factor.free]
        stated = step.after.args if found[1:] else (step.after,)
        require(len(stated) == len(found) or not found, "it does not have each factor")
        for expr, value in zip(stated, found or [ONE], strict=True):
            multiple = constant_multiple(value, self._read(expr), [*self.posterior.region.ranges])
            require(multiple is not None, "a factor is wrong")

    def _with_laws(self, subject: Expr) -> FactoredPosterior:
        """The posterior with the law of each variable in a formula."""
        symbols, posterior = self.factors.ancestors(symbols_in(subject)), self.posterior
        require(0 < len(posterior.kernel.ranges) <= MOST_LEFT, "too many parameters are left")
        require_defined(subject, self.factors.reader(symbols))
        groups = (self._groups[x][0] for x in reversed(self._groups) if x in symbols)
        laws = (*posterior.laws, *groups, *self.factors.forecasts(symbols))
        return FactoredPosterior(
            posterior.kernel, laws, Region({**posterior.region.ranges, **self.factors.reader(symbols).region.ranges})
        )

    def _check_number(self, claim: Obligation) -> Verdict:
        """`using` has the terms of each average, as the page shows them. A second step rounds an exact answer."""
        step, name = claim.step, claim.step.before
        if (known := self._results.get(name)) and known[0] is not None and known[1] is None:
            verdict = enclosure.check(claim._replace(step=step._replace(before=known[0])))
            self._results[name] = known[0], step.after
            return verdict
        require(type(name) is Named and name not in self._results and not name.subscripts, "it is no new question")
        require(name.given == (DATA,) or name == named("P", DATA), "it is not given the data alone")
        try:
            if name.head == "estimate":
                return self._check_estimate(claim)
            kind = name.head if name.given else "evidence"
            subject = self.model.unfold(name.arguments[0]) if name.given else S.One
            posterior = self._with_laws(subject)
            if kind in QUANTILES:
                return self._check_quantiles(step, posterior, subject)
            require(kind in (*MOMENTS, "P") or (kind == "evidence" and self.factors.is_normalised), "it has no meaning")
            summary = Averaged.of(posterior, kind, subject)
            require(len(step.using) == len(summary.averages), "it does not say what is averaged")
            for stated, average in zip(step.using, summary.averages, strict=True):
                self._require_same(stated.args, average.terms, "it averages another formula")
            return self._check_summary(step, summary)
        except NoBound as error:
            raise (Refuted if error.is_infinite else Unproved)("one of its integrals has no bound") from None

    def _check_summary(self, step: Step, summary: Averaged) -> Verdict:
        name, decimal = step.before, step.after
        if step.relation is Relation.EQUAL:
            is_infinite = (found := summary.enclose(1)) > 0 and not found.is_finite()
            require(is_infinite if decimal is S.Infinity else summary.exact is not None, "it is not exact")
            if not is_infinite:
                require_equal(summary.exact, self._read(decimal), self.facts.everywhere)  # type: ignore[arg-type]
            self._results[name] = decimal, None
            return Verdict.PROVED
        figures = decimal if type(decimal) is Rounded else decimal.args[-1].args[-1]
        require(type(figures) is Rounded and decimal in (figures, subtract(S.One, figures)), "it gives no decimal")
        for found in summary.balls(enclosure.significant_digits(figures)):
            if (is_right := agrees(figures.name, found if figures is decimal else summary.rest(found))) is not None:
                require(is_right, "its digits are wrong")
                self._results[name] = None, decimal
                self.facts.record(name, Fact(self.facts.everywhere, name, summary.value(name)))
                return Verdict.ENCLOSED
        raise Unproved("its digits could not be confirmed")

    def _check_quantiles(self, step: Step, posterior: FactoredPosterior, subject: Expr) -> Verdict:
        """The CDF is below the level half a unit below the decimal, and above it half a unit above."""
        name, read = step.before, Reader(posterior.region)
        levels = levels_of(name.head, [read(self.model.unfold(level)) for level in name.arguments[1:]])
        decimals = step.after.args if type(step.after) is Span else (step.after,)
        is_decimal = step.relation is Relation.APPROXIMATE and all(type(decimal) is Rounded for decimal in decimals)
        require(is_decimal and len(decimals) == len(levels), "it does not give a decimal for each level")
        for level, decimal in zip(levels, decimals, strict=True):
            (figures, place), digits = figures_of(decimal.name), enclosure.significant_digits(decimal)
            for side in (-1, 1):
                at = (figures + fmpq(side, 2)) * fmpq(10) ** place
                if not (found := side_of_quantile(posterior, read(subject), level, at, digits)):
                    raise Unproved("its digits could not be confirmed")
                require(found == side, "its digits are wrong")
        self._results[name] = None, step.after
        return Verdict.ENCLOSED

    def _check_estimate(self, claim: Obligation) -> Verdict:
        """A group's own estimate, which is `using`, makes the mean of its data's total the total that was seen."""
        step, read, _ = claim
        (theta,), (estimate,), miss = step.before.arguments, step.using, ONE - ONE
        require(theta in self._groups, "it is not about a group")
        for factor in (factor for factor in self._groups[theta][1] if factor.law):
            mean = binding.substitute(factor.law.formula(FAMILIES[factor.law.family].mean), {theta: read(estimate)})  # type: ignore[union-attr]
            miss += sum(((outcome - mean) * count for outcome, count in factor.outcomes), ONE - ONE)
        require(miss.is_zero, "it does not fit the group's data")
        return enclosure.check(claim._replace(step=step._replace(before=estimate)))

    def conclude(self, answers: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require(len(answers) == len(self.questions), "a question has no answer")
        for question, answer in zip(self.questions, answers, strict=True):
            is_plain = question.condition is None and question.observed in (None, len(self.model.observations))
            name = (
                named("P", DATA)
                if question.kind == "evidence"
                else named(question.kind, *question.arguments, given=[DATA])
            )
            require(is_plain and answer.name == name, f"the answer to {question.text} is that of another question")
            if question.kind == "posterior":  # it has no closed form, but it must exist
                total(self._with_laws(S.One).kernel, 1)
                self._results[name] = None, None
            found = name in self._results and StatedAnswer("", name, *self._results[name])
            require(replace(answer, ask="") == found, f"the value of {question.text} is not the steps'")


def _density(law: Expr, x: Symbol) -> Expr:
    require(type(law) is Law and law.family in FAMILIES, "it names no declared family")
    return Distribution(law, [x]).components[0].density
