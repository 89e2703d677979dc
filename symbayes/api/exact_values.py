"""Dicts of exact values, such as a posterior or a column's table, that display as decimals."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from symbayes.lock import exclusive

if TYPE_CHECKING:
    import pandas

_DIGITS, _MOST_ROWS, _MOST_TABLES, _SHORT_FRACTION = 4, 30, 20, 10**4


@exclusive
def _decimal(value: Fraction) -> str:
    from symbayes.writing.rounding import round_fraction

    return round_fraction(value, _DIGITS)


class ExactValues(dict[Any, Any]):
    """Exact values that display as decimals. `decimals` has those of any that are not Fractions.

    >>> values = ExactValues({"no": Fraction(1, 3), "yes": Fraction(2, 3)})
    >>> values, values["no"]
    ({'no': 0.3333, 'yes': 0.6667}, Fraction(1, 3))
    """

    def __init__(self, values: Mapping[Any, Any], decimals: Mapping[Any, str] | None = None) -> None:
        super().__init__(values)
        self._decimals = decimals or {}

    def _text(self, key: Any) -> str:
        return self._decimals.get(key) or _decimal(self[key])

    def __repr__(self) -> str:
        items = [f"{key!r}: {self._text(key)}" for key in islice(self, _MOST_ROWS)]
        return f"{{{', '.join(items + [f'… {len(self) - _MOST_ROWS:,} more'] * (len(self) > _MOST_ROWS))}}}"


class ColumnTable(dict[Any, ExactValues]):
    """One column's table: class, then level, to its exact value."""

    def __init__(self, name: str, table: Mapping[Any, Mapping[str, Fraction]]) -> None:
        super().__init__({cls: ExactValues(values) for cls, values in table.items()})
        self.name = name

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each level and a column for each class. It holds Fractions, and displays them as decimals."""
        import pandas

        return exact_frame(pandas.DataFrame({cls: dict(values) for cls, values in self.items()}).rename_axis(self.name))

    def _levels(self) -> tuple[list[str], list[str]]:
        """The levels to display, and a line about any others."""
        levels = list(next(iter(self.values())))
        return levels[:_MOST_ROWS], [f"… and {len(levels) - _MOST_ROWS:,} more rows."] * (len(levels) > _MOST_ROWS)

    def __repr__(self) -> str:
        levels, more = self._levels()
        columns = [[self.name, *levels], *([str(cls), *map(values._text, levels)] for cls, values in self.items())]
        padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns]
        return "\n".join([*("  ".join(row).rstrip() for row in zip(*padded, strict=True)), *more])

    @exclusive
    def _repr_markdown_(self) -> str:
        from symbayes.render.markdown import escaped

        def cell(value: Fraction) -> str:
            is_short = 1 < value.denominator < _SHORT_FRACTION and abs(value.numerator) < _SHORT_FRACTION
            return _decimal(value) + (rf" ($\tfrac{{{value.numerator}}}{{{value.denominator}}}$)" if is_short else "")

        def plain(text: object) -> str:
            return escaped(" ".join(str(text).split()))

        levels, more = self._levels()
        rows = [list(map(plain, (self.name, *self))), [":--"] * (len(self) + 1)]
        rows += [[plain(level), *(cell(values[level]) for values in self.values())] for level in levels]
        return "\n\n".join(["\n".join(f"| {' | '.join(row)} |" for row in rows), *more])


class Tables(dict[str, ColumnTable]):
    """Each column's table."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each column and level, and a column for each class. It holds Fractions, and displays decimals."""
        import pandas

        frames = {name: table.to_pandas() for name, table in self.items()}
        return exact_frame(pandas.concat(frames, names=["column", "level"]))

    def _joined(self, show: Any) -> str:
        more = [f"… and {len(self) - _MOST_TABLES:,} more columns."] * (len(self) > _MOST_TABLES)
        return "\n\n".join([*map(show, islice(self.values(), _MOST_TABLES)), *more])

    def __repr__(self) -> str:
        return self._joined(repr)

    def _repr_markdown_(self) -> str:
        return self._joined(ColumnTable._repr_markdown_)


def exact_frame(frame: "pandas.DataFrame") -> "pandas.DataFrame":
    """The same frame of exact values, which displays as floats."""
    return _frame_class()(frame)


@cache
def _frame_class() -> Any:
    import pandas

    class ExactFrame(pandas.DataFrame):
        @property
        def _constructor(self) -> Any:
            return ExactFrame

        def _floats(self) -> Any:
            return pandas.DataFrame(self).map(_as_float)

        def __repr__(self) -> str:
            return repr(self._floats())

        def _repr_html_(self) -> Any:
            return self._floats()._repr_html_()

        def __reduce__(self) -> tuple[Any, ...]:
            return exact_frame, (pandas.DataFrame(self),)

    return ExactFrame


@exclusive
def _as_float(value: Any) -> Any:
    from symbayes.model.naive_bayes.exact_array import quotient

    if isinstance(value, Fraction):
        return quotient(value.numerator, value.denominator)
    return float(value) if hasattr(value, "evalf") else value
