"""What the user says about a table and its model, checked before any row is read."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.files import check_input, read_input
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.labels import Case
from symbayes.naive_bayes.tabular.scoring import Scoring
from symbayes.naive_bayes.tabular.words import WordRules, split_words
from symbayes.options import option
from symbayes.tables.arrays import text_array
from symbayes.tables.cells import one_of, quoted
from symbayes.tables.frames import cell_text

Cut = tuple[Fraction, ...] | Literal["mean"] | int
"""The points at which to cut, or the mean, or the number of equal groups to cut into."""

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
    use: tuple[str, ...] = ()
    wording: WordRules = field(default_factory=WordRules)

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
        use: str | Iterable[str] | None = (),
        ngrams: int = 1,
        min_count: int = 1,
        stop_words: object = None,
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
            () if use is None else _texts(use),
            WordRules(
                _whole(ngrams, option("ngrams"), 1, limits.NGRAMS),
                _whole(min_count, option("min-count"), 1),
                _stop_words(stop_words),
            ),
        )


def _by_column(values: Mapping[str, Any] | None, name: str) -> Mapping[str, Any]:
    if not isinstance(values, Mapping | None):
        raise InputError(f"{name} must be a dict keyed by column, not {values!r}.")
    return values or {}


def _listed(values: object) -> list[object]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _texts(values: object) -> tuple[str, ...]:
    return tuple(map(cell_text, _listed(values)))


def _whole(value: object, name: str, least: int, limit: int | None = None) -> int:
    number = to_fraction(value, name)
    if number.denominator > 1 or number < least:
        raise InputError(name + f" must be a whole number, {least} or more, not {value}.")
    if limit and number > limit:
        raise LimitExceeded(name + f" is past the limit of {limit:,}.")
    return int(number)


def _stop_words(source: object) -> tuple[str, ...]:
    """The words of a file or a list, split as any text is."""
    if isinstance(source, str | os.PathLike):
        check_input(source)
        name, content = read_input(source)
        try:
            source = [content.decode()]
        except UnicodeDecodeError:
            raise InputError(f"The stop words in {name} are not UTF-8 text. Save them as UTF-8.") from None
    return tuple(sorted(filter(None, split_words(text_array(_texts(source))).keys))) if source is not None else ()


def _cut(column: str, cut: object) -> Cut:
    word = cut.strip().lower() if isinstance(cut, str) else ""
    if word in ("mean", "median"):
        return "mean" if word == "mean" else 2
    if groups := re.fullmatch(r"quantiles?\s*:(.*)", word):
        return _whole(groups[1], f"The number of quantile groups of {quoted(column)}", 2, limits.QUANTILES)
    name = f"A cut of {quoted(column)}, unless it is mean, median or such as quantiles:4,"
    points = [to_fraction(point, name) for point in _listed(cut)]
    if not points or len(set(points)) < len(points):
        raise InputError(f"The cuts of {quoted(column)} must be one or more different numbers, such as 60,80.")
    return tuple(sorted(points))
