"""Reads `summary(n=…, mean=…, sd=…)` as the totals of a sample, where those are all that its likelihood needs."""

from fractions import Fraction

from sympy import Expr, S, Symbol

from symbayes.language.by_moments import keyword_of
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import NUMBER
from symbayes.language.source import formula_text
from symbayes.language.sufficiency import NoStatistic, factorised, total_by_powers
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Draw, Observation, SampleSummary, Variable
from symbayes.steps.nodes import Totals, add, mul, node, number, power, ratio, substitute, subtract, vector
from symbayes.values.region import Undecided

_USAGE = "summary(n=32, mean=1.013, sd=0.24), or summary(n=10, sum=23)"
_KEYS = ("n", "mean", "sum", "sd", "variance", "min", "max")
_SYNONYMS = {"size": "n", "total": "sum", "var": "variance", "std": "sd", "s": "sd"}
_LIST = "List the values, or give a tally."


def is_a_summary(formulas: FormulaReader, data: Phrase) -> bool:
    return data.kind == "call" and data.word == "summary" and "summary" not in formulas.scope.meanings


class SummaryReader:
    """`given` has each statistic as it was typed, and `powers` the totals of 1, y and, if it is known, y²."""

    def __init__(self, formulas: FormulaReader, variable: Variable, call: Phrase, size: Expr) -> None:
        self.formulas, self.scope, self.variable, self.call = formulas, formulas.scope, variable, call
        self.law, self.name = self.scope.unfold(variable.law), variable.symbol.name
        self.given = {key: size if key == "n" else self._number(value) for key, value in statistics_in(formulas, call)}
        known = {key: self.scope.unfold(value) for key, value in self.given.items()}
        n, total = known["n"], self._worked(known["sum"] if "sum" in known else mul(known["n"], known.get("mean", X)))
        self.powers, self.ends = [n], (known.get("min"), known.get("max"))
        if known.keys() & {"mean", "sum"}:
            self.powers.append(total)
        if known.keys() & {"sd", "variance"}:
            spread = known["variance"] if "variance" in known else power(known["sd"], S(2))
            self.powers.append(self._worked(add(mul(subtract(n, S.One), spread), ratio(power(total, S(2)), n))))

    def _number(self, phrase: Phrase) -> Expr:
        value = self.formulas.read(phrase, NUMBER)
        if self.scope.variables_in(value):
            raise self.formulas.error("A summary holds known numbers, and nothing random.", phrase)
        return value

    def _worked(self, formula: Expr) -> Expr:
        exact = self.formulas.exact(formula)
        return formula if exact is None else number(exact)

    def _refuse(self, message: str) -> Exception:
        return self.formulas.error(message, self.call)

    def observation(self) -> Observation:
        family = FAMILIES.get(self.law.family)
        if family is None:
            raise self._refuse(f"A summary is for draws from one named family, such as Normal or Poisson. {_LIST}")
        values = family_arguments(family, self.law) | {X: self.variable.symbol}
        density, lo, hi = (substitute(part, values) for part in (family.density, family.lo, family.hi))
        self._check_possible(lo, hi, family.discrete)
        n, *totals = self.powers
        if totals and family.name == "Bernoulli":
            counts = {S.One: totals[0], S.Zero: self._worked(subtract(n, totals[0]))}
            draws, is_whole = tuple(Draw(*entry) for entry in counts.items() if entry[1] != 0), True
        else:
            outcome, is_whole = self._totals(density, lo, hi)
            draws = (Draw(outcome, n),)
        summary = SampleSummary(tuple(self.given.items()), tuple(self.powers), is_whole)
        return Observation(self.variable, draws, self.formulas.place(self.call), summary=summary)

    def _check_possible(self, lo: Expr, hi: Expr, is_discrete: bool) -> None:
        exact = {key: self.formulas.exact(value) for key, value in self.given.items()}
        n, total, *_ = (*map(self.formulas.exact, self.powers), None)
        if n is not None and n < 2:
            raise self._refuse(f"A summary is of two or more draws. For one, write observe {self.name} = ...")
        if any((exact.get(key) or 0) < 0 for key in ("sd", "variance")):
            raise self._refuse("A sample's spread cannot be negative.")
        if is_discrete and total is not None and total.denominator > 1:
            advice = "If the mean was rounded, give sum= in its place."
            raise self._refuse(f"{self.name} is a whole number, but its sum is {formula_text(number(total))}. {advice}")
        mean: Fraction | None = None if n is None or total is None else total / n
        low, high = (None if end.is_infinite else self.formulas.exact(end) for end in (lo, hi))
        chain = [x for x in (low, exact.get("min"), mean, exact.get("max"), high) if x is not None]
        if chain != sorted(chain) or (not is_discrete and mean is not None and mean in (low, high)):
            raise self._refuse(f"No sample of {self.name} has this summary, within the range of a {self.law.family}.")

    def _totals(self, density: Expr, lo: Expr, hi: Expr) -> tuple[Expr, bool]:
        """The outcome, and whether it fixes every factor. One that is free of the unknowns may be left open."""
        y, unknowns = self.variable.symbol, {x for v in self.scope.variables_in(self.law) for x in v.components}
        try:
            powers, rest = factorised(density, [y], unknowns)
        except (NoStatistic, Undecided):
            raise self._refuse(f"No summary suffices for a {self.law.family} with these unknowns. {_LIST}") from None
        n, known = self.powers[0], list(self.powers)
        known += [self._worked(ratio(power(known[1], S(2)), n))] if len(known) == 2 else []  # as if it had no spread
        factors, is_whole = [], rest == 1
        for base, multiple, kernel in powers:
            if (total := total_by_powers(kernel, y, self.powers)) is None:
                if vector((base, multiple)).has(*unknowns):
                    raise self._refuse(self._lacking(kernel, y))
                total, is_whole = total_by_powers(kernel, y, known) or S.Zero, False
            factors.append(vector((base, multiple, kernel, self._worked(total))))
        factors += [vector((rest, S.One))] * (rest != 1)
        ends = []
        for key, end, extreme in zip(("min", "max"), (lo, hi), self.ends, strict=True):
            if end.has(*unknowns) and extreme is None:
                raise self._refuse(f"This summary does not suffice: the range of {self.name} is unknown. Add {key}=.")
            ends.append(extreme if end.has(*unknowns) else end)
        return node(Totals, vector(()), vector(factors), *ends), is_whole

    def _lacking(self, kernel: Expr, y: Symbol) -> str:
        is_a_square = total_by_powers(kernel, y, [S.One] * 3) is not None
        advice = _LIST if not is_a_square else "Add sd=." if self.powers[1:] else "Add mean= or sum=."
        return f"This summary does not suffice: the likelihood needs sum({formula_text(kernel)}). {advice}"


def statistics_in(formulas: FormulaReader, call: Phrase) -> list[tuple[str, Phrase]]:
    """Each statistic's name and its value, with the size first."""
    found: dict[str, Phrase] = {}
    for entry in call.entries:
        typed, value = keyword_of(entry) or ("", entry)
        if (key := _SYNONYMS.get(typed, typed)) not in _KEYS or key in found:
            raise formulas.error(f"A summary names each of its numbers once: {_USAGE}.", entry)
        found[key] = value
    centres, spreads = (found.keys() & pair for pair in (("mean", "sum"), ("sd", "variance")))
    if "n" not in found or len(found) < 2 or len(centres) > 1 or len(spreads) > len(centres) or call.condition:
        raise formulas.error(f"A summary has n, then a mean or a sum, and perhaps an sd: {_USAGE}.", call)
    return [(key, found[key]) for key in _KEYS if key in found]
