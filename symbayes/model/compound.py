"""What a compound question means: odds, arithmetic on questions, and the like, as formulas in plain questions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from sympy import DiracDelta, Expr, Max, Ne, S, Symbol, log

from symbayes.algebra.reading import Reader
from symbayes.errors import InputError
from symbayes.model.curvature import curvature_in, density_of, jeffreys_priors
from symbayes.model.events import conjuncts
from symbayes.model.facts import assumed_region
from symbayes.model.model import Assumption, Model, Question
from symbayes.model.moments import laws_by_moments
from symbayes.model.outcomes import is_continuous, point_null, range_of
from symbayes.model.random_sums import random_sums
from symbayes.steps.nodes import Cases, Listing, Named, Weighted, all_of, compare, node, vector, walk

from symbayes.steps.nodes import add, mul, negative, power, ratio, substitute, subtract, symbols_in  # isort: skip

from symbayes.model.known_values import put_in
from symbayes.model.naming import Answers, NamedQuestions
from symbayes.model.terms import (
    FORMULA,
    INFORMATION,
    JOINT_EVIDENCE,
    as_a_term,
    declared_order,
    given_also,
    is_compound,
    terms_of,
    undecided,
    variables_given,
    variables_left,
)

__all__ = ["FORMULA", "JOINT_EVIDENCE", "Breakdown", "as_a_term", "bits", "has_prelude", "is_compound", "terms_of"]

_TWO = S(2)
_OF_A_GAIN = ("mean", "variance", "sd", "P")


def has_prelude(model: Model) -> bool:
    """Whether some prior must itself be worked out."""
    return any(laws_by_moments(model)) or any(jeffreys_priors(model))


def bits(chance: Expr) -> Expr:
    return ratio(node(log, chance), node(log, _TWO))


class Breakdown(NamedQuestions):
    """A model's questions, broken down. `asked` has the names of the model's own, in order.

    `priors` has the names of the information behind each of Jeffreys' priors. For a name that has options put into
    its formula, `options` has the formula as it was asked, and what was decided.
    """

    def __init__(self, model: Model, answers: Answers = lambda *_: None) -> None:
        super().__init__(model, answers)
        self.sums, self.options = random_sums(model), dict[Named, tuple[Expr, Expr]]()
        self.regressions = set[Named]()
        self.asked = [self._name(question) for question in model.questions]
        self.priors = {
            prior: [
                self._name(Question(INFORMATION, (prior.owner.symbol, y.symbol), observed=0)) for y in prior.observed
            ]
            for prior in jeffreys_priors(model)
        }

    def _in_answers(self, question: Question) -> Expr:
        """A question's first argument, as a formula in the answers to the questions in it."""
        names = {term: self._name(own) for term, own in terms_of(question).items()}
        return self._unfolded(substitute(question.arguments[0], names))

    def _at(self, question: Question, x: Symbol, value: Expr) -> Expr:
        """A question's first argument, as a formula in the answers for one value of `x`."""
        at = {
            term: self._name(given_also(own, compare(x, "=", value), dropped=[x]) if variables_left(own) else own)
            for term, own in terms_of(question).items()
        }
        return self._unfolded(substitute(question.arguments[0], at | {x: value}))

    def _formula(self, question: Question) -> Expr | None:
        kind, known = question.kind, variables_given(question)
        if kind == "entropy":
            return self._entropy(question)
        name = self._spelt(question)
        if known and (line := self._by_regression(question)) is not None:
            return line
        if known and self._listed_in(question):
            question = replace(question, kind=FORMULA, arguments=(as_a_term(question),), condition=None)
        if question.kind == FORMULA:
            if (x := self._listed_in(*terms_of(question).values())) is None:
                return self._in_answers(question)
            self.tables[name] = x
            given = next(filter(variables_left, terms_of(question).values()))
            values = self._options(x) if x in self.model.decisions else self._listed(x, given)
            return node(Cases, *(vector((self._at(question, x, value), compare(x, "=", value))) for value in values))
        if kind == "solve":
            return subtract(*self._in_answers(question).args)
        if kind in ("covariance", "correlation"):
            return self._of_a_pair(question)
        if terms_of(question):
            return self._nested(question)
        if kind in _OF_A_GAIN and self.model.decisions and (decided := self._with_options(question)) is not None:
            return decided
        if kind in ("mean", "variance", "sd") and question.arguments[0] in self.sums:
            return self._of_a_sum(question)
        others: dict[str, Callable[[Question], Expr | None]] = {
            "odds": self._odds,
            "bayes_factor": self._bayes_factor,
            "evidence": self._evidence,
            "best": self._best,
            "value_of_information": self._value_of_information,
            "normal_approximation": self._normal_approximation,
            INFORMATION: self._information,
        }
        return others[kind](question) if kind in others else None

    def _of(self, question: Question, kind: str, *arguments: Expr, **changes: Any) -> Named:
        """The name of another question that is given the same."""
        return self._name(replace(question, kind=kind, arguments=arguments, text="", **changes))

    def _odds(self, question: Question) -> Expr:
        chance = self._of(question, "P", *question.arguments)
        return ratio(chance, subtract(S.One, chance))

    def _bayes_factor(self, question: Question) -> Expr | None:
        (event,), stages = question.arguments, (question.observed, 0)
        if point := point_null(self.model, event):  # the Savage-Dickey ratio
            return ratio(*(self._of(question, "density", *point, observed=n) for n in stages))
        if event.func is Ne and point_null(self.model, null := compare(event.args[0], "=", event.args[1])):
            return ratio(S.One, self._of(question, "bayes_factor", null))
        # The prior odds must know the condition, and must not know a value that an observed event fixes.
        if question.condition is None and all(seen.event is None for seen in self.model.observations):
            return None
        before, after = (self._of(question, "odds", event, observed=n) for n in stages[::-1])
        return ratio(after, before)

    def _evidence(self, question: Question) -> Expr | None:
        if any(seen.summary and not seen.summary.is_whole for seen in self.model.observations[: question.observed]):
            advice = "List the values, or compare hypotheses with bayes_factor."
            raise InputError(f"This summary does not fix the evidence for the sample. {advice}", question.place)
        if question.condition is None:
            return None
        joint = replace(question, kind=JOINT_EVIDENCE, text="evidence()")
        return ratio(self._name(joint), self._name(replace(joint, observed=0)))

    def _of_a_sum(self, question: Question) -> Expr | None:
        """Wald's identity, and the law of total variance, for terms that are independent of their count."""
        (x,), condition = question.arguments, question.condition
        (count, term), of = self.sums[x], partial(self._of, question)
        is_known = count.is_Integer or condition == count
        if condition is not None and x in symbols_in(self.model.unfold(condition)):
            return None
        if variables_given(question) and not (is_known and self._range(*variables_given(question)[:1])):
            return None
        if question.kind == "sd":
            return power(of("variance", x), S.Half)
        terms, each = count if is_known else of("mean", count), partial(of, condition=None, observed=0)
        if question.kind == "mean":
            return mul(terms, each("mean", term.symbol))
        within = mul(terms, each("variance", term.symbol))
        if is_known:
            return within
        return add(within, mul(of("variance", count), power(each("mean", term.symbol), _TWO)))

    def _of_a_pair(self, question: Question) -> Expr:
        (f, g), of = question.arguments, partial(self._of, question)
        if question.kind == "correlation":
            return ratio(of("covariance", f, g), power(mul(of("variance", f), of("variance", g)), S.Half))
        means = of("mean", f), of("mean", g)
        return subtract(of("mean", mul(f, g)), mul(*means))

    def _by_regression(self, question: Question) -> Expr | None:
        """For jointly normal variables, the mean given one is a straight line in it, and the variance is constant."""
        if not self._is_a_regression(question):
            return None
        (f,), x, of = question.arguments, question.condition, partial(self._of, question, condition=None)
        self.ranges.setdefault(x, Assumption(x, S.NegativeInfinity, S.Infinity))
        self.regressions.add(self._spelt(question))
        if question.kind == "sd":
            return power(self._of(question, "variance", f), S.Half)
        covariance, spread = of("covariance", f, x), of("variance", x)
        if question.kind == "variance":
            return subtract(of("variance", f), ratio(power(covariance, _TWO), spread))
        return add(of("mean", f), mul(ratio(covariance, spread), subtract(x, of("mean", x))))

    def _nested(self, question: Question) -> Expr:
        """A question about answers. Where those are listed for each value of a variable, a mean is a weighted sum."""
        terms = terms_of(question)
        rest = substitute(vector(question.arguments), dict.fromkeys(terms, S.One))
        x, kind = self._listed_in(*terms.values()), question.kind
        if x is None or kind not in ("mean", "variance", "sd") or self._mentions(rest) or variables_given(question):
            exact = {term: self._exact(self._name(own)) for term, own in terms.items()}
            return self._of(question, kind, *(substitute(argument, exact) for argument in question.arguments))
        if kind == "sd":
            return power(self._of(question, "variance", *question.arguments), S.Half)
        entries = [(mass, self._at(question, x, value)) for value, mass in self._listed(x, question).items()]
        if kind == "mean":
            return add(*(mul(mass, entry) for mass, entry in entries))
        centre = self._of(question, "mean", *question.arguments)
        return add(*(mul(mass, power(subtract(entry, centre), _TWO)) for mass, entry in entries))

    def _entropy(self, question: Question) -> Expr:
        """In bits. Given a variable, it is the average over that variable's values."""
        (*others, y), known = question.arguments, variables_given(question)
        if others:  # the chain rule
            return add(self._of(question, "entropy", *others), self._of(given_also(question, *others), "entropy", y))
        if known:
            x, masses = known[0], self._listed(known[0], question)
            each = (given_also(question, compare(x, "=", value), dropped=[x]) for value in masses)
            return add(*(mul(mass, self._name(own)) for mass, own in zip(masses.values(), each, strict=True)))
        if (listed := self._masses(y, question)) is None:
            density = self._exact(self._of(question, "posterior", y))
            if any(type(part) is DiracDelta for part in walk(density)):
                raise InputError(f"{y.name} has both masses and a density, so it has no entropy.", question.place)
            return ratio(negative(self._of(question, "mean", node(log, _with_no_zeros(density)))), node(log, _TWO))
        counts = Counter(listed.values()).items()
        return negative(add(*(mul(*[S(n)] * (n > 1), mass, bits(mass)) for mass, n in counts)))

    def _options(self, x: Symbol) -> Iterator[Expr]:
        return (entry.args[0] for entry in self._mentions.owner[x].law.arguments)

    def _with_options(self, question: Question) -> Expr | None:
        """Where no variable depends on a decision, its option is put into the formula, and all share one posterior."""
        mentions, events = self._mentions, [] if question.condition is None else conjuncts(question.condition)
        fixed = {event: found for event in events if (found := mentions.fixed_by(event))}
        fixed = {event: (x, at) for event, (x, at) in fixed.items() if x in self.model.decisions}
        options = {x: self.model.unfold(at) for x, at in fixed.values()}
        rest = given_also(question, dropped=list(fixed))
        is_alone = (mentions.shared() | mentions(rest.condition)).isdisjoint(options) and len(options) == len(fixed)
        if not (options and is_alone and all(at in self._options(x) for x, at in options.items())):
            return None
        formula = _with_plain_factors(put_in(self.model.unfold(question.arguments[0]), options))
        if question.kind == "mean" and mentions(formula) <= {self._range(x).symbol for x in variables_given(rest)}:
            return formula
        self.options[name := self._of(rest, question.kind, formula)] = question.arguments[0], all_of(*fixed)
        return name

    def _best(self, question: Question) -> Expr:
        """Each option, with the mean gain that it has."""
        x, gain = question.arguments
        if x in self._mentions(question.condition):
            raise InputError(f"{x.name} is what is to be decided, so it cannot be given too.", question.place)
        gains = ((option, given_also(question, compare(x, "=", option))) for option in self._options(x))
        return node(Listing, *(node(Weighted, option, self._of(own, "mean", gain)) for option, own in gains))

    def _value_of_information(self, question: Question) -> Expr:
        """The mean gain from deciding once `x` is seen, less that from deciding now."""
        x, gain = question.arguments
        if not (decisions := undecided(self.model, replace(question, arguments=(gain,)))):
            raise InputError("This gain depends on no decision that is still open. Declare one: decide d in [0, 1]")
        self._require_decided(replace(question, arguments=(x,)))
        choices = product(*([compare(d, "=", option) for option in self._options(d)] for d in decisions))
        gains = [replace(given_also(question, *choice), kind="mean", arguments=(gain,)) for choice in choices]
        now = node(Max, *map(self._name, gains))
        informed = node(Max, *(as_a_term(given_also(own, x)) for own in gains))
        return subtract(self._of(question, "mean", informed), now)

    def _normal_approximation(self, question: Question) -> Expr:
        """What it is found from: the posterior and its mode."""
        (x,) = question.arguments
        if not is_continuous(self.model, x):
            message = f"A normal approximation is for a continuous variable, but {x.name} has point masses."
            raise InputError(message, question.place)
        self.ranges.setdefault(x, range_of(self.model, x) or Assumption(x, S.NegativeInfinity, S.Infinity))
        return node(Listing, self._of(question, "posterior", x), self._of(question, "mode", x))

    def _information(self, question: Question) -> Expr:
        """What it is found from: any that it needs of the mean and the variance of one draw, given all its parents."""
        x, y = question.arguments
        parents = declared_order(self.model, self._mentions.parents(self._mentions.owner[y]))
        read = Reader(assumed_region((*self.model.assumptions, *map(self._range, (*parents, y)))))
        degree = len(curvature_in(read(density_of(self.model.unfold(self._mentions.owner[y].law), y)), x, y)) - 1
        moments = [Question(kind, (y,), all_of(*parents), observed=0) for kind in ("mean", "variance")[:degree]]
        for moment in (moment for moment in moments if self._spelt(moment) not in self.plain):
            self._add_plain(name := self._spelt(moment), moment)  # as one formula, even in a variable of few values
            self.questions[name], self.rests_on[name] = moment, []
        return node(Listing, *map(self._spelt, moments))


def _with_no_zeros(density: Expr) -> Expr:
    """A density that is 1 off its support, so that it has a logarithm everywhere."""
    if type(density) is not Cases:
        return density
    return node(Cases, *(vector((S.One if value is S.Zero else value, event)) for value, event in density.args))


def _with_plain_factors(formula: Expr) -> Expr:
    """Less the factors of 1 and the terms of 0 that options of 0 and 1 leave."""
    if not (formula.is_Add or formula.is_Mul):
        return formula
    parts = list(map(_with_plain_factors, formula.args))
    if formula.is_Mul and S.Zero in parts:
        return S.Zero
    return (mul if formula.is_Mul else add)(*(part for part in parts if part is not formula.identity))
