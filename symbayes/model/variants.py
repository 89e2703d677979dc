"""Simpler models that answer a question as the stated one would: with a variable known, or for a Dirichlet's shares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from sympy import Add, Expr, S, Symbol, Tuple

from symbayes.errors import InputError
from symbayes.model.events import Mentions, declared, with_observations
from symbayes.model.model import Assumption, Draw, Model, Observation, Question, Variable
from symbayes.steps.nodes import Ratio, add, law, node, substitute

DIRICHLET_SHARES = "the Beta distribution of a Dirichlet's share"
_BY_THE_WHOLE = ("mean", "variance", "sd", "P")


def _names(model: Model) -> set[str]:
    symbols = (*Mentions(model).owner, *dict(model.definitions), *(found.symbol for found in model.assumptions))
    return {x.name for x in symbols}


def _unused(model: Model, *names: str, taken: Iterable[Symbol] = ()) -> Symbol:
    used = _names(model) | {x.name for x in taken}
    return Symbol(next(name for name in chain(names, (f"{names[0]}_{n}" for n in count(2))) if name not in used))


def with_known(model: Model, question: Question, ranges: Sequence[Assumption]) -> Model:
    """The model in which some variables are symbols, each with a range.

    The data say no more of what is asked unless the two share an unknown. If they do, the value of each of those
    variables is one more draw, from its law.
    """
    mentions, known = Mentions(model), {found.symbol for found in ranges}
    seen = model.observations[: question.observed]
    for x in known & {each.variable.symbol for each in seen} | known & mentions.values(o.event for o in seen).keys():
        raise InputError(f"{x.name} is observed, so it is no unknown to give a formula in.", question.place)

    def behind(symbols: set[Symbol]) -> set[Symbol]:
        for variable in reversed(declared(model)):
            if variable.symbol in symbols - known:
                symbols |= mentions.parents(variable)
        return symbols - known

    asked = behind(mentions(*question.arguments, question.condition))
    given = behind(
        set[Symbol]().union(*map(mentions.seen, seen), *(mentions.parents(mentions.owner[x]) for x in known))
    )
    is_apart = asked.isdisjoint(given)
    variables, observations = list[Variable](), list(() if is_apart else seen)
    for variable in declared(model):
        if (x := variable.symbol) in asked or (x in given and not is_apart):
            variables.append(variable)
        elif x in known and not is_apart and mentions.parents(variable) - known:
            own = _unused(model, x.name.swapcase(), taken=(v.symbol for v in variables))
            variables.append(Variable(own, (own,), substitute(variable.law, {x: own}), variable.place))
            observations.append(Observation(variables[-1], (Draw(x, S.One),), question.place))
    kept = known | {variable.symbol for variable in variables}
    smaller = Model(
        tuple(variables),
        assumptions=(*model.assumptions, *ranges),
        definitions=tuple((x, formula) for x, formula in model.definitions if mentions(formula) <= kept),
        has_decimals=model.has_decimals,
        symbolic_lists=() if is_apart else model.symbolic_lists,
        decisions=tuple(x for x in model.decisions if x in kept),
    )
    return with_observations(smaller, observations)


class Shares:
    """Finds in a question the shares of Dirichlet vectors, such as θ₁/(θ₁ + θ₂), and gives each a symbol.

    `found` has, for each vector, its share's symbol and the components above and below the bar.
    """

    def __init__(self, model: Model, question: Question) -> None:
        self._model, self._mentions, self._definitions = model, Mentions(model), dict[Symbol, Expr]()
        self.found = dict[Symbol, tuple[Symbol, frozenset[Symbol], frozenset[Symbol]]]()
        self.unnamed, self._is_whole = dict[Symbol, Expr](), True  # the shares that the model gives no name
        arguments = tuple(map(self._reduced, question.arguments))
        condition = None if question.condition is None else self._reduced(question.condition)
        self.question = replace(question, arguments=arguments, condition=condition, observed=None)

    @property
    def suffice(self) -> bool:
        """Whether the question is about one share of each vector and nothing else, and would otherwise be hard."""
        sizes = [
            (len(top), len(self._mentions.owner[x].components) - len(all_)) for x, (_, top, all_) in self.found.items()
        ]
        is_hard = any(left_out or (top > 1 and self.question.kind not in _BY_THE_WHOLE) for top, left_out in sizes)
        is_hard &= self.question.kind != "full_conditional"
        return self._is_whole and is_hard and all(map(self._stays_dirichlet, self.found))

    def _stays_dirichlet(self, x: Symbol) -> bool:
        """Whether the data are draws with just these probabilities, which also leaves the vector independent."""
        mentions, components = self._mentions, self._mentions.owner[x].components
        children = {v.symbol: v for v in declared(self._model) if x in mentions.parents(v)}
        drawn = [seen for seen in self._model.observations if not mentions.seen(seen).isdisjoint((x, *children))]
        laws = (self._model.unfold(seen.variable.law) for seen in drawn)
        return (
            not mentions.parents(mentions.owner[x])
            and mentions.shared().isdisjoint(children)
            and all(mentions.parents(seen.variable) == {x} for seen in drawn)
            and all(f.family in ("Multinomial", "Categorical") and f.arguments[-1].args == components for f in laws)
            and all(d.outcome.is_Rational or type(d.outcome) is Tuple for o in drawn for d in o.draws)
        )

    def _reduced(self, expr: Expr) -> Expr:
        if not self._mentions(expr):
            return expr
        if share := self._share(self._model.unfold(expr)):
            x, top, bottom = share
            taken = (found[0] for found in self.found.values())
            own = expr if type(expr) is Symbol else _unused(self._model, "share", taken=taken)
            own, *parts = self.found.setdefault(x, (own, top, bottom))
            self.unnamed |= {} if type(expr) is Symbol else {own: expr}
            self._is_whole &= parts == [top, bottom]
            return own
        if expr in (defined := dict(self._model.definitions)):
            self._definitions[expr] = self._reduced(defined[expr])
            return expr
        self._is_whole &= bool(expr.args)
        return node(type(expr), *map(self._reduced, expr.args)) if expr.args else expr

    def _share(self, formula: Expr) -> tuple[Symbol, frozenset[Symbol], frozenset[Symbol]] | None:
        x, *others = self._mentions(formula)
        owner = self._mentions.owner[x]
        if others or owner.law.family != "Dirichlet":
            return None
        sides = (
            [_terms(side) for side in formula.args] if type(formula) is Ratio else [_terms(formula), owner.components]
        )
        top, bottom = map(frozenset, sides)
        is_a_share = top < bottom <= set(owner.components) and sum(map(len, sides)) == len(top) + len(bottom)
        return (x, top, bottom) if is_a_share else None

    def model(self, posteriors: Mapping[Symbol, Expr]) -> Model:
        """Each share is a Beta, of its own counts against the others below the bar, and is independent of the rest."""
        variables = []
        for x, (own, top, bottom) in self.found.items():
            counts = dict(zip(self._mentions.owner[x].components, posteriors[x].arguments[0], strict=True))
            sides = (add(*(n for item, n in counts.items() if item in side)) for side in (top, bottom - top))
            variables.append(Variable(own, (own,), law("Beta", list(sides))))
        constants = ((x, formula) for x, formula in self._model.definitions if not self._mentions(formula))
        return Model(
            tuple(variables),
            assumptions=self._model.assumptions,
            definitions=(*constants, *self._definitions.items()),
            has_decimals=self._model.has_decimals,
        )


def _terms(formula: Expr) -> list[Expr]:
    return [term for part in formula.args for term in _terms(part)] if type(formula) is Add else [formula]
