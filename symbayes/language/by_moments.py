"""Reads a law that is given by its moments, such as `Beta(mean=0.3, sd=0.1)`, as the usual one."""

from fractions import Fraction

from sympy import Expr, Symbol

from symbayes.errors import InputError
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import NUMBER
from symbayes.model.families import FAMILIES
from symbayes.model.moments import MOMENTS, SOLVED, solution_for
from symbayes.steps.nodes import Law, law, number, substitute

_FAMILIES = {family for family, *_ in SOLVED}
_SYNONYMS = {"var": "variance", "std": "sd", "sigma": "sd", "σ": "sd", "mu": "mean", "μ": "mean"}
_NEEDS = {
    ("Beta", False): "0 < mean < 1 and 0 < sd^2 < mean*(1 - mean)",
    ("Beta", True): "the mean to lie strictly between 1/2 and the mode, and 0 < mode < 1",
    ("Gamma", False): "a positive mean and sd",
    ("Gamma", True): "0 < mode < mean, and a positive sd",
    ("InverseGamma", False): "a positive mean and sd",
}


def read_by_moments(formulas: FormulaReader, family: str, phrase: Phrase, usual: str) -> Law | None:
    """None if the call names no moment. `usual` is how the family is otherwise written."""
    entries = phrase.entries if family in _FAMILIES else []
    given = {_SYNONYMS.get(key, key): value for key, value in filter(None, map(keyword_of, entries))}
    if not (keys := [key for key in MOMENTS if key in given]):
        return None
    typed = law(family, [formulas.read(given[key], NUMBER) for key in keys], keys)
    if len(entries) != 2 or not (solution := solution_for(typed)):
        forms = (f"{family}({x}=..., {y}=...)".replace("variance", "sd") for own, x, y in SOLVED if own == family)
        first = next(entry.parts[0] for entry in entries if (keyword_of(entry) or ("", entry))[1] in given.values())
        raise formulas.error(f"Write {usual}, or by its moments {' or '.join(forms)}.", first)
    values = dict(zip(map(Symbol, keys), typed.arguments, strict=True))
    known = [_size(formulas, value) for value in typed.arguments]
    if "mode" in keys and None in known:
        raise formulas.error(f"Beside a mode, both moments of a {family} are plain numbers.", phrase)
    for x, formula in solution.items():
        values[x] = substitute(formula, values)
        known.append(size := _size(formulas, values[x]))
        values[x] = number(size) if isinstance(size, Fraction) else values[x]
    declared = FAMILIES[family]
    has_no_peak = "mode" in keys and family == "Beta" and any((size or 0) <= 1 for size in known[-2:])
    if has_no_peak or any(size is not None and size <= 0 for size in known):
        raise formulas.error(f"No {family} has these moments. It needs {_NEEDS[family, 'mode' in keys]}.", phrase)
    keywords = [x.name if x.name in declared.keywords else "" for x in declared.parameters]
    made = law(family, [values[x] for x in declared.parameters], keywords)
    formulas.lowered[made] = typed
    return made


def keyword_of(entry: Phrase) -> tuple[str, Phrase] | None:
    """The name and the value in `name=value`."""
    if entry.kind != "comparison" or len(entry.parts) != 3 or entry.parts[1].value != "=":
        return None
    return (entry.parts[0].word.casefold() if entry.parts[0].kind == "name" else ""), entry.parts[2]


def _size(formulas: FormulaReader, expr: Expr) -> Fraction | float | None:
    """Its value, if it is a constant. A division by zero counts as 0, which no parameter may be."""
    try:
        return formulas.scope.size(expr).value
    except InputError:
        return 0
