"""A model in parts: for each condition, the ordinary model in which that condition has been observed too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import S, Symbol

from symbayes.algebra.reading import Unreadable
from symbayes.model.compound import JOINT_EVIDENCE, Breakdown
from symbayes.model.events import Mentions, as_draws, conjuncts, observed_event, with_observations
from symbayes.model.known_values import decided, put_in
from symbayes.model.model import Draw, Model, Observation, Question
from symbayes.model.random_sums import with_first_terms
from symbayes.steps.nodes import Totals, all_of
from symbayes.steps.step import StatedAnswer

__all__ = ["InParts", "ModelPart", "broken_down", "model_of", "put_in", "variant_for"]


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


def broken_down(problem: InParts) -> Breakdown:
    """The model's questions, by the answers that its parts state."""
    answers = {at: answer for part in problem.parts for at, answer in zip(part.positions, part.answers, strict=False)}
    return Breakdown(problem.model, lambda position, _: answers.get(position))


def variant_for(part: ModelPart, breakdown: Breakdown) -> Model:
    """The model that a part's questions are asked of. Raises `Unreadable` if they do not share one."""
    names = list(breakdown.plain)
    first, *others = (breakdown.variants.get(names[position], breakdown.model) for position in part.positions)
    if any(other is not first and other != first for other in others):
        raise Unreadable("the questions of a part are about different models")
    return first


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
            elif decided(put_in(event, values)) is not S.true:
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
