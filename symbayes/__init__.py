"""Exact Bayesian inference that shows its work."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "CheckFailed": "errors",
    "InputError": "errors",
    "LimitExceeded": "errors",
    "SymbayesError": "errors",
    "Unsupported": "errors",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
    return getattr(import_module(f"symbayes.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
