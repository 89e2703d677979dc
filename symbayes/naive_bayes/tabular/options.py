"""What the user says about a table and its model, checked before any row is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from symbayes.errors import InputError
from symbayes.exact import to_fraction
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.labels import Case
from symbayes.naive_bayes.tabular.scoring import Scoring
from symbayes.options import option
from symbayes.tables.cells import one_of, quoted
from symbayes.tables.frames import cell_text

Cut = tuple[Fraction, ...] | Literal["mean"]
KINDS = tuple(kind for kind in Kind if kind is not Kind.ONE_HOT)
EVERY_OTHER = "*"
_CASES: tuple[Literal["fold", "keep"], ...] = ("fold", "keep")


@dataclass(frozen=True)
class FitOptions:
    """The options of `symbayes nb` that shape a model. Columns are named as the user typed them."""

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    cuts: Mapping[str, Cut] = field(default_factory=dict)
    one_hot: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    weight: str | None = None
    missing: tuple[str, ...] = ()
    case: Case = None
    scoring: Scoring = field(default_factory=Scoring)

    @classmethod
    def checked(
        cls,
        *,
        kinds: Mapping[str, str] | None = None,
        cuts: Mapping[str, object] | None = None,
        one_hot: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        weight: str | None = None,
        missing: str | Iterable[str] = (),
        case: str | None = None,
        **scoring: Any,
    ) -> "FitOptions":
        """Makes options from loosely typed values, or refuses them.

        >>> FitOptions.checked(alpha=0.5, cuts={"age": [65, 18]}).cuts
        {'age': (Fraction(18, 1), Fraction(65, 1))}
        """
        return cls(
            {str(name): one_of(kind, KINDS, option("kind")) for name, kind in _by_column(kinds, "kinds").items()},
            {str(name): _cut(str(name), cut) for name, cut in _by_column(cuts, "cuts").items()},
            _texts(one_hot),
            _texts(ignore),
            None if weight is None else str(weight),
            _texts(missing),
            None if case is None else one_of(case, _CASES, option("case")),
            Scoring.checked(**scoring),
        )


def _by_column(values: Mapping[str, Any] | None, name: str) -> Mapping[str, Any]:
    if not isinstance(values, Mapping | None):
        raise InputError(f"{name} must be a dict keyed by column, not {values!r}.")
    return values or {}


def _listed(values: object) -> list[object]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _texts(values: object) -> tuple[str, ...]:
    return tuple(map(cell_text, _listed(values)))


def _cut(column: str, cut: object) -> Cut:
    if isinstance(cut, str) and cut.strip().lower() == "mean":
        return "mean"
    points = [to_fraction(point, f'A cut of {quoted(column)}, unless it is "mean",') for point in _listed(cut)]
    if not points or len(set(points)) < len(points):
        raise InputError(f"The cuts of {quoted(column)} must be one or more different numbers, such as 60,80.")
    return tuple(sorted(points))
