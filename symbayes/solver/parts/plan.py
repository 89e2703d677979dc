"""Shares a model's plain questions out among parts, and chooses the variables that each replaces by their values."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import starmap

from sympy import Expr, Symbol

from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text
from symbayes.model.compound import JOINT_EVIDENCE, Breakdown
from symbayes.model.events import Mentions
from symbayes.model.model import Model, Question
from symbayes.model.outcomes import has_only_a_density
from symbayes.model.parts import ModelPart
from symbayes.steps.nodes import Law, walk

_OF_A_FORMULA = ("mean", "variance", "sd")


class Planner:
    """Questions share a part if they are given the same. Those with nothing more than the data share the first."""

    def __init__(self, model: Model, is_for_elimination: bool) -> None:
        self._model, self._mentions = model, Mentions(model)
        inner = (part for v in model.variables for argument in v.law.arguments for part in walk(argument))
        if any(type(p) is Law and p.family == "MultivariateNormal" for p in inner):
            raise Unsupported("A MultivariateNormal is solved only where the whole model is linear and normal.")
        self._is_for_elimination = is_for_elimination
        self._to_put_in = cache(self._values_to_put_in)

    def parts(self, plain: Mapping[int, Question]) -> list[ModelPart]:
        """Full conditionals have the last part to themselves."""
        apart = tuple(position for position, question in plain.items() if question.kind == "full_conditional")
        positions: dict[tuple[ModelPart, Expr | None, int | None], list[int]] = {}
        for position, question in (pair for pair in plain.items() if pair[0] not in apart):
            part = self.part_for(question)
            is_whole = not (part.is_conditioned or part.fixed)
            key = part, question.condition if part.is_conditioned else None, None if is_whole else question.observed
            positions.setdefault(key, []).append(position)
        parts = [replace(part, positions=tuple(found)) for (part, _, _), found in positions.items()]
        return sorted(parts, key=lambda part: part.is_conditioned) + [ModelPart(apart)] * bool(apart)

    def part_for(self, question: Question) -> ModelPart:
        """P(A | B) is a ratio within the model itself, and elimination takes any condition in with the data.

        Neither will do for a value that has only a density, or for a decision. Formulas have every value put
        in, as a book would.
        """
        condition = question.condition
        if condition is not None and (
            question.kind != JOINT_EVIDENCE if self._is_for_elimination else question.kind == "P"
        ):
            needs_a_part = any(starmap(self._is_no_event, self._mentions.values([condition]).items()))
            condition = condition if needs_a_part else None
        values = self._to_put_in(condition, question.observed)
        subjects = () if question.kind in _OF_A_FORMULA else question.arguments
        for x in (x for x in subjects if x in values and self._has_only_a_density(x, values[x])):
            message = f"{x.name} is given to be {formula_text(values[x])}, so it has no {question.kind} to find."
            raise InputError(f"{message} Ask about another variable.", question.place)
        return ModelPart((), condition is not None, tuple(x for x in values if x not in subjects))

    def _values_to_put_in(self, condition: Expr | None, observed: int | None) -> dict[Symbol, Expr]:
        values = self._mentions.values([*(seen.event for seen in self._model.observations[:observed]), condition])
        is_plain = not (self._is_for_elimination or self._model.plates)  # a plate's items are kept alike
        return {x: value for x, value in values.items() if is_plain or self._is_no_event(x, value)}

    def _is_no_event(self, x: Symbol, value: Expr) -> bool:
        return x in self._model.decisions or self._has_only_a_density(x, value)

    def _has_only_a_density(self, x: Symbol, value: Expr) -> bool:
        return has_only_a_density(self._model, self._mentions.owner[x].law, value)


def plan_for(breakdown: Breakdown, takes_conditions: bool) -> list[ModelPart]:
    """The parts of each model in turn, in the order in which the questions first need it."""
    questions: dict[Model | None, dict[int, Question]] = {}
    for position, (name, question) in enumerate(breakdown.plain.items()):
        questions.setdefault(breakdown.variants.get(name), {})[position] = question
    planners = ((Planner(model or breakdown.model, takes_conditions), own) for model, own in questions.items())
    return [part for planner, own in planners for part in planner.parts(own)]
