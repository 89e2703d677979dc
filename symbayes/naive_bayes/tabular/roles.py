"""The options, matched to a table's columns."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.options import EVERY_OTHER, Cut, FitOptions
from symbayes.naive_bayes.tabular.schema import AS_ASKED
from symbayes.options import option
from symbayes.tables import DataTable
from symbayes.tables.cells import quoted

TEXT_KINDS = (Kind.WORDS, Kind.WORDS_ONCE, Kind.WORD_PRESENCE)
NUMBER_KINDS = (Kind.GAUSSIAN, Kind.MULTINOMIAL)
_COMPATIBLE = {"cut", "one-hot", "kind"}


@dataclass(frozen=True)
class ColumnRole:
    """What the user said of one column. It is `named` if an option singles it out."""

    name: str
    use: Literal["feature", "target", "weight", "ignored", "not chosen"] = "feature"
    kind: Kind | None = None
    cut: Cut | None = None
    one_hot: bool = False
    named: bool = False

    @property
    def is_measured(self) -> bool:
        return self.use == "weight" or self.kind in NUMBER_KINDS or self.cut is not None

    @property
    def is_read(self) -> bool:
        return self.use not in AS_ASKED

    @property
    def may_have_labels(self) -> bool:
        return self.is_read and not self.is_measured and self.kind not in TEXT_KINDS


def assign_roles(table: DataTable, target: str, options: FitOptions) -> tuple[ColumnRole, ...]:
    """A role for each of the table's columns, in order."""
    kinds = {name: kind for name, kind in options.kinds.items() if name.strip() != EVERY_OTHER}
    others = next((kind for name, kind in options.kinds.items() if name not in kinds), None)
    mentions = {
        "target": [target],
        "weight": [] if options.weight is None else [options.weight],
        "ignore": options.ignore,
        "use": options.use,
        "kind": kinds,
        "cut": options.cuts,
        "one-hot": options.one_hot,
    }
    said: list[dict[str, str]] = [{} for _ in table.columns]
    for mention, names in mentions.items():
        for name in names:
            if said[table.index(name)].setdefault(mention, name) != name:
                raise InputError(option(mention) + f" names column {quoted(name)} twice. Give it once.")
    return tuple(_role(name, about, options, others) for name, about in zip(table.columns, said, strict=True))


def _role(name: str, about: dict[str, str], options: FitOptions, others: Kind | None) -> ColumnRole:
    kind = options.kinds[about["kind"]] if "kind" in about else None
    cut = options.cuts[about["cut"]] if "cut" in about else None
    is_used = "use" in about
    about = {mention: typed for mention, typed in about.items() if mention != "use" or "ignore" in about}
    in_two = cut in ("mean", 2) or (isinstance(cut, tuple) and len(cut) == 1)
    binary = kind is Kind.BERNOULLI and "one-hot" not in about and in_two
    if len(about) > 1 and not (about.keys() <= _COMPATIBLE and (kind in (None, Kind.CATEGORICAL) or binary)):
        named = reduce(lambda left, right: left + " and " + right, map(option, about))
        raise InputError(f"Column {quoted(name)} is named by " + named + ", which conflict. Keep one.")
    if "target" in about:
        return ColumnRole(name, "target")
    if "weight" in about or "ignore" in about:
        return ColumnRole(name, "weight" if "weight" in about else "ignored")
    if options.use and not is_used:
        return ColumnRole(name, "not chosen")
    return ColumnRole(name, "feature", kind if about else others, cut, "one-hot" in about, is_used or bool(about))
