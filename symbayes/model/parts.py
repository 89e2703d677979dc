"""A model in parts: for each condition, the ordinary model in which that condition has been observed too."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol

from symbayes.algebra.reading import Reader, Unreadable
from symbayes.model.compound import JOINT_EVIDENCE
from symbayes.model.events import Mentions, as_draws, conjuncts, observed_event, with_observations
from symbayes.model.model import Draw, Model, Observation, Question
from symbayes.model.random_sums import with_first_terms
from symbayes.steps.nodes import AllOf, AnyOf, Cases, Negation, Totals, all_of, node, substitute, symbols_in, vector
from symbayes.steps.step import StatedAnswer
from symbayes.values.region import Region, Undecided
from symbayes.values.value import Undefined


@dataclass(frozen=True)
class ModelPart:
    """Some of a model's plain questions, by their positions among those, with how many `steps` give their `answers`.

    If it `is_conditioned`, their one condition is taken as observed. Each `fixed` variable is replaced by its value.
    """

    positions: tuple[int, ...]
    is_conditioned: bool = False
    fixed: tuple[Symbol, ...] = ()
    steps: int = 0
    answers: tuple[StatedAnswer, ...] = ()


@dataclass(frozen=True)
class InParts:
    """A model whose steps are those of each part in turn, and then those that join the parts' answers."""

    model: Model
    parts: tuple[ModelPart, ...]


def model_of(part: ModelPart, model: Model, plain: Sequence[Question]) -> Model:
    """The ordinary model whose answers are the part's. Raises `Unreadable` if its questions cannot share one."""
    questions = [plain[position] for position in part.positions]
    counts = [len(model.observations[: question.observed]) for question in questions]
    seen = list(model.observations[: max(counts, default=None)])
    questions = [replace(q, observed=None if n == len(seen) else n) for q, n in zip(questions, counts, strict=True)]
    if (part.is_conditioned or part.fixed) and len(set(counts)) > 1:
        raise Unreadable("the questions of a part are given different data")
    if part.is_conditioned:
        first = questions[0]
        if first.condition is None or any(question.condition != first.condition for question in questions):
            raise Unreadable("the questions of a part have different conditions")
        seen.append(observed_event(first.condition, first.place))
        kinds = {JOINT_EVIDENCE: "evidence"}
        questions = [replace(q, kind=kinds.get(q.kind, q.kind), condition=None) for q in questions]
    whole = with_first_terms(with_observations(replace(model, questions=tuple(questions), claims=()), seen))
    return as_draws(_with_values(whole, part.fixed) if part.fixed else whole)


def _with_values(model: Model, fixed: Sequence[Symbol]) -> Model:
    """The factor of a variable of known value is that of one draw of it, and every other factor has that value.

    For a continuous variable this is the meaning of being given its value: the factor is its density there.
    """
    mentions = Mentions(model)
    known = mentions.values(seen.event for seen in model.observations)
    if not set(fixed) <= known.keys():
        raise Unreadable("a part fixes a variable that is given no value")
    values = {x: known[x] for x in fixed}
    variables = {
        v.symbol: replace(v, law=put_in(v.law, values | {v.symbol: v.symbol}))
        for v in model.variables
        if not v.is_hidden
    }
    observations, pending = list[Observation](), dict(values)
    for seen in model.observations:
        if seen.event is None:
            # The totals of any sample come with the factors of its density.
            draws = (
                d._replace(outcome=put_in(d.outcome, values)) if type(d.outcome) is Totals else d for d in seen.draws
            )
            observations.append(replace(seen, variable=variables[seen.variable.symbol], draws=tuple(draws)))
            continue
        rest = []
        for event in conjuncts(seen.event):
            if (found := mentions.fixed_by(event)) and found[0] in pending:
                observations.append(Observation(variables[found[0]], (Draw(pending.pop(found[0]), S.One),), seen.place))
            elif _decided(put_in(event, values)) is not S.true:
                rest.append(put_in(event, values))
        observations += [observed_event(all_of(*rest), seen.place)] if rest else []
    questions = (
        replace(
            question,
            arguments=tuple(put_in(argument, values) for argument in question.arguments),
            condition=None if question.condition is None else put_in(question.condition, values),
        )
        for question in model.questions
    )
    definitions = tuple((x, put_in(formula, values)) for x, formula in model.definitions)
    changed = replace(
        model, variables=(*variables.values(),), definitions=definitions, questions=(*questions,), stated=(), plates=()
    )
    return with_observations(changed, observations)


def put_in(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """A formula with values in place of some variables, and without the choices that those values settle."""
    changed = substitute(expr, values)
    return expr if changed is expr else _chosen(changed)


def _chosen(expr: Expr) -> Expr:
    if type(expr) is not Cases:
        return node(type(expr), *map(_chosen, expr.args)) if expr.args else expr
    cases = []
    for value, typed in expr.args:
        if (event := _decided(typed)) is not S.false:
            cases.append(vector((_chosen(value), event)))
        if event is S.true:
            break
    return node(Cases, *cases) if len(cases) > 1 else cases[0][0]


def _decided(event: Expr) -> Expr:
    """An event less its parts that are about numbers alone: true or false, if that leaves nothing."""
    if type(event) in (AllOf, AnyOf):
        idle, decisive = (S.true, S.false) if type(event) is AllOf else (S.false, S.true)
        rest = [part for part in map(_decided, event.args) if part is not idle]
        return decisive if decisive in rest else node(type(event), *rest) if rest[1:] else rest[0] if rest else idle
    if type(event) is Negation:
        inner = _decided(event.args[0])
        return S(not inner) if inner in (S.true, S.false) else node(Negation, inner)
    if event is not S.true and not symbols_in(event):
        with suppress(Undecided, Undefined, Unreadable, NotImplementedError):
            return S(Reader(Region()).holds(event))
    return event
