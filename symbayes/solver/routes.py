"""Tries the engines on a model, in the order that its shape calls for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.model.model import Model
from symbayes.solver.elimination.route import Route
from symbayes.solver.solve import Solved

if TYPE_CHECKING:
    from symbayes.solver.gaussian.route import Systems


def linear_or_else(model: Model, linearly: Callable[["Systems"], Solved], otherwise: Callable[[], Solved]) -> Solved:
    """Linear algebra takes normal unknowns that depend on each other, and any such model that the others refuse."""
    if not any(variable.law.family.endswith("Normal") for variable in model.variables):
        return otherwise()
    from symbayes.solver.gaussian.route import Systems, has_several_unknowns

    is_read = has_several_unknowns(model)
    systems = Systems.of(model) if is_read else None
    if systems and systems.come_first:
        try:
            return linearly(systems)
        except Unsupported as refusal:
            if not systems.may_suit_formulas:
                raise
            try:
                return otherwise()
            except (Unsupported, LimitExceeded):
                raise refusal from None
    try:
        return otherwise()
    except (Unsupported, LimitExceeded) as refusal:
        if not (systems := systems if is_read else Systems.of(model)):
            raise
        try:
            return linearly(systems)
        except Unsupported:
            raise refusal from None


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
