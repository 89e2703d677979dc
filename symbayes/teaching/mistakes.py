"""Finds the usual mistakes that reproduce a wrong claim, by making each and marking the claim against the result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sympy import Expr, S

from symbayes.marking.distributions import ANY_FACTOR, WEIGHTED, mark_multiple, mark_overlap
from symbayes.marking.enclosed import approximately, is_far
from symbayes.marking.judging import claimed_value, mark_claim
from symbayes.marking.marks import Mark, best
from symbayes.marking.numbers import mark_number
from symbayes.marking.numerals import Numerals
from symbayes.marking.truth import Truth
from symbayes.model.model import Claim, Model, Question
from symbayes.model.terms import FORMULA, terms_of, variables_left
from symbayes.solver.pages.worksheet import listing
from symbayes.steps.nodes import AllOf, Law, all_of, substitute, subtract
from symbayes.steps.outline import Text
from symbayes.teaching import misreadings, omissions
from symbayes.teaching.misreadings import Rewrite, nested, rewritten
from symbayes.teaching.retrying import Retrier, Trial
from symbayes.values.value import ONE, Value

_EVIDENCE = Question("evidence", ())
_AVERAGES = ("P", "mean", "density")


class Mistake(NamedTuple):
    """A usual mistake. `detail` says how one claim made it.

    One that `is_last_resort` can be made in so many ways that it may fit by chance, so any other is preferred.
    """

    name: str
    advice: str
    trials: Callable[["Diagnosis"], Iterable[Trial]]
    is_last_resort: bool = False
    detail: Text = ()


@dataclass(frozen=True)
class _Described:
    """A trial, with what a claim that passes it has done."""

    trial: Trial
    detail: Text

    def __call__(self) -> Mark:
        return self.trial()


class Diagnosis:
    """One wrong claim. Each public method lists the ways of making one mistake."""

    def __init__(self, claim: Claim, truth: Truth, retrier: Retrier) -> None:
        self._claim, self._truth = claim, truth
        seen = truth.model.observations[: claim.question.observed]
        self._model = replace(truth.model, observations=seen, questions=(), claims=())
        self._question = replace(claim.question, observed=None)
        self._claimed, self._numerals = claimed_value(claim, truth.model), Numerals(claim.text)
        self._retrier, self._solve = retrier, retrier.solve

    def mistakes(self) -> tuple[Mistake, ...]:
        """Those that reproduce the claim. If any does so exactly, those that need rounding are left out."""
        found: list[tuple[Mistake, Mark]] = []
        self._retrier.begin_claim()
        asked = (self._question, *(terms_of(self._question).values() if self._question.kind == FORMULA else ()))
        is_usual = self._question.kind not in ("normal_approximation", "solve", "best")
        for mistake in MISTAKES if is_usual and not any(map(variables_left, asked)) else ():
            trials = () if found and mistake.is_last_resort else mistake.trials(self)
            for trial in trials:
                if (mark := self._retrier.marked(trial)).passes:
                    found.append((mistake._replace(detail=trial.detail if isinstance(trial, _Described) else ()), mark))
                    break
        closest = best(mark for _, mark in found)
        return tuple(mistake for mistake, mark in found if mark is closest)

    def _answering(self, model: Model, question: Question | None = None) -> Trial:
        def trial() -> Mark:
            truth = self._solve(model, question or self._question)
            return Mark.WRONG if is_far(self._claimed, truth) else mark_claim(self._claim, truth)

        return trial

    def _value(self, model: Model, question: Question) -> Value:
        if (value := approximately(self._solve(model, question))) is None:
            raise NotImplementedError("an answer that is not one number")
        return value

    def _giving(self, change: Callable[[Value], Value]) -> Iterator[Trial]:
        """The right value, changed."""

        def trial() -> Mark:
            if (value := approximately(self._truth)) is None or value.is_infinite:
                return Mark.WRONG
            return mark_number(self._claimed, change(value), self._numerals, self._truth.read)

        yield trial

    def _times(self, factor: Callable[[], Value]) -> Iterator[Trial]:
        """The right value or density, multiplied."""
        if self._question.kind != "posterior":
            yield from self._giving(lambda value: value * factor())
        elif type(self._claimed) is not Law or self._claimed.family in WEIGHTED:
            yield lambda: mark_multiple(self._claimed, self._numerals, self._truth, factor())

    def _misreading_the_model(self, rewrite: Rewrite) -> Iterator[Trial]:
        return map(self._answering, rewritten(self._model, nested(rewrite), self._model.variables))

    def _misreading_the_posterior(self, rewrite: Rewrite) -> Iterator[Trial]:
        def trial(x: Expr) -> Mark:
            family = self._solve(self._model, Question("posterior", (x,))).answer.family
            if family is None or (mistaken := nested(rewrite)(family)) == family:
                return Mark.WRONG
            return self._answering(misreadings.from_posterior(self._model, x, mistaken))()

        if self._question.kind not in ("evidence", "bayes_factor"):
            unknowns = misreadings.parameters_behind(self._question, self._model)
            yield from (partial(trial, variable.symbol) for variable in unknowns if len(unknowns) == 1)

    def unnormalised(self) -> Iterator[Trial]:
        question = self._question
        if question.kind == "posterior":
            yield from self._times(lambda: ANY_FACTOR)
        if question.condition is not None and question.kind == "mean":
            yield from self._times(partial(self._value, self._model, Question("P", (question.condition,))))
        if question.condition is not None and question.kind == "P":
            yield self._answering(self._model, Question("P", (all_of(question.arguments[0], question.condition),)))
        if self._model.observations and question.kind in _AVERAGES:
            for model in (self._model, *misreadings.as_sequence(self._model)):
                yield from self._times(partial(self._value, model, _EVIDENCE))

    def other_support(self) -> Iterator[Trial]:
        if self._question.kind == "posterior":
            yield partial(mark_overlap, self._claimed, self._numerals, self._truth)

    def transposed(self) -> Iterator[Trial]:
        model, question = self._model, self._question
        if question.condition is not None and question.kind in ("P", "odds"):
            yield self._answering(model, Question(question.kind, (question.condition,), question.arguments[0]))
        elif question.kind == "P" and model.observations:
            before = replace(model, observations=())
            yield from self._times(lambda: self._value(model, _EVIDENCE) / self._value(before, question))

    def complement(self) -> Iterator[Trial]:
        question = self._question
        if question.kind == "P":
            yield from self._giving(lambda value: ONE - value)
        if question.kind == "quantile":
            subject, level = question.arguments
            yield self._answering(self._model, Question("quantile", (subject, subtract(S.One, level))))

    def probability_for_odds(self) -> Iterator[Trial]:
        if self._question.kind == "odds":
            yield from self._giving(lambda value: value / (ONE + value))

    def reciprocal(self) -> Iterator[Trial]:
        yield from self._giving(lambda value: ONE / value)
        if self._question.kind == "posterior" and self._model.observations:
            yield from self._times(lambda: self._value(self._model, _EVIDENCE) ** 2)

    def without_prior(self) -> Iterator[Trial]:
        return map(self._answering, rewritten(self._model, misreadings.flat, misreadings.priors(self._model)))

    def likeliest_for_mean(self) -> Iterator[Trial]:
        priors = misreadings.priors(self._model) if self._model.observations else []
        if self._question.kind == "mean" and any(prior.symbol in self._question.arguments for prior in priors):
            for model in rewritten(self._model, misreadings.flat, priors):
                yield self._answering(model, replace(self._question, kind="mode"))

    def censored_as_exact(self) -> Iterator[Trial]:
        return map(self._answering, omissions.uncensored(self._model, keeps_limits=True))

    def without_censored(self) -> Iterator[Trial]:
        return map(self._answering, omissions.uncensored(self._model, keeps_limits=False))

    def swapped(self) -> Iterator[Trial]:
        yield from map(self._answering, rewritten(self._model, misreadings.swapped, misreadings.observed(self._model)))
        yield from self._misreading_the_posterior(misreadings.mirrored)

    def trials_as_failures(self) -> Iterator[Trial]:
        return map(self._answering, misreadings.with_trials_as_failures(self._model))

    def parameter_for_forecast(self) -> Iterator[Trial]:
        for forecast, mean in misreadings.means_of_forecasts(self._question, self._model):
            arguments = tuple(substitute(part, {forecast: mean}) for part in self._question.arguments)
            trial = self._answering(self._model, replace(self._question, arguments=arguments))
            yield _Described(trial, ("The claim is the answer for ", mean, ", not for ", forecast, "."))

    def one_short(self) -> Iterator[Trial]:
        yield from self._misreading_the_posterior(misreadings.one_short)
        if self._question.kind == "evidence":
            yield from map(self._answering, misreadings.as_sequence(misreadings.with_room(self._model), less=1))

    def other_rate(self) -> Iterator[Trial]:
        yield from self._misreading_the_model(misreadings.other_rate)
        yield from self._misreading_the_posterior(misreadings.other_rate)

    def other_spread(self) -> Iterator[Trial]:
        if other := {"sd": "variance", "variance": "sd"}.get(self._question.kind):
            yield self._answering(self._model, replace(self._question, kind=other))
        for rewrite in (misreadings.other_spread, misreadings.rooted_spread):
            yield from self._misreading_the_model(rewrite)
            yield from self._misreading_the_posterior(rewrite)

    def without_coefficient(self) -> Iterator[Trial]:
        model, question = self._model, self._question
        if question.kind == "evidence":
            yield from map(self._answering, misreadings.as_sequence(model))
        if question.kind == "P" and (ways := misreadings.coefficient_in(question.arguments[0], model)) is not None:
            yield from self._giving(lambda value: value / self._truth.read(ways))

    def with_coefficient(self) -> Iterator[Trial]:
        if self._question.kind == "evidence":
            yield from map(self._answering, misreadings.as_count(self._model))

    def as_one_draw(self) -> Iterator[Trial]:
        trials = map(self._answering, omissions.as_one_draw(self._model))
        if {variable.law.family for variable in self._model.variables} != {"Gamma", "Poisson"}:
            return trials
        detail = ("The claim adds 1 to the prior's rate, where the sample size or exposure belongs.",)
        return (_Described(trial, detail) for trial in trials)

    def plugged_in(self) -> Iterator[Trial]:
        model, unknowns = self._model, misreadings.averaged_over(self._question, self._model)
        symbols = [variable.symbol for variable in unknowns]

        def trial(kind: str) -> Mark:
            estimates = {x: self._solve(model, Question(kind, (x,))) for x in symbols}
            values = {x: found.answer.exact for x, found in estimates.items() if found.value is not None}
            if len(values) < len(symbols) or any(value is None or value.is_infinite for value in values.values()):
                return Mark.WRONG
            return self._answering(misreadings.with_points(model, values))()

        for kind, noun in (("mean", "mean"), ("mode", "most probable value")) if unknowns else ():
            if kind == "mode" or not any(misreadings.is_a_switch(variable, model) for variable in unknowns):
                be = f" to be their {noun}s." if symbols[1:] else f" to be its {noun}."
                yield _Described(partial(trial, kind), ("The claim takes ", *listing(symbols), be))

    def without_data(self) -> Iterator[Trial]:
        question = self._question
        if self._model.observations:
            yield self._answering(replace(self._model, observations=()))
        if question.condition is not None:
            detail = ("The claim takes no account of ", question.condition, ".")
            yield _Described(self._answering(self._model, replace(question, condition=None)), detail)

    def with_less_data(self) -> Iterator[Trial]:
        for model, deed in omissions.with_less_data(self._model):
            yield _Described(self._answering(model), ("The claim ", *deed, "."))
        question = self._question
        events = question.condition.args if type(question.condition) is AllOf else ()
        for event in events:
            others = replace(question, condition=all_of(*(other for other in events if other is not event)))
            yield _Described(self._answering(self._model, others), ("The claim takes no account of ", event, "."))


MISTAKES = (
    Mistake(
        "not normalised",
        "Likelihood times prior must be divided by the evidence, so that the total is 1.",
        Diagnosis.unnormalised,
    ),
    Mistake(
        "wrong support",
        "The claim has the right shape, but allows a value that is impossible or leaves out one that is possible.",
        Diagnosis.other_support,
    ),
    Mistake(
        "P(data | hypothesis) for P(hypothesis | data)",
        "The claim is the conditional probability the other way round.",
        Diagnosis.transposed,
    ),
    Mistake("the complement", "The claim is for the opposite event.", Diagnosis.complement),
    Mistake("probability for odds", "The odds are p/(1 − p), and the claim is p.", Diagnosis.probability_for_odds),
    Mistake("the reciprocal", "The claim multiplies where it should divide, or the reverse.", Diagnosis.reciprocal),
    Mistake(
        "estimate plugged in",
        "The answer must be averaged over every value that an unknown may have.",
        Diagnosis.plugged_in,
    ),
    Mistake(
        "the parameter for a new draw",
        "A new draw adds its own variance to that of its mean.",
        Diagnosis.parameter_for_forecast,
    ),
    Mistake("prior ignored", "The claim is what the data give with a flat prior.", Diagnosis.without_prior),
    Mistake("successes and failures swapped", "The claim counts each as the other.", Diagnosis.swapped),
    Mistake(
        "trials counted as failures",
        "The failures are the trials less the successes.",
        Diagnosis.trials_as_failures,
    ),
    Mistake(
        "Beta(H, T) for Beta(H+1, T+1)",
        "Each parameter of a Beta distribution is one more than its exponent.",
        Diagnosis.one_short,
    ),
    Mistake("rate for scale", "The claim takes one for the other; a scale is one over a rate.", Diagnosis.other_rate),
    Mistake(
        "sd for variance",
        "The claim takes one for the other; a variance is the square of a standard deviation.",
        Diagnosis.other_spread,
    ),
    Mistake(
        "binomial coefficient dropped",
        "A count can come about in several orders, and the claim is for only one.",
        Diagnosis.without_coefficient,
    ),
    Mistake(
        "binomial coefficient added",
        "The data came in one order, and the claim is for all of their orders.",
        Diagnosis.with_coefficient,
    ),
    Mistake(
        "sample size taken as 1",
        "It is what the total of the data would give as a single observation.",
        Diagnosis.as_one_draw,
    ),
    Mistake(
        "censored times counted as failures",
        "A draw that is known only to pass a limit contributes the probability of that, not the density at the limit.",
        Diagnosis.censored_as_exact,
    ),
    Mistake(
        "censored times left out",
        "A draw that is known only to pass a limit is still evidence, and contributes the probability of that.",
        Diagnosis.without_censored,
    ),
    Mistake("data ignored", "The claim is the answer from before the update.", Diagnosis.without_data),
    Mistake(
        "an observation ignored",
        "Every observation must go into the likelihood.",
        Diagnosis.with_less_data,
        is_last_resort=True,
    ),
    Mistake(
        "prior ignored",
        "The claim is the maximum likelihood estimate, which uses the data alone.",
        Diagnosis.likeliest_for_mean,
        is_last_resort=True,
    ),
)
