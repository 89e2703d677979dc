"""`if … then` between distributions, as one distribution whose parameters or weights make the choice."""

from collections.abc import Sequence
from fractions import Fraction

from sympy import Expr, S, Tuple

from symbayes.language.scope import Scope
from symbayes.model.families import FAMILIES
from symbayes.steps.nodes import Cases, Label, Law, Weighted, add, law, node, number, subtract, vector

_BY_PARAMETERS = ("Point", "Triangular", "Categorical", "Dirichlet", "Multinomial", "MultivariateNormal")
_MOST_LISTED = 100


def chosen_law(laws: Sequence[Law], events: Sequence[Expr], scope: Scope) -> Law:
    """The first of the `laws` whose event holds. The last event is `S.true`."""
    first = laws[0]
    if (first.family in FAMILIES or first.family in _BY_PARAMETERS) and len(set(map(_shape, laws))) == 1:
        arguments = zip(*(each.arguments for each in laws), strict=True)
        return law(first.family, [choice(values, events) for values in arguments], first.keywords)
    tables = [table for each in laws if (table := listed_weights(each, scope)) is not None]
    if len(tables) == len(laws):
        values = dict.fromkeys(value for table in tables for value in table)
        scope.count_parts(len(values) * sum(1 + scope.size(event).parts for event in events))
        weights = ([table.get(value, S.Zero) for table in tables] for value in values)
        return law("Table", [node(Weighted, x, choice(row, events)) for x, row in zip(values, weights, strict=True)])
    scope.count_parts(len(laws) * sum(1 + scope.size(event).parts for event in events))
    shares = ([S.One if other == at else S.Zero for other in range(len(laws))] for at in range(len(laws)))
    return law("Mixture", [node(Weighted, each, choice(row, events)) for each, row in zip(laws, shares, strict=True)])


def choice(values: Sequence[Expr], events: Sequence[Expr]) -> Expr:
    """The first of the `values` whose event holds, or else the last."""
    if isinstance(values[0], Tuple):
        return vector(choice(items, events) for items in zip(*values, strict=True))
    if len(set(values)) == 1:
        return values[0]
    return node(Cases, *map(vector, zip(values, [*events[:-1], S.true], strict=True)))


def _shape(found: Law) -> object:
    return found.family, found.keywords, tuple(isinstance(x, Tuple) and len(x) for x in found.arguments)


def listed_weights(found: Law, scope: Scope) -> dict[Expr, Expr] | None:
    """The weight of each value, if the law lists a few constants. Weights that are numbers are made to add up to 1."""
    match found.family:
        case "Table":
            entries = [entry.args for entry in found.arguments]
        case "Point":
            entries = [(found.arguments[0], S.One)]
        case "Categorical" if scope.size(add(*found.arguments[0])).value == 1:  # any other total is refused later
            entries = [(number(at), weight) for at, weight in enumerate(found.arguments[0], 1)]
        case "Bernoulli":
            entries = [(S.Zero, subtract(S.One, found.arguments[0])), (S.One, found.arguments[0])]
        case "DiscreteUniform" if span := _span(found, scope):
            entries = [(number(at), S.One) for at in span]
        case _:
            return None
    if not all(value.is_Rational or isinstance(value, Label) for value, _ in entries):
        return None
    exact = [value for _, weight in entries if isinstance(value := scope.size(weight).value, Fraction) and value >= 0]
    if len(exact) == len(entries) and (total := sum(exact)):
        entries = [(value, number(weight / total)) for (value, _), weight in zip(entries, exact, strict=True)]
    table: dict[Expr, Expr] = {}
    for value, weight in entries:
        if value in table:
            return None
        table[value] = weight
    return table


def _span(uniform: Law, scope: Scope) -> range | None:
    ends = [scope.size(end).value for end in uniform.arguments]
    whole = [int(end) for end in ends if isinstance(end, Fraction) and end.denominator == 1]
    return range(whole[0], whole[1] + 1) if len(whole) == 2 and whole[1] - whole[0] < _MOST_LISTED else None
