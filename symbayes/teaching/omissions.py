"""Mistaken versions of a model's data: some of them left out, or all of them run together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Ge, Gt, Le, Lt, Mul, S

from symbayes.model.model import Draw, Model, Observation, Variable
from symbayes.model.tallies import tally
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.inference.structure import Structure
from symbayes.steps.nodes import Law, add, compare, law, mul, subtract
from symbayes.steps.outline import Text
from symbayes.teaching.misreadings import with_laws

_FEW = 6
_ADDED_UP = ("Poisson", "Binomial", "Exponential")


def with_less_data(model: Model) -> Iterator[tuple[Model, Text]]:
    """The model without some of its data, but never all, and what a claim that follows from that has done."""
    seen = [observation for observation in model.observations if observation.draws]
    for index, observation in enumerate(seen if 1 < len(seen) <= _FEW else ()):
        x, others = observation.variable.symbol, (*seen[:index], *seen[index + 1 :])
        is_alone = all(other.variable != observation.variable for other in others)
        if is_alone or [count for _, count in observation.draws] != [1]:
            left_out = x if is_alone else f"batch {index + 1} of the data"
            left_out = left_out if observation.event is None else observation.event
            yield replace(model, observations=others), ("takes no account of ", left_out)
    for index, observation in enumerate(seen if len(seen) <= _FEW else ()):
        counts = tally(observation.draws)
        for outcome, count in counts.items() if len(counts) <= _FEW and observation.event is None else ():
            fewer = {**counts, outcome: count - 1 if count.is_Integer else subtract(count, S.One)}
            rest = replace(observation, draws=tuple(Draw(*pair) for pair in fewer.items() if pair[1] != 0))
            event = outcome if is_event(outcome) else compare(observation.variable.symbol, "=", outcome)
            kept = (*seen[:index], rest, *seen[index + 1 :])
            if any(other.draws for other in kept):
                yield replace(model, observations=kept), ("leaves out one observation, ", event)
    for word, end in (("first", 0), ("last", -1)) if seen else ():
        outcome, count = seen[end].draws[end]
        if count != 0:
            alone = replace(seen[end], draws=(Draw(outcome, S.One),))
            yield replace(model, observations=(alone,)), (f"uses only the {word} value that was seen",)


def uncensored(model: Model, keeps_limits: bool) -> Iterator[Model]:
    """The model with each draw that is known only to pass a limit either taken to be that limit, or left out."""

    def draws(seen: Observation) -> Iterator[Draw]:
        for outcome, count in seen.draws:
            if type(outcome) not in (Lt, Le, Gt, Ge) or seen.variable.symbol not in outcome.args:
                yield Draw(outcome, count)
            elif keeps_limits:
                yield Draw(outcome.args[outcome.args[0] == seen.variable.symbol], count)

    changed = tuple(replace(seen, draws=tuple(draws(seen))) for seen in model.observations)
    if changed != model.observations and (kept := tuple(seen for seen in changed if seen.draws)):
        yield replace(model, observations=kept)


def as_one_draw(model: Model) -> Iterator[Model]:
    """The total of each sample of counts or waits as a single draw, with any exposure taken as 1."""
    samples: defaultdict[Law, list[Observation]] = defaultdict(list)
    for observation in model.observations:
        samples[_per_unit(observation.variable, model)].append(observation)
    laws, observations = {}, []
    for found, sample in samples.items():
        counts, variable = tally(draw for observation in sample for draw in observation.draws), sample[0].variable
        if found.family not in _ADDED_UP or not counts or any(map(is_event, counts)):
            observations += sample
            continue
        total = add(*(mul(count, outcome) for outcome, count in counts.items()))
        laws[variable.symbol] = found
        observations.append(Observation(variable, (Draw(total, S.One),)))
    if laws:
        yield with_laws(replace(model, observations=tuple(observations)), laws)


def _per_unit(variable: Variable, model: Model) -> Law:
    """A Poisson law without the known factors of its mean, which are its exposure; any other law as it is."""
    mean: Expr = model.unfold(variable.law.arguments[0])
    if variable.law.family != "Poisson" or type(mean) is not Mul:
        return variable.law
    return law("Poisson", [mul(*filter(Structure(model).mentioned, mean.args))])
