"""Tries the two engines on a model, in the order that its shape calls for."""

from collections.abc import Callable

from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.model.model import Model
from symbayes.solver.elimination.route import Outline, Route
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.solve import Solved
from symbayes.solver.views import Level


def routed(
    model: Model, by_formulas: Callable[[Model], Solved], digits: int, working: Level, numbers: Numbers, is_exact: bool
) -> Solved:
    """If both refuse, the reason is a limit that the first one met, or else that of the formulas, which do more."""
    outline = Outline(model)

    def by_elimination(_: Model) -> Solved:
        from symbayes.solver.elimination.solve import eliminate  # which alone needs NumPy

        return eliminate(outline, digits, working, numbers, is_exact)

    engines: dict[Route, list[Callable[[Model], Solved]]] = {
        Route.FORMULAS: [by_formulas],
        Route.FORMULAS_FIRST: [by_formulas, by_elimination],
        Route.ELIMINATION_FIRST: [by_elimination, by_formulas],
        Route.ELIMINATION: [by_elimination],
    }
    refusals = dict[Callable[[Model], Solved], InputError]()
    for engine in engines[outline.route()]:
        try:
            return engine(model)
        except (Unsupported, LimitExceeded) as refusal:
            refusals[engine] = refusal
    first = next(iter(refusals.values()))
    raise first if isinstance(first, LimitExceeded) else refusals.get(by_formulas, first)
