"""Mistaken versions of a model: each is a model in its own right, to be solved like any other."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from symbayes.marking.truth import parts_of
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.model import Assumption, Draw, Model, Observation, Question, Variable
from symbayes.model.tallies import tally
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.inference.structure import Structure
from symbayes.steps.nodes import (
    Cases,
    Law,
    Weighted,
    add,
    law,
    mul,
    node,
    power,
    ratio,
    substitute,
    subtract,
    symbols_in,
    vector,
    walk,
)
from symbayes.steps.tables import IntegerTable

Rewrite = Callable[[Law], Law]

_SINGLY = 6
_CHANCE_AT = {"Bernoulli": 0, "Binomial": 1, "Geometric": 0, "NegativeBinomial": 1}
_OTHER_RATE = {"Gamma": {"rate": "scale", "scale": "rate"}, "Exponential": {"rate": "mean", "mean": "rate"}}
_MEAN_FIRST = ("Normal", "Poisson")
_OTHER_SPREAD = {"sd": "variance", "variance": "sd"}


def with_laws(model: Model, laws: Mapping[Symbol, Law]) -> Model:
    variables = {v.symbol: replace(v, law=laws.get(v.symbol, v.law)) for v in model.variables}
    observations = tuple(replace(o, variable=variables[o.variable.symbol]) for o in model.observations)
    return replace(model, variables=tuple(variables.values()), observations=observations)


def rewritten(model: Model, rewrite: Rewrite, among: Collection[Variable]) -> Iterator[Model]:
    """The model with all of those variables' distributions rewritten, and then with one at a time."""
    laws = {v.symbol: new for v in among if (new := rewrite(v.law)) != v.law}
    if laws:
        yield with_laws(model, laws)
    if 1 < len(laws) <= _SINGLY:
        yield from (with_laws(model, {symbol: new}) for symbol, new in laws.items())


def observed(model: Model) -> list[Variable]:
    """The variables that are drawn afresh. An event's hidden variable has no law that a student could misread."""
    return list(dict.fromkeys(seen.variable for seen in model.observations if seen.event is None))


def priors(model: Model) -> list[Variable]:
    parents, seen = Structure(model).parents, set(observed(model))
    return [variable for variable in declared(model) if not parents[variable.symbol] and variable not in seen]


def parameters_behind(question: Question, model: Model) -> list[Variable]:
    """The variables that the data bear on, and on which the answer depends."""
    structure = Structure(model)
    needed = structure.with_ancestors(structure.mentioned(*question.arguments))
    return [variable for variable in needed if variable in structure.parameters]


def nested(rewrite: Rewrite) -> Rewrite:
    """Reaches inside mixtures and truncations."""
    return lambda whole: substitute(
        whole, {part: new for part in walk(whole) if type(part) is Law and (new := rewrite(part)) != part}
    )


def _with_argument(found: Law, index: int, value: Expr) -> Law:
    arguments = list(found.arguments)
    arguments[index] = value
    return law(found.family, arguments, found.keywords)


def flat(prior: Law) -> Law:
    """Equal weight on all that the prior allows."""
    if prior.family == "Dirichlet":
        return law("Dirichlet", [vector([S.One] * len(prior.arguments[0]))])
    if prior.family.startswith("Multi") or any(type(part) is Law and part.family == "Sum" for part in walk(prior)):
        return prior
    if prior.family == CONDITIONAL:
        states, parents, _ = prior.arguments
        return law(CONDITIONAL, [states, parents, IntegerTable([1] * len(states), len(states))])
    if prior.family in ("Table", "Mixture"):
        return law(prior.family, [node(Weighted, entry.args[0], S.One) for entry in prior.arguments])
    points, stretches, *_ = parts_of(prior, [Symbol("x")])
    if points:
        return law("Table", [node(Weighted, at, S.One) for at, _ in points])
    first, last = stretches[0], stretches[-1]
    return law("Mass" if first.discrete else "Density", [S.One, first.lo, last.hi])


def swapped(found: Law) -> Law:
    index = _CHANCE_AT.get(found.family)
    return found if index is None else _with_argument(found, index, subtract(S.One, found.arguments[index]))


def mirrored(found: Law) -> Law:
    return law("Beta", found.arguments[::-1]) if found.family == "Beta" else found


def one_short(found: Law) -> Law:
    return law("Beta", [subtract(count, S.One) for count in found.arguments]) if found.family == "Beta" else found


def other_rate(found: Law) -> Law:
    if found.family in ("InverseGamma", "Weibull"):
        return _with_argument(found, 1, ratio(S.One, found.arguments[1]))
    names = _OTHER_RATE.get(found.family, {})
    return law(found.family, found.arguments, [names.get(word, word) for word in found.keywords])


def other_spread(found: Law) -> Law:
    return law(found.family, found.arguments, [_OTHER_SPREAD.get(word, word) for word in found.keywords])


def rooted_spread(found: Law) -> Law:
    """The standard deviation, given as a variance that is a plain number."""
    is_variance = found.keywords[-1:] == ("variance",) and not symbols_in(found.arguments[-1])
    return _with_argument(found, -1, power(found.arguments[-1], S.Half)) if is_variance else found


