"""The names that a Naive Bayes page gives to its quantities. The checker says what each means."""

from fractions import Fraction

from sympy import Expr, S, Symbol

from symbayes.exact import number_text
from symbayes.model.naive_bayes.counts import Counts, Key, Kind
from symbayes.model.naive_bayes.settings import Settings
from symbayes.steps.nodes import Label, Named, Negation, Word, compare, named, node

ROW = Symbol("x")
TOTAL = named("n")
EVIDENCE = named("P", ROW)
PREDICTION = named("prediction")

BIN_SIGNS = {"≤ ": "<=", "> ": ">"}
"""How the levels at the two ends of a cut begin."""

_BARE_KINDS = (Kind.WORDS, Kind.WORD_PRESENCE, Kind.MULTINOMIAL)


def label(key: Key) -> Label:
    return Label(str(key))


def column_text(key: Key) -> str:
    """A column's name as a page prints it.

    The columns of an array, or of a file with no header, have numbers for names.
    """
    return f"x{key}" if not isinstance(key, str) else f"column {key}" if key.isdecimal() else key


def key_text(kind: Kind, key: Key) -> str:
    return str(key) if kind.learns_keys else column_text(key)


def column(key: Key) -> Label:
    return Label(column_text(key))


def size(cls: Key) -> Named:
    return named("n", label(cls))


def prior(cls: Key) -> Named:
    return named("P", label(cls))


def score(cls: Key) -> Named:
    return named("score", label(cls))


def posterior(cls: Key) -> Named:
    return named("P", label(cls), given=[ROW])


def expected_cost(called: Key) -> Named:
    return named("cost", label(called), given=[ROW])


def mean(key: Key, cls: Key) -> Named:
    return named("mean", column(key), given=[label(cls)])


def variance(key: Key, cls: Key) -> Named:
    return named("variance", column(key), given=[label(cls)])


def measured(key: Key, cls: Key) -> Named:
    """The name for the weight of a class's rows that have a number in this column."""
    return named("n", column(key), given=[label(cls)])


def density(key: Key, value: Fraction, cls: Key) -> Named:
    return named("f", compare(column(key), "=", Label(number_text(value))), given=[label(cls)])


def likelihood_ratio(top: Expr, bottom: Expr, times: Expr) -> Named:
    """The name for (top/bottom)^times."""
    return named("LR", top, bottom, times)


class FeatureNames:
    """The names of one discrete feature's counts and probabilities."""

    def __init__(self, counts: Counts, settings: Settings, name: Key) -> None:
        features = counts.features
        self.name, self.kind = name, features[name].kind
        is_bare = self.kind in _BARE_KINDS
        self._complement = settings.complement and self.kind in (Kind.WORDS, Kind.MULTINOMIAL)
        # A word is written without its column, which needs a subscript only if it could belong to another.
        self._sub = [column(name)] if is_bare and sum(t.kind in _BARE_KINDS for t in features.values()) > 1 else []

    def event(self, key: Key, present: bool = True) -> Expr:
        if self.kind is Kind.BERNOULLI:
            return compare(column(key), "=", S.One if present else S.Zero)
        if self.kind in _BARE_KINDS:
            event = Label(key_text(self.kind, key))
        elif (sign := str(key)[:2]) in BIN_SIGNS:
            event = compare(column(self.name), BIN_SIGNS[sign], Label(key[2:]))
        else:
            return compare(column(self.name), "=" if present else "!=", label(key))
        return event if present else node(Negation, event)

    def _given(self, cls: Key) -> list[Expr]:
        return [node(Negation, label(cls)) if self._complement else label(cls)]

    def count(self, key: Key, cls: Key) -> Named:
        return named("count", self.event(key), sub=self._sub, given=self._given(cls))

    def total(self, cls: Key) -> Named:
        return named("total", column(self.name), given=self._given(cls))

    def likelihood(self, key: Key, cls: Key, present: bool = True) -> Named:
        return named("P", self.event(key, present), sub=self._sub, given=self._given(cls))

    def all_absent(self, cls: Key) -> Named:
        """The name for the chance that the yes-or-no keys which the row lacks are all absent."""
        return named("P", Word("the rest absent"), sub=[column(self.name)], given=self._given(cls))
