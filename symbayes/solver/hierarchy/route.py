"""Sends a model whose continuous parameters depend on each other to the engine that suits it. It loads neither."""

from collections.abc import Callable
from contextlib import suppress

from sympy import exp, log

from symbayes.errors import LimitExceeded, Unsupported
from symbayes.model.model import Model
from symbayes.solver.inference.coupling import Coupled, allowing_coupling, nested_unknowns
from symbayes.solver.inference.structure import Structure
from symbayes.solver.solve import Solved
from symbayes.solver.time_limit import time_limit
from symbayes.steps.nodes import Phi, symbols_in, vector, walk

_FEW_UNKNOWNS, _FEW_WITH_AN_EVENT, _SECONDS = 3, 5, 1.2
_WITH_A_SHAPE = ("Beta", "Gamma", "InverseGamma", "NegativeBinomial", "StudentT", "Weibull")
Engine = Callable[[], Solved]


def formulas_or_hierarchy(model: Model, by_formulas: Engine, as_a_hierarchy: Engine) -> Solved:
    """Formulas get a brief try at a small model, since they may be exact, and they take more kinds of law."""
    has_event = any(seen.event is not None for seen in model.observations)
    few = _FEW_WITH_AN_EVENT if has_event else _FEW_UNKNOWNS
    if len(model.variables) <= few or nested_unknowns(model) <= few:
        with suppress(Coupled):
            return by_formulas()
    is_small = has_event or len(Structure(model).parameters) <= _FEW_UNKNOWNS
    is_first = is_small and _may_be_exact(model)
    found = _briefly(by_formulas) if is_first else None
    if found and all(answer.exact is not None for answer in found.derivation.answers):
        return found
    try:
        return as_a_hierarchy()
    except Unsupported:
        if found := _briefly(by_formulas) if is_small and not is_first else found:
            return found
        raise


def _briefly(by_formulas: Engine) -> Solved | None:
    with suppress(Unsupported, LimitExceeded), time_limit(_SECONDS), allowing_coupling():
        return by_formulas()
    return None


def _may_be_exact(model: Model) -> bool:
    """Not if an unknown is a family's shape, or goes through a link function."""
    laws = [model.unfold(variable.law) for variable in model.variables]
    shapes = (law.arguments[: 1 + (law.family == "Beta")] for law in laws if law.family in _WITH_A_SHAPE)
    links = (part.args for law in laws for part in walk(law) if type(part) in (exp, log, Phi))
    return not any(symbols_in(vector(arguments)) for arguments in (*shapes, *links))
