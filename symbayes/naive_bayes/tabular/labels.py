"""Decides when two spellings are one label."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from symbayes.errors import InputError
from symbayes.options import choice
from symbayes.tables.cells import composed, quoted

Case = Literal["fold", "keep"] | None
_ALWAYS_FOLDED = frozenset({"true", "false", "yes", "no"})
_PRINTED = re.compile(r"-?\d{1,18}\.\d{6,18}(e\+0\d)?")  # as by C's printf, and so by NumPy
_OTHER_WIDTH = re.compile("[\u3000\uff01-\uffee]+")


def folded(label: str) -> str:
    """What is left of a label without its case, the width of its characters and a final point."""
    if not label.isascii():
        label = composed(_OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), label))
    return label.casefold().removesuffix(".") or label


def code_label(number: str, decimal_comma: bool) -> str:
    """A number's label, whichever program saved it.

    >>> code_label("1.0", False), code_label("2,0", True), code_label("2,5", True), code_label("1.10", False)
    ('1', '2', '2.5', '1.10')
    >>> code_label("3.000000", False), code_label("1.200000000000000000e+01", False), code_label("1.000", False)
    ('3', '12', '1.000')
    """
    if decimal_comma:
        number = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", number)
    if _PRINTED.fullmatch(number) and (value := Fraction(number)).denominator == 1:
        return str(value)
    return re.sub(r"^(-?\d+)\.0{0,2}$", r"\1", number)


def _amount(code: str) -> str:
    """A number less its currency sign and any last zeros after its mark."""
    return re.sub(r"(?<=\d\.\d)0$", "", code_label(code.strip("$€£¥₹ \xa0"), decimal_comma=True))


class LabelSet:
    """The labels of one column. Calling it gives the label that a text stands for.

    Among `numeric` codes, an unseen 1.0 stands for 1 and the other way round. So do $5 and 5, or 1,5 and 1.5.

    >>> label_of = LabelSet.found_in("windy", ["TRUE", "false", "True"], case=None)
    >>> label_of.labels, label_of("true"), label_of("calm")
    (('TRUE', 'false'), 'TRUE', 'calm')
    """

    def __init__(self, column: str, labels: Iterable[str], case: Case, *, numeric: bool = False) -> None:
        self._column, self._case = column, case
        self._same: dict[str, str] = {}
        self._first: dict[str, str] = {}
        for label in labels:
            self._add(label)
        self._codes = {_amount(label): label for label in self.labels} if numeric else {}

    @classmethod
    def found_in(cls, column: str, texts: Iterable[str], case: Case) -> "LabelSet":
        """The labels that some texts stand for, each in its first spelling."""
        labels = cls(column, (), case)
        for text in texts:
            labels._add(labels(text))
        return labels

    def _add(self, label: str) -> None:
        self._same.setdefault(composed(label), label)
        self._first.setdefault(folded(label), label)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._same.values())

    def __contains__(self, text: str) -> bool:
        return text in self._same

    def __call__(self, text: str, in_any_case: bool = False) -> str:
        if known := self._same.get(composed(text)):
            return known
        if self._codes and (code := self._same.get(code_label(text, True)) or self._codes.get(_amount(text))):
            return code
        first = self._first.get(folded(text), text)
        in_case = composed(first).casefold() == composed(text).casefold()
        if first == text or self._case == "fold" or (in_case and text.casefold() in _ALWAYS_FOLDED):
            return first
        if self._case == "keep":
            return text
        if in_any_case:
            return first
        how = "in case" if in_case else "by a final point" if first.endswith(".") != text.endswith(".") else "in width"
        raise InputError(
            f"Column {quoted(self._column)} has the labels {quoted(first)} and {quoted(text)}, which differ only "
            f"{how}. Pass " + choice("case", "fold") + " if they are one label, or " + choice("case", "keep")
            + " if they are two."
        )  # fmt: skip
