"""Reads `decide buy in [0, 1]`: a variable whose value a question fixes, or chooses."""

from sympy import S

from symbayes import limits
from symbayes.errors import LimitExceeded
from symbayes.language.formulas import FormulaReader
from symbayes.language.reader import LIST
from symbayes.language.source import formula_text
from symbayes.language.statements import ModelStatement
from symbayes.steps.nodes import Label, Weighted, law, node, number, vector

_MOST = limits.CASES // 10


def read_decision(formulas: FormulaReader, statement: ModelStatement) -> str:
    """Declares it, and gives its line of text. Its law gives each option one weight, which no answer depends on."""
    name, phrases = statement.head, statement.phrases
    formulas.check_new(name)
    if phrases[1:]:
        lo, hi = (formulas.exact(formulas.read(end)) for end in phrases)
        is_a_range = lo is not None and hi is not None and lo.denominator == hi.denominator == 1
        typed = list(map(number, range(int(lo), min(int(hi), int(lo) + _MOST) + 1))) if is_a_range else []  # type: ignore[arg-type]
    else:
        typed = list(formulas.read(phrases[0], LIST))
    options = [x if (exact := formulas.exact(x)) is None else number(exact) for x in typed]
    if len(set(options)) < max(2, len(options)) or not all(x.is_Rational or type(x) is Label for x in options):
        raise formulas.error('The options are two or more different numbers or labels: ["buy", "wait"].', phrases[0])
    if len(options) > _MOST:
        raise LimitExceeded(f"This is past the limit of {_MOST:,} options.", formulas.place(phrases[0]))
    table = law("Table", [node(Weighted, option, S.One) for option in options])
    variable = formulas.scope.new_variable(name.value, table, formulas.place(name), has_formula=False)
    formulas.scope.decisions.append(variable.symbol)
    return f"decide {name.value} in {formula_text(vector(options))}"
