"""Settles which observed variables are drawn afresh for each `observe`, and which have one value."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from sympy import Expr, S, Symbol, Tuple

from symbayes.errors import InputError
from symbayes.language.observations import bounded_side
from symbayes.language.scope import Scope
from symbayes.language.source import formula_text
from symbayes.model.events import Mentions, as_draws, conjuncts, event_of, observed_event, with_observations
from symbayes.model.model import Model, Observation, Question
from symbayes.steps.nodes import EVENTS, Label, Totals


def settled(model: Model, scope: Scope) -> Model:
    """The model with an event in place of each observation of a variable that has one value.

    A variable that is seen once, and that nothing else mentions, means the same either way, and is left as a draw.
    """
    if not model.observations:
        return model
    model = _with_repeats_as_draws(model, scope)
    mentions, seen_of = Mentions(model), dict[Symbol, list[Observation]]()
    for seen in model.observations:
        for x in mentions.seen(seen):
            seen_of.setdefault(x, []).append(seen)
    shared, asked, changed = mentions.shared(), mentions.asked(), dict[int, Observation]()
    items = {mentions.owner[x].symbol for plate in model.plates for x in _flat(plate.items) if x in mentions.owner}
    shared |= {x for x in items if x in asked or len(seen_of.get(x, ())) > 1}  # an item has one value
    for x, observations in seen_of.items():
        if observations[1:] and any(type(seen.draws[0].outcome) is Totals for seen in observations if seen.summary):
            advice = "Pool them, or declare a second variable with the same distribution."
            raise InputError(f"A summary must be all the data on {x.name}. {advice}", observations[-1].place)
        if x not in shared and all(seen.event is None for seen in observations):
            if x not in asked:
                _check_bounds(observations)
                continue
            _check_asked(model, mentions, observations)
        changed |= {id(seen): _as_event(seen) for seen in observations if seen.event is None and seen.draws}
    observations = [changed.get(id(seen), seen) for seen in model.observations]
    _check_values(observations, mentions, scope)
    return as_draws(with_observations(model, observations))


def _with_repeats_as_draws(model: Model, scope: Scope) -> Model:
    """To say the same thing twice of one value would add nothing, so such a variable's lines are new draws."""
    counts = Counter((seen.variable, seen.draws) for seen in scope.through_definitions.values())
    repeated = {variable for (variable, _), count in counts.items() if count > 1}
    draws = {place: seen for place, seen in scope.through_definitions.items() if seen.variable in repeated}
    return with_observations(model, (draws.get(seen.place, seen) for seen in model.observations)) if draws else model


def _flat(items: Sequence[Expr]) -> list[Expr]:
    return [item.args[0] if isinstance(item, Tuple) and item.args else item for item in items]


def _is_one_draw(observation: Observation) -> bool:
    return len(observation.draws) == 1 and observation.draws[0].count is S.One


def _as_event(observation: Observation) -> Observation:
    if not _is_one_draw(observation):
        name = observation.variable.symbol.name
        raise InputError(
            f"{name} has one value, since something else depends on it or is observed with it, so it cannot have "
            "several draws. For further draws, declare a new variable with the same distribution.",
            observation.place,
        )
    return observed_event(event_of(observation, observation.draws[0].outcome), observation.place)


def _check_asked(model: Model, mentions: Mentions, observations: Sequence[Observation]) -> None:
    """Refuses a question that names an observed variable, where it may well mean a further draw of it."""
    first, variable = observations[0], observations[0].variable
    are_single = all(map(_is_one_draw, observations))
    are_events = are_single and all(isinstance(seen.draws[0].outcome, EVENTS) for seen in observations)
    if are_events and not (observations[1:] and mentions.parents(variable)):
        return
    position = next(index for index, seen in enumerate(model.observations) if seen is first)

    def is_unclear(question: Question) -> bool:
        named = mentions(*question.arguments), mentions(question.condition)
        if not are_single or observations[1:]:
            return variable.symbol in named[0] | named[1]
        return {variable.symbol} in named and (question.observed is None or position < question.observed)

    for question in filter(is_unclear, (*model.questions, *(claim.question for claim in model.claims))):
        name = variable.symbol.name
        raise InputError(
            f"{name} is observed, and each observe is a new draw, so it is not clear which {name} this means. For a "
            f"further draw, declare a new variable with the same distribution and ask about that. To condition on "
            f"{name}, drop its observe line and ask P(A | B).",
            question.place,
        )


def _check_values(observations: Sequence[Observation], mentions: Mentions, scope: Scope) -> None:
    """Refuses two values for one variable."""
    values: dict[Symbol, tuple[object, Expr]] = {}
    for seen in (seen for seen in observations if seen.event is not None):
        for x, typed in filter(None, map(mentions.fixed_by, conjuncts(seen.event))):
            value = typed if isinstance(typed, Label) else scope.size(typed).value
            if isinstance(value, Label | Fraction) and values.setdefault(x, (value, typed))[0] != value:
                raise InputError(
                    f"{x.name} has one value, so it cannot be both {formula_text(values[x][1])} and "
                    f"{formula_text(typed)}. For a second draw, declare a new variable with the same distribution.",
                    seen.place,
                )


def _check_bounds(observations: Sequence[Observation]) -> None:
    bounds = [(side, seen) for seen in observations if (side := bounded_side(seen))]
    for seen in (seen for side, seen in bounds if side != bounds[0][0]):
        symbol = seen.variable.symbol
        raise InputError(
            f"Each observe is a new draw, so a lower and an upper bound on {symbol} on separate lines would be two "
            f"draws. For one draw write both in one line, as in: observe 100 <= {symbol} <= 200. For two draws, "
            "declare two variables.",
            seen.place,
        )
