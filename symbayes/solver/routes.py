"""Tries the engines on a model, in the order that its shape calls for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from sympy import Expr, exp, log

from symbayes.algebra.reading import read
from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.model.model import Model
from symbayes.solver.elimination.route import Route
from symbayes.solver.solve import Solved
from symbayes.steps.nodes import symbols_in, walk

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


def has_irrational_covariates(model: Model) -> bool:
    """Whether normal means tie unknowns together with several numbers such as log(2) and log(3).

    Completing the squares in those gives formulas that are too long to compare.
    """
    unknowns, found = {variable.symbol for variable in model.variables}, set[Expr]()
    for law in (variable.law for variable in model.variables if variable.law.family == "Normal"):
        mean = model.unfold(law.arguments[0])
        if len(symbols_in(mean) & unknowns) > 1:
            factors = (x for part in walk(mean) if part.is_Mul and symbols_in(part) for x in part.args)
            found.update(part for x in factors for part in walk(x) if _is_irrational(part))
    return len(found) > 1


def _is_irrational(part: Expr) -> bool:
    is_a_root = part.is_Pow and not part.args[1].is_Integer
    return (is_a_root or type(part) in (log, exp)) and not symbols_in(part) and bool(read(part).powers)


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
