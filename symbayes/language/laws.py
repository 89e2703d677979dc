"""Reads a distribution: its family, and its arguments in the family's own order."""

import re
from collections.abc import Callable
from functools import cache

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.errors import LimitExceeded
from symbayes.language.ambiguities import refuse_as_count, refuse_dashes, refuse_mixed_shares
from symbayes.language.by_moments import keyword_of, read_by_moments
from symbayes.language.choices import chosen_law
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import LAW_NAMES, PI, Phrase
from symbayes.language.law_names import MEANT, PARAMETER_SYNONYMS, RECIPES
from symbayes.language.matrices import read_mean, read_symmetric
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER, literal
from symbayes.language.scope import nearest
from symbayes.language.source import formula_text
from symbayes.language.sums import summed
from symbayes.language.supports import support_of
from symbayes.language.tokens import DATA_VALUE, Token
from symbayes.model.built_laws import BUILT_LAWS
from symbayes.model.families import FAMILIES
from symbayes.steps.decimals import with_decimals
from symbayes.steps.nodes import Cases, Label, Law, Weighted, law, node, vector

_DEFAULTS = {("StudentT", "location"): S.Zero, ("StudentT", "scale"): S.One}
_LISTS = ("edges", "weights", "probabilities", "counts")
_UNBOUNDED = ("Density", "Mass", "Truncated", "Flat", "Jeffreys")
_ON_ANY_RANGE = ("Flat", "Jeffreys")
_ENTRIES = {"Table": 'Table("ill": 0.01, "well": 0.99)', "Mixture": "Mixture(Point(1/2): 1, Beta(10, 10): 1)"}
_MEAN_OF_LOGNORMAL = (
    "A LogNormal's mean is ambiguous. If m and s are the mean and sd of the logarithm, write "
    "LogNormal(meanlog=m, sdlog=s). If they are those of the variable itself, write "
    "LogNormal(meanlog=log(m^2/sqrt(m^2 + s^2)), sdlog=sqrt(log(1 + s^2/m^2)))."
)


def usage(family: str) -> str:
    """How a family is written.

    >>> usage("Gamma"), usage("Dirichlet")
    ('Gamma(shape, rate=... or scale=...)', 'Dirichlet([counts])')
    """
    if family in _ENTRIES:
        return _ENTRIES[family]
    if family in _ON_ANY_RANGE:
        return f"{family}() or {family}(lo, hi)"
    shown = [
        " or ".join(f"{name}=..." for name in names) if named else f"[{key}]" if key in _LISTS else key
        for key, (names, named) in _parameters(family).items()
    ]
    return f"{family}({', '.join(shown)})"


def _parameters(family: str) -> dict[str, tuple[list[str], bool]]:
    """Each parameter's spellings, and whether it must be named."""
    if family == "MultivariateNormal":
        return {"mean": (["mean"], False), "covariance": (["covariance", "precision"], True)}
    if family in BUILT_LAWS or family in _ON_ANY_RANGE:
        return {name: ([name], False) for name in BUILT_LAWS.get(family, ("lo", "hi"))}
    declared = FAMILIES[family]
    return {
        parameter.name: (
            [parameter.name, *(other.name for other, (same, _) in declared.spellings.items() if same == parameter)],
            parameter.name in declared.keywords,
        )
        for parameter in declared.parameters
    }


def _is_square(term: Phrase) -> bool:
    """Whether `term` is written as a square, perhaps over one divisor."""
    if (
        term.kind == "product"
        and len(term.parts) == 3
        and isinstance(sign := term.parts[1], Token)
        and sign.type == "/"
    ):
        term = term.parts[0]
    exponent = term.parts[2].ungrouped() if term.kind in ("power", "raised") else None
    return exponent is not None and exponent.kind == "number" and exponent.word == "2"


def names_a_law(phrase: Phrase) -> bool:
    """Whether `phrase` is a distribution, in a place where a formula could stand too."""
    if phrase.kind != "call" or (phrase.word in ("gamma", "sum") and len(phrase.entries) == 1):
        return False
    name = phrase.word.casefold()
    return name in LAW_NAMES or (name in MEANT and phrase.word not in ("exp", "B") and len(phrase.entries) > 1)


