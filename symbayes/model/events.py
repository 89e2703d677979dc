"""Evidence about variables that have one value each, as a draw of a hidden variable that says whether it holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sympy import Expr, S, Symbol

from symbayes.errors import Place
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.families import FAMILIES
from symbayes.model.model import Draw, Model, Observation, Question, Variable
from symbayes.steps.nodes import EVENTS, AllOf, Cases, all_of, compare, law, node, symbols_in, vector


def observed_event(event: Expr, place: Place | None = None, position: int = 0) -> Observation:
    """That the event holds. Its variable is named for its position, by a name that no one can type."""
    symbol = Symbol(f"event {position + 1}", nonnegative=True)
    indicator = node(Cases, vector((S.One, event)), vector((S.Zero, S.true)))
    variable = Variable(symbol, (symbol,), law("Bernoulli", [indicator]), place, is_hidden=True)
    return Observation(variable, (Draw(S.One, S.One),), place, event)


def with_observations(model: Model, observations: Iterable[Observation]) -> Model:
    """The model with these observations, and the hidden variables of just their events."""
    kept = tuple(
        seen if seen.event is None else observed_event(seen.event, seen.place, position)
        for position, seen in enumerate(observations)
    )
    hidden = (seen.variable for seen in kept if seen.event is not None)
    return replace(model, variables=(*declared(model), *hidden), observations=kept)


def as_draws(model: Model) -> Model:
    """The model with a draw in place of each event about one variable, if nothing else mentions that variable.

    The two mean the same, and a draw is summed out at once. A variable with no parents is kept, to be asked about.
    """
    if all(seen.event is None for seen in model.observations):
        return model
    mentions = Mentions(model)
    kept, counts = (
        mentions.shared() | mentions.asked(),
        Counter(x for o in model.observations for x in mentions.seen(o)),
    )

    def as_draw(seen: Observation) -> Observation:
        x = next(iter(mentions.seen(seen)), None)
        if seen.event is None or x is None or x in kept or counts[x] > 1 or not mentions.parents(mentions.owner[x]):
            return seen
        fixed = mentions.fixed_by(seen.event)
        draw = Draw(fixed[1] if fixed and fixed[0] == x else seen.event, S.One)
        return Observation(mentions.owner[x], (draw,), seen.place)

    return with_observations(model, map(as_draw, model.observations))


def declared(model: Model) -> list[Variable]:
    """The variables that the model's text declares."""
    return [variable for variable in model.variables if not variable.is_hidden]


def unknowns(model: Model) -> list[Variable]:
    """The declared variables that are neither drawn afresh nor given a value."""
    mentions, events = Mentions(model), (seen.event for seen in model.observations if seen.event is not None)
    known = {found[0] for event in events for found in map(mentions.fixed_by, conjuncts(event)) if found}
    drawn = {seen.variable.symbol for seen in model.observations}
    return [v for v in declared(model) if v.symbol not in drawn and not known.issuperset(v.components)]


def event_of(observation: Observation, outcome: Expr) -> Expr:
    """What one draw of an observation says, as an event."""
    if observation.event is not None:
        return observation.event
    if isinstance(outcome, EVENTS):
        return outcome
    components = observation.variable.components
    values = outcome.args if len(components) > 1 else (outcome,)
    return all_of(*(compare(x, "=", value) for x, value in zip(components, values, strict=True)))


def conjuncts(event: Expr) -> list[Expr]:
    """The events that `event` joins by "and"."""
    return [part for each in event.args for part in conjuncts(each)] if type(event) is AllOf else [event]


class Mentions:
    """Finds the variables in a model's formulas, through its definitions."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.owner = {x: v for v in model.variables for x in (v.symbol, *v.components)}

    def __call__(self, *formulas: Expr | None) -> set[Symbol]:
        symbols = (x for formula in formulas if formula is not None for x in symbols_in(self._model.unfold(formula)))
        return {self.owner[x].symbol for x in symbols if x in self.owner}

    def parents(self, variable: Variable) -> set[Symbol]:
        return self(variable.law) - {variable.symbol}

    def seen(self, observation: Observation) -> set[Symbol]:
        return {observation.variable.symbol} if observation.event is None else self(observation.event)

    def shared(self) -> set[Symbol]:
        """The variables that have a child, or are in an observed event with another. Each can have only one value."""
        events = (self(seen.event) for seen in self._model.observations)
        return set().union(*map(self.parents, declared(self._model)), *(found for found in events if len(found) > 1))

    def asked(self) -> set[Symbol]:
        """The variables that a question or a claim names."""
        questions = (*self._model.questions, *(claim.question for claim in self._model.claims))
        return self(*(part for question in questions for part in (*question.arguments, question.condition)))

    def values(self, events: Iterable[Expr | None]) -> dict[Symbol, Expr]:
        """The first value that the events give to each variable that is not a vector."""
        found = dict[Symbol, Expr]()
        for x, value in filter(None, (self.fixed_by(part) for e in events if e is not None for part in conjuncts(e))):
            if self.owner[x].components == (x,):
                found.setdefault(x, self._model.unfold(value))
        return found

    def fixed_by(self, event: Expr) -> tuple[Symbol, Expr] | None:
        """The variable or component and its value, if the event says that one equals a constant."""
        for x, value in (event.args, event.args[::-1]) if event.is_Equality else ():
            if x in self.owner and not self(value):
                return x, value
        return None


def or_every_posterior(model: Model) -> list[Question]:
    """The questions that elimination answers. With none, it gives the posterior of each unknown, or the evidence.

    Outside a network file, missing values and forecasts are left out, as they are by the other engine.
    """
    if model.questions:
        return list(model.questions)
    symbols = [variable.symbol for variable in unknowns(model)]
    if model.observations and all(variable.law.family != CONDITIONAL for variable in model.variables):
        causes = Mentions(model).shared()
        symbols = [x for x in symbols if x in causes] or symbols
    posteriors = [Question("posterior", (x,), text=f"posterior({x.name})") for x in symbols]
    return posteriors or [Question("evidence", (), text="evidence()")]


def events_among(observations: Sequence[Observation]) -> list[Expr | None]:
    """For each observation, its event, or None if it is fresh draws.

    A lone censored draw of a variable with endlessly many values is an event too, which bounds that variable.
    """
    counts = Counter(seen.variable.symbol for seen in observations)

    def event(seen: Observation) -> Expr | None:
        if seen.event is not None or len(seen.draws) != 1 or type(outcome := seen.draws[0].outcome) not in EVENTS:
            return seen.event
        family, is_lone = FAMILIES.get(seen.variable.law.family), counts[seen.variable.symbol] == 1
        is_endless = family is not None and (not family.discrete or family.hi.is_infinite)
        return outcome if is_lone and is_endless and seen.draws[0].count is S.One else None

    return list(map(event, observations))