def from_posterior(model: Model, x: Symbol, posterior: Law) -> Model:
    """The data are already in `posterior`."""
    return replace(with_laws(with_room(model), {x: posterior}), observations=())


def with_room(model: Model) -> Model:
    """Assumed counts are kept off their ends, so that one fewer of them, or of the rest, still makes sense."""

    def inside(found: Assumption) -> Assumption:
        lo = add(found.lo, S.One) if found.lo.is_finite else found.lo
        return replace(found, lo=lo, hi=subtract(found.hi, S.One) if symbols_in(found.hi) else found.hi)

    return replace(model, assumptions=tuple(inside(found) if found.integer else found for found in model.assumptions))


def with_points(model: Model, values: Mapping[Symbol, Expr]) -> Model:
    """Those variables taken as known, so that the data have nothing left to tell."""
    return replace(with_laws(model, {x: law("Point", [value]) for x, value in values.items()}), observations=())


def averaged_over(question: Question, model: Model) -> list[Variable]:
    """The unknowns over which a forecast, or the mean of a formula, is an average. None for any other question."""
    structure = Structure(model)
    needed = structure.with_ancestors(structure.mentioned(*question.arguments))
    unknowns = [variable for variable in needed if variable not in structure.predicted]
    is_average = (question.kind == "mean" and question.arguments[0] not in structure.owner) or len(unknowns) < len(
        needed
    )
    return unknowns if is_average and question.kind != "bayes_factor" and len(unknowns) <= _SINGLY else []


def is_a_switch(variable: Variable, model: Model) -> bool:
    """Whether some law chooses by a variable's value, so that a value between its own means nothing."""
    choices = (part for other in model.variables for part in walk(model.unfold(other.law)) if type(part) is Cases)
    return any(variable.symbol in symbols_in(case.args[1]) for choice in choices for case in choice.args)


def _trials(model: Model, variable: Variable) -> tuple[Expr, Expr] | None:
    """All the successes and all the failures seen of a Bernoulli or binomial variable."""
    counts = tally(draw for o in model.observations if o.variable == variable for draw in o.draws)
    if variable.law.family not in ("Bernoulli", "Binomial") or any(map(is_event, counts)):
        return None
    each = variable.law.arguments[0] if variable.law.family == "Binomial" else S.One
    successes = add(*(mul(count, outcome) for outcome, count in counts.items()))
    return successes, subtract(mul(add(*counts.values()), each), successes)


def _recounted(model: Model, restate: Callable[[Expr, Expr, Expr], tuple[Law, tuple[Draw, ...]]]) -> Iterator[Model]:
    trials = {variable: found for variable in observed(model) if (found := _trials(model, variable))}
    restated = {variable.symbol: restate(variable.law.arguments[-1], *found) for variable, found in trials.items()}
    if restated:
        changed = with_laws(model, {symbol: new for symbol, (new, _) in restated.items()})
        kept = [o for o in changed.observations if o.variable.symbol not in restated]
        added = [Observation(v, restated[v.symbol][1]) for v in changed.variables if v.symbol in restated]
        yield replace(changed, observations=(*kept, *added))


def as_sequence(model: Model, less: int = 0) -> Iterator[Model]:
    """The trials in one order, so with no binomial coefficient; and with `less` fewer of each outcome."""

    def restate(chance: Expr, successes: Expr, failures: Expr) -> tuple[Law, tuple[Draw, ...]]:
        counts = (subtract(count, S(less)) for count in (successes, failures))
        return law("Bernoulli", [chance]), tuple(map(Draw, (S.One, S.Zero), counts))

    return _recounted(model, restate)


def as_count(model: Model) -> Iterator[Model]:
    """The trials in any order, so with a binomial coefficient."""
    return _recounted(model, lambda chance, won, lost: (law("Binomial", [add(won, lost), chance]), (Draw(won, S.One),)))


def with_trials_as_failures(model: Model) -> Iterator[Model]:
    """Every trial counted as a failure, the successes too."""
    yield from _recounted(
        model, lambda chance, won, lost: (law("Bernoulli", [chance]), (Draw(S.One, won), Draw(S.Zero, add(won, lost))))
    )
    waits = [variable for variable in observed(model) if variable.law.family == "Geometric"]
    yield from rewritten(model, lambda found: _with_argument(found, 1, S.Zero), waits)


def means_of_forecasts(question: Question, model: Model) -> Iterator[tuple[Symbol, Symbol]]:
    """Each new draw that a question is about, with the unknown that is its mean."""
    structure = Structure(model)
    for variable in structure.mentioned(*question.arguments) if question.kind != "mean" else ():
        is_about_a_mean = variable in structure.predicted and variable.law.family in _MEAN_FIRST
        if is_about_a_mean and (mean := variable.law.arguments[0]) in structure.owner:
            yield variable.symbol, mean


def coefficient_in(event: Expr, model: Model) -> Expr | None:
    """The binomial coefficient in the chance of `event`, if that fixes one binomial variable."""
    for variable in model.variables if event.is_Equality else ():
        if variable.law.family == "Binomial" and variable.symbol == event.args[0]:
            return model.unfold(node(sympy.binomial, variable.law.arguments[0], event.args[1]))
    return None
