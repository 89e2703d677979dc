"""Solves any model: whole if it can be, and otherwise a part at a time."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from symbayes.errors import Unsupported
from symbayes.model.model import Model, is_conditional
from symbayes.solver.elimination.route import Outline
from symbayes.solver.hierarchy.route import formulas_or_hierarchy
from symbayes.solver.pages.updating import Steps
from symbayes.solver.pages.wording import Wording
from symbayes.solver.parts.joining import Engine, has_arithmetic, outline_of, solve_by
from symbayes.solver.routes import has_irrational_covariates, linear_or_else, routed
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.solve import Solved, solve
from symbayes.solver.views import Level

if TYPE_CHECKING:
    from symbayes.solver.gaussian.route import Systems


def solve_model(
    model: Model,
    steps: Steps = "auto",
    digits: int = 4,
    wording: Wording | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
) -> Solved:
    def by_conditionals(part: Model) -> Solved:
        from symbayes.solver.conditionals.solve import solve_conditionals

        return solve_conditionals(part, digits, working, numbers, states=is_conditional(model))

    if is_conditional(model) and not has_arithmetic(model):
        return by_conditionals(model)
    outline, wording = outline_of(model), wording or Wording()

    def by_formulas(part: Model, own: Wording) -> Solved:
        if has_irrational_covariates(part):
            try:
                return as_a_hierarchy(part)
            except Unsupported as refusal:
                message = "This is unsupported where the covariates are not fractions. Give them as decimals."
                raise Unsupported(message, refusal.place) from None
        formulas = partial(solve, part, steps, digits, own, working, numbers)
        return formulas_or_hierarchy(part, formulas, partial(as_a_hierarchy, part))

    def as_a_hierarchy(part: Model) -> Solved:
        from symbayes.solver.hierarchy.solve import solve_hierarchy

        return solve_hierarchy(part, digits, working, numbers)

    def by_elimination(part: Model, _: Wording) -> Solved:
        from symbayes.solver.elimination.solve import eliminate  # which alone needs NumPy

        shape = outline if part is outline.model else Outline(part)
        return eliminate(shape, digits, working, numbers, is_exact)

    is_exact = has_arithmetic(model)  # arithmetic needs each part's exact answer

    def by(engine: Engine, **options: bool) -> Solved:
        def for_a_part(part: Model, own: Wording) -> Solved:
            return by_conditionals(part) if is_conditional(part) else engine(part, own)

        return solve_by(for_a_part, model, digits, wording, working, numbers, **options)

    asked = tuple(question for question in model.questions if question.kind != "full_conditional")
    rest = model if asked == model.questions else replace(model, questions=asked)
    others = partial(by, by_formulas), partial(by, by_elimination, takes_conditions=True)

    def by_linear_algebra(systems: "Systems") -> Solved:
        from symbayes.solver.gaussian.solve import solve_linearly

        def engine(part: Model, own: Wording) -> Solved:
            if part.assumptions:  # a variable has been made a symbol, which no matrix here may hold
                return by_formulas(part, own)
            return solve_linearly(part, systems, digits, working, numbers)

        return by(engine) if systems.need_arithmetic or rest is not model else engine(model, wording)

    return linear_or_else(rest, by_linear_algebra, lambda: routed(outline.route(), *others))
