"""Shares a model's plain questions out among parts, and chooses the variables that each replaces by their values."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.errors import InputError
from symbayes.language.source import formula_text
from symbayes.model.events import conjuncts, declared
from symbayes.model.families import FAMILIES
from symbayes.model.model import Model, Question
from symbayes.model.parts import ModelPart, events_in, values_of
from symbayes.steps.nodes import Law, law, walk

_CONTINUOUS = ("Density", "Histogram", "Triangular")
_OF_A_FORMULA = ("mean", "variance", "sd")


def parts_for(model: Model, plain: Sequence[Question]) -> list[ModelPart]:
    """Questions share a part if they are given the same. Those with nothing more than the data share the first."""
    positions: dict[tuple[ModelPart, Expr | None, int | None], list[int]] = {}
    for position, question in enumerate(plain):
        part = part_for(model, question)
        is_whole = not (part.is_conditioned or part.fixed)
        key = part, question.condition if part.is_conditioned else None, None if is_whole else question.observed
        positions.setdefault(key, []).append(position)
    parts = [replace(part, positions=tuple(found)) for (part, _, _), found in positions.items()]
    return sorted(parts, key=lambda part: part.is_conditioned)


def part_for(model: Model, question: Question) -> ModelPart:
    """P(A | B) is a ratio within the model itself, unless B is a value that has only a density."""
    is_conditioned = question.condition is not None and (
        question.kind != "P"
        or any(_has_only_a_density(model, *pair) for pair in values_of(model, conjuncts(question.condition)).items())
    )
    events = events_in(model, question, is_conditioned)
    values = values_of(model, events) if events else {}
    subject = None if question.kind in _OF_A_FORMULA else next(iter(question.arguments), None)
    if subject is not None and subject in values and _has_only_a_density(model, subject, values[subject]):
        raise InputError(
            f"{subject.name} is given to be {formula_text(values[subject])}, so it has no {question.kind} to find. "
            "Ask about another variable.",
            question.place,
        )
    return ModelPart((), is_conditioned, tuple(x for x in values if x != subject))


def _has_only_a_density(model: Model, x: Symbol, value: Expr) -> bool:
    laws = [part for v in declared(model) if v.symbol == x for part in walk(model.unfold(v.law)) if type(part) is Law]
    return any(map(_is_continuous, laws)) and law("Point", [value]) not in laws


def _is_continuous(found: Law) -> bool:
    return found.family in _CONTINUOUS or (found.family in FAMILIES and not FAMILIES[found.family].discrete)
