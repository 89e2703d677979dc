"""Solves any model: whole if it can be, and otherwise a part at a time."""

from functools import partial

from symbayes.model.model import Model
from symbayes.solver.elimination.route import Outline
from symbayes.solver.pages.updating import Steps
from symbayes.solver.pages.wording import Wording
from symbayes.solver.parts.joining import has_arithmetic, outline_of, solve_by
from symbayes.solver.routes import routed
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.solve import Solved, solve
from symbayes.solver.views import Level


def solve_model(
    model: Model,
    steps: Steps = "auto",
    digits: int = 4,
    wording: Wording | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
) -> Solved:
    outline, wording = outline_of(model), wording or Wording()

    def by_formulas(part: Model, own: Wording) -> Solved:
        return solve(part, steps, digits, own, working, numbers)

    def by_elimination(part: Model, _: Wording) -> Solved:
        from symbayes.solver.elimination.solve import eliminate  # which alone needs NumPy

        shape = outline if part is outline.model else Outline(part)
        return eliminate(shape, digits, working, numbers, is_exact)

    is_exact = has_arithmetic(model)  # arithmetic needs each part's exact answer
    by = partial(solve_by, model=model, digits=digits, wording=wording, working=working, numbers=numbers)
    return routed(outline.route(), partial(by, by_formulas), partial(by, by_elimination, takes_conditions=True))
