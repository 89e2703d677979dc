"""Tries the two engines on a model, in the order that its shape calls for."""

from collections.abc import Callable

from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.solver.elimination.route import Route
from symbayes.solver.solve import Solved


def routed(route: Route, by_formulas: Callable[[], Solved], by_elimination: Callable[[], Solved]) -> Solved:
    """If both refuse, the reason is a limit that the first one met, or else that of the formulas, which do more."""
    engines = {
        Route.FORMULAS: [by_formulas],
        Route.FORMULAS_FIRST: [by_formulas, by_elimination],
        Route.ELIMINATION_FIRST: [by_elimination, by_formulas],
        Route.ELIMINATION_IF_ABLE: [by_elimination, by_formulas],
        Route.ELIMINATION: [by_elimination],
    }
    refusals = dict[Callable[[], Solved], InputError]()
    for engine in engines[route]:
        try:
            return engine()
        except (Unsupported, LimitExceeded) as refusal:
            refusals[engine] = refusal
            if route is Route.ELIMINATION_IF_ABLE and isinstance(refusal, LimitExceeded):
                break
    first = next(iter(refusals.values()))
    raise first if isinstance(first, LimitExceeded) else refusals.get(by_formulas, first)
