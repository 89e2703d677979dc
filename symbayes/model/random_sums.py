"""A `Sum` with no table, whose mean and variance follow from those of its count and of one of its terms."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.model.events import Mentions, declared
from symbayes.model.families import FAMILIES
from symbayes.model.model import Model, Variable
from symbayes.steps.nodes import Law, walk

_COUNTS = ("Poisson", "Geometric", "NegativeBinomial", "Binomial", "BetaBinomial", "Bernoulli", "DiscreteUniform")


class RandomSum(NamedTuple):
    """The sum of `count` terms that are independent of all else, of which `term` is the first."""

    count: Expr
    term: Variable


def random_sums(model: Model) -> dict[Symbol, RandomSum]:
    """Those that have endlessly many values, and on which no variable and no observation depends."""
    sums = [variable for variable in declared(model) if variable.law.family == "Sum"]
    if not sums:
        return {}
    mentions, found = Mentions(model), dict[Symbol, RandomSum]()
    used = mentions.shared().union(*map(mentions.seen, model.observations))
    taken = {x.name for x in (*mentions.owner, *dict(model.definitions), *(a.symbol for a in model.assumptions))}
    for variable in sums:
        (typed, term), x = variable.law.arguments, variable.symbol
        number = model.unfold(typed)
        laws = [term, *([mentions.owner[number].law] if number in mentions.owner else [])]
        is_a_count = _is_natural(number) or (laws[1:] and _counts(laws[1]))
        if is_a_count and x not in used and not mentions(term) and any(map(_is_endless, laws)):
            first = Symbol(next(name for n in count(1) if (name := f"{x.name}_{n}") not in taken))
            found[x] = RandomSum(number, replace(variable, symbol=first, components=(first,), law=term))
    return found


def _is_natural(number: Expr) -> bool:
    return bool(number.is_Integer and number >= 0)


def _counts(its_law: Law) -> bool:
    """Whether it plainly gives only whole numbers from 0 up."""
    if its_law.family == "Table":
        return all(_is_natural(entry.args[0]) for entry in its_law.arguments)
    return its_law.family in _COUNTS and (its_law.family != "DiscreteUniform" or _is_natural(its_law.arguments[0]))


def _is_endless(its_law: Law) -> bool:
    families = (FAMILIES.get(part.family) for part in walk(its_law) if type(part) is Law)
    return any(family and (not family.discrete or family.hi is S.Infinity) for family in families)


def with_first_terms(model: Model) -> Model:
    """The model with one term in place of each random sum that its questions do not name."""
    if not (sums := random_sums(model)):
        return model
    asked = Mentions(model).asked()
    variables = (sums[v.symbol].term if v.symbol in sums.keys() - asked else v for v in model.variables)
    return replace(model, variables=tuple(variables))
