"""What the user says about how a file is laid out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from symbayes.errors import InputError
from symbayes.options import choice, option

_DECIMALS = {None: "", ".": ".", ",": ",", "point": ".", "comma": ","}


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left as None is found from the file.

    >>> Reading(skip_lines="2, 7-9").skipped
    (range(2, 3), range(7, 10))
    """

    header: bool | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: str | None = None
    skip_lines: int | str | Iterable[int] | None = ()

    def __post_init__(self) -> None:
        if self.decimal not in _DECIMALS:
            marks = choice("decimal", ".") + " or " + choice("decimal", ",")
            raise InputError(f"{self.decimal!r} is not a decimal mark. Give " + marks + ".")
        object.__setattr__(self, "decimal", _DECIMALS[self.decimal] or None)
        object.__setattr__(self, "skip_lines", ",".join(map(_run_text, self.skipped)))

    @cached_property
    def skipped(self) -> tuple[range, ...]:
        """The runs of lines to leave out, counted from 1."""
        lines = "" if self.skip_lines is None else self.skip_lines
        listed = isinstance(lines, Iterable) and not isinstance(lines, str)
        text = ",".join(map(str, lines)) if listed else str(lines)  # type: ignore[arg-type]
        runs = []
        for item in text.split(",") if text else ():
            ends = re.fullmatch(r"\s*([1-9][0-9]{0,15})\s*(?:-\s*([0-9]{1,16})\s*)?", item)
            runs.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0))
            if not runs[-1]:
                raise InputError(option("skip-lines") + f" takes lines counted from 1, as in 2,3 or 2-5; not {text}.")
        return tuple(runs)

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"Skipped {lines_text(self.skipped)}, as asked.",) if self.skipped else ()


def _run_text(run: range) -> str:
    return f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0])


def lines_text(runs: Iterable[range]) -> str:
    text = ", ".join(map(_run_text, runs))
    return f"line {text}" if text.isdecimal() else f"lines {text}"