class LawReader:
    """Reads the distribution of `variable`, as it is declared or `claimed`.

    `prepare` sees each parameter's name and phrase before it is read.
    """

    def __init__(
        self,
        formulas: FormulaReader,
        variable: Symbol,
        prepare: Callable[[str, Phrase], None] | None = None,
        *,
        claimed: bool = False,
        may_be_jeffreys: bool = False,
    ) -> None:
        self.formulas = formulas
        self.variable = variable
        self.prepare = prepare
        self.claimed, self.may_be_jeffreys = claimed, may_be_jeffreys
        self.error = formulas.error

    def read(self, phrase: Phrase, depth: int = 0) -> Law:
        phrase = phrase.ungrouped()
        if 4 * depth > limits.NESTING:
            message = f"Distributions nest past the limit of {limits.NESTING // 4} levels."
            raise LimitExceeded(message, self.formulas.place(phrase))
        if phrase.kind == "cases":
            return self._chosen(phrase, depth)
        family = self._family(phrase)
        if family == "Jeffreys" and (depth or not self.may_be_jeffreys):
            advice = "Elsewhere write its formula, such as Beta(1/2, 1/2) or Density(1/x, 0, oo)."
            raise self.error(f"Jeffreys() is the whole prior of one variable with no index. {advice}", phrase)
        if family in _ON_ANY_RANGE:
            return self._flat(family, phrase)
        if made := read_by_moments(self.formulas, family, phrase, usage(family)):
            return made
        if family in _ENTRIES:
            made = law(family, self._entries(family, phrase, depth))
            self._check_one_row(made, made.arguments[0].args[1], len(made.arguments), phrase)
            return made
        given = self._match(family, phrase)
        if family == "MultivariateNormal":
            mean, (spelling, spread) = read_mean(self.formulas, given["mean"][1]), given["covariance"]
            return law(family, [mean, read_symmetric(self.formulas, spread, len(mean))], ["", spelling])
        arguments, keywords = [], []
        for parameter, (_, named) in _parameters(family).items():
            spelling, value = given.get(parameter, (parameter, None))
            keywords.append(spelling if named else "")
            if value is None:
                arguments.append(_DEFAULTS[family, parameter])
            else:
                arguments.append(self._argument(family, parameter, value, depth))
        made = law(family, arguments, keywords)
        self._check_shape(made, phrase)
        return summed(arguments[0], arguments[1], self.formulas.scope) if family == "Sum" else made

    def _chosen(self, phrase: Phrase, depth: int) -> Law:
        formulas, laws, events, rest = self.formulas, [], [], phrase
        while rest.kind == "cases":
            events.append(formulas.read(rest.parts[1], EVENT))
            laws.append(self.read(rest.parts[3], depth + 1))
            rest = rest.parts[5].ungrouped()
        laws.append(self.read(rest, depth + 1))
        supports = [support_of(each, formulas.scope) for each in laws]
        if len({(support.labelled, support.length) for support in supports}) > 1:
            raise self.error("The alternatives must be all over numbers, labels, or vectors of one length.", phrase)
        made = chosen_law(laws, [*events, S.true], formulas.scope)
        typed = node(Cases, *map(vector, zip(laws, [*events, S.true], strict=True)))
        formulas.lowered[made] = formulas.as_typed(typed, {})
        return made

    def _flat(self, family: str, phrase: Phrase) -> Law:
        """Jeffreys' prior stands as a flat one until the rest of the model has been read."""
        ends = [S.NegativeInfinity, S.Infinity]
        if phrase.entries:
            given = self._match(family, phrase)
            ends = [self._argument(family, end, given[end][1], 0) for end in ("lo", "hi")]
        made = law("Density", [S.One, *ends])
        self.formulas.lowered[made] = made if family == "Flat" else law(family, [])
        return made

    def _family(self, phrase: Phrase) -> str:
        if phrase.kind not in ("call", "name"):
            if phrase.kind == "product" and self.formulas.typed(phrase.parts[0]).casefold() == "iid":
                raise self.error("Leave out iid: the draws on an observe line are independent.", phrase.parts[0])
            raise self.error(
                "A distribution is needed here, such as Beta(1, 1). For a formula write Density(formula, lo, hi), for "
                "one value Point(x), and for a weighted sum Mixture(A: weight, B: weight).",
                phrase,
            )
        name = "normal" if phrase.word == "N" else phrase.word.casefold()
        if phrase.word == "N" and ("N" in self.formulas.scope.meanings or "N" in self.formulas.scope.declared_on):
            raise self.error(f"N is a name in this model. For the distribution, write {usage('Normal')}.", phrase)
        if name not in LAW_NAMES:
            meant = MEANT.get(name) or nearest(name, LAW_NAMES.values())
            advice = f"Did you mean {usage(meant)}?" if meant else f"Choose from {', '.join(LAW_NAMES.values())}."
            if recipe := RECIPES.get(name.replace("_", "")):
                advice = f"Write it as {recipe.format(x=self.variable.name)}."
            raise self.error(f"Unknown distribution {phrase.word[:60]}. {advice}", phrase.parts[0])
        if name == "sum" and phrase.kind == "call" and len(phrase.entries) == 1:
            advice = f"For the total of a list, write a definition: {self.variable.name} = sum(...)"
            raise self.error(f"Sum is written {usage('Sum')}. {advice}", phrase)
        if phrase.kind == "name" or phrase.condition:
            raise self.error(f"{LAW_NAMES[name]} is written {usage(LAW_NAMES[name])}.", phrase)
        return LAW_NAMES[name]

    def _match(self, family: str, phrase: Phrase) -> dict[str, tuple[str, Phrase]]:
        """The spelling and the value given for each parameter."""
        parameters = _parameters(family)
        spellings = {name: parameter for parameter, (names, _) in parameters.items() for name in names}
        advice = f"Write {usage(family)}."
        given: dict[str, tuple[str, Phrase]] = {}
        unnamed = []
        for entry in phrase.entries:
            if (named := keyword_of(entry)) is None:
                unnamed.append(entry)
                continue
            key, (spelling, value) = entry.parts[0], named
            if (family, spelling) == ("LogNormal", "mean") and not self.formulas.scope.saved:
                raise self.error(_MEAN_OF_LOGNORMAL, key)
            spelling = PARAMETER_SYNONYMS.get((family, spelling), spelling)
            if spelling not in spellings:
                raise self.error(f"{family} has no parameter {self.formulas.typed(key)}. {advice}", key)
            if spellings[spelling] in given:
                raise self.error(f"{spelling} repeats {given[spellings[spelling]][0]}. {advice}", key)
            given[spellings[spelling]] = spelling, value
        free = [parameter for parameter in parameters if parameter not in given]
        self.formulas.check_commas(phrase, surplus=len(unnamed) > len(free))
        if len(unnamed) > len(free):
            if re.search("[0-9],[0-9]", self.formulas.typed(phrase)):
                advice += " Write decimals with a point (0.5), and thousands with no comma."
            raise self.error(f"{family} has too many arguments. {advice}", phrase)
        for parameter, entry in zip(free, unnamed, strict=False):
            if parameters[parameter][1] and not (parameter == "variance" and self._is_variance(entry)):
                choices = " or ".join(f"{name}={self.formulas.typed(entry)}" for name in parameters[parameter][0])
                raise self.error(f"Books disagree on this parameter of {family}, so name it: {choices}.", entry)
            given[parameter] = parameter, entry
        for parameter in free[len(unnamed) :]:
            if (family, parameter) not in _DEFAULTS:
                if unnamed and unnamed[-1].kind == "product":
                    advice += " Separate the arguments with commas."
                if parameter == "start":
                    advice = "Add start=0 to count the failures before the first success, or start=1 to count trials."
                raise self.error(f"{family} is missing its {parameter}. {advice}", phrase)
        return given

    def _is_variance(self, spread: Phrase) -> bool:
        """Whether a normal's unnamed spread can only be its variance: 1, `6^2`, `s^2/n` or a sum of squares."""
        spread = spread.ungrouped()
        if spread.kind == "number":
            return literal(spread.word) is S.One
        terms = spread.parts[::2] if spread.kind == "sum" else [spread]
        return all(map(_is_square, terms))

    def _argument(self, family: str, parameter: str, phrase: Phrase, depth: int) -> Expr:
        if parameter == "distribution":
            return self.read(phrase, depth + 1)
        if parameter == "formula":
            return self.density(phrase)
        if self.prepare:
            self.prepare(parameter, phrase)
        if parameter in ("n", "successes", "count") or family == "DiscreteUniform":
            refuse_as_count(self.formulas, phrase)
        if parameter in _LISTS:
            refuse_mixed_shares(self.formulas, phrase.entries if phrase.kind == "list" else [])
            return self._numbers(family, phrase)
        if parameter == "x":
            refuse_dashes(self.formulas, self.variable.name, phrase)
            return self.formulas.read(phrase, NUMBER, LABEL)
        return self.formulas.read(phrase, NUMBER, infinite=family in _UNBOUNDED)

    def density(self, phrase: Phrase) -> Expr:
        """A formula in the variable being declared."""
        scope = self.formulas.scope
        outside = scope.meanings
        scope.meanings = {self.variable.name: self.variable} | outside
        self.formulas.in_density = True
        try:
            formula = self.formulas.read(phrase, NUMBER)
        finally:
            self.formulas.in_density = False
            scope.meanings = outside
        return formula

    def _numbers(self, family: str, phrase: Phrase) -> Expr:
        if phrase.kind == "data":  # counted before it is read, which for 10⁶ different numbers takes seconds
            self._check_count(family, phrase.word.count(","), phrase)
        items = self.formulas.read(phrase, LIST)
        self._check_count(family, len(items.args), phrase)
        if not items.args or self.formulas.sort(items[0]) != NUMBER or {S.Infinity, S.NegativeInfinity} & set(items):
            raise self.error("A list of finite numbers is needed here, such as [1, 2, 3].", phrase)
        return items

    def _check_count(self, family: str, cases: int, at: Phrase) -> None:
        most = limits.LISTED_CASES if family in ("Table", "Categorical") else limits.CASES
        if cases > most + (family == "Histogram"):  # which has one more edge than it has bins
            raise LimitExceeded(f"This is past the limit of {most:,} cases.", self.formulas.place(at))

    def _entries(self, family: str, phrase: Phrase, depth: int) -> list[Expr]:
        if [entry.kind for entry in phrase.entries] == ["data"] and phrase.entries[0].word[0] != "[":
            return self._plain_entries(phrase.entries[0])
        self._check_count(family, len(phrase.entries), phrase)
        self.formulas.check_commas(phrase, surplus=len({entry.kind == "entry" for entry in phrase.entries}) > 1)
        refuse_mixed_shares(self.formulas, [entry.parts[2] for entry in phrase.entries if entry.kind == "entry"])
        entries, kinds = [], set()
        for entry in phrase.entries or [phrase]:
            if entry.kind != "entry":
                raise self.error(f"Each entry of a {family} has a colon and a weight: {usage(family)}.", entry)
            value, _, weight = entry.parts
            if family == "Mixture":
                chosen = self.read(value, depth + 1)
                support = support_of(chosen, self.formulas.scope)
                kinds.add((support.labelled, support.length))
            elif value.kind == "name" and self._is_bare_word(value.word):
                raise self.error(f'Unknown name {value.word}. A label needs double quotes: "{value.word}".', value)
            else:
                chosen = self._argument(family, "x", value, depth)
                kinds.add((self.formulas.sort(chosen) == LABEL, None))
            if len(kinds) > 1:
                raise self.error(f"A {family} is over only numbers, only labels, or vectors of one length.", value)
            entries.append(node(Weighted, chosen, self._argument(family, "weight", weight, depth)))
        return entries

    def _plain_entries(self, phrase: Phrase) -> list[Expr]:
        """Those of a long Table, which is one token."""
        texts = DATA_VALUE.findall(phrase.word)
        self._check_count("Table", len(texts) // 2, phrase)
        self.formulas.scope.count_values(len(texts))
        values, weights = (list(map(cache(literal), texts[side::2])) for side in (0, 1))
        if not all(weight.is_Rational for weight in weights):
            raise self.error("Each weight of a Table is a number.", phrase)
        if not all(value.is_Rational for value in values) and any(type(value) is not Label for value in values):
            raise self.error("A Table is over only numbers, or only labels.", phrase)
        return [node(Weighted, *entry) for entry in zip(values, weights, strict=True)]

    def _is_bare_word(self, word: str) -> bool:
        scope = self.formulas.scope
        return not self.prepare and not nearest(word, [*scope.meanings, *scope.declared_on, *PI])

    def _check_one_row(self, made: Law, weight: Expr, rows: int, at: Phrase) -> None:
        """Refuses a lone weight other than 1, which would be normalised to 1. A claim is left for marking."""
        if rows == 1 and not self.claimed and not self.formulas.scope.saved and self.formulas.exact(weight) != 1:
            share = formula_text(with_decimals(weight))
            raise self.error(
                f"This {made.family} has one entry, so its weight {share} is ambiguous. If that is its probability, "
                "add an entry for each other case. "
                "If it is certain, give it the weight 1.",
                at,
            )

    def _check_sum(self, count: Expr, term: Law, at: Phrase) -> None:
        support, exact = support_of(term, self.formulas.scope), self.formulas.exact(count)
        if support.labelled or support.length:
            raise self.error("A Sum adds single numbers, and not labels or vectors.", at)
        if exact is not None and (exact < 0 or exact.denominator > 1):
            raise self.error(f"A Sum's count is a whole number, 0 or more, not {formula_text(count)}.", at)

    def _check_shape(self, made: Law, at: Phrase) -> None:
        first, last = made.arguments[0], made.arguments[-1]
        if made.family == "Categorical":
            self._check_one_row(made, first[0], len(first), at)
        if made.family == "Sum":
            self._check_sum(first, last, at)
        if made.family == "Histogram" and len(first) != len(last) + 1:
            raise self.error(f"A Histogram has one more edge than weights, not {len(first)} and {len(last)}.", at)
        if made.family in ("Dirichlet", "Multinomial") and len(last) < 2:
            raise self.error(f"{made.family} needs a list of at least two numbers.", at)
        if made.family == "Truncated":
            support = support_of(first, self.formulas.scope)
            if support.labelled or support.length:
                raise self.error("Only a distribution of single numbers can be truncated.", at)
