"""Decides when two spellings are one label."""

import re
from collections.abc import Iterable
from typing import Literal

from symbayes.errors import InputError
from symbayes.options import choice
from symbayes.tables.cells import composed, quoted

Case = Literal["fold", "keep"] | None
_ALWAYS_FOLDED = frozenset({"true", "false", "yes", "no"})


def folded(label: str) -> str:
    return composed(label).casefold()


def _less_zeros(code: str) -> str:
    """A number less its currency sign and any last zeros after its mark, with a point for a decimal comma."""
    plain = re.sub(r"(?<=\d),(?=\d\d?$)", ".", code.strip("$€£¥₹ \xa0"))
    return re.sub(r"(?<=\d)\.0{1,2}$|(?<=\d\.\d)0$", "", plain)


class LabelSet:
    """The labels of one column, each in its first spelling. Calling it gives the label that a text stands for.

    Among `numeric` codes, an unseen 1.0 stands for 1 and the other way round: pandas saves a column either way.
    So do $5 and 5, or 1,5 and 1.5.

    >>> label_of = LabelSet("windy", ["TRUE", "false", "True"], case=None)
    >>> label_of.labels, label_of("true"), label_of("calm")
    (('TRUE', 'false'), 'TRUE', 'calm')
    """

    def __init__(self, column: str, texts: Iterable[str], case: Case, *, numeric: bool = False) -> None:
        self._column, self._case = column, case
        self._codes: dict[str, str] = {}
        self._first: dict[str, str] = {}
        self._same: dict[str, str] = {}
        labels: dict[str, None] = {}
        for text in texts:
            self._first.setdefault(folded(text), text)
            self._same.setdefault(composed(text), text)
            labels[self(text)] = None
        self.labels = tuple(labels)
        if numeric:
            self._codes = {_less_zeros(label): label for label in self.labels}

    def __contains__(self, text: str) -> bool:
        return text in self._same

    def __call__(self, text: str, in_any_case: bool = False) -> str:
        text = self._same.get(composed(text)) or (self._codes.get(_less_zeros(text), text) if self._codes else text)
        key = folded(text)
        first = self._first.get(key, text)
        if first == text or self._case == "fold" or key in _ALWAYS_FOLDED or (in_any_case and not self._case):
            return first
        if self._case == "keep":
            return text
        raise InputError(
            f"Column {quoted(self._column)} has the labels {quoted(first)} and {quoted(text)}, which differ only in "
            "case. Pass "
            + choice("case", "fold")
            + " if they are one label, or "
            + choice("case", "keep")
            + " if they are two."
        )
