"""Reads `observe` lines into draws and events."""

from collections import Counter
from collections.abc import Sequence

from sympy import Add, Eq, Expr, Ge, Gt, Integer, Le, Lt, Mul, Pow, S, Symbol, Tuple, exp, log

from symbayes import limits
from symbayes.language.ambiguities import refuse_as_count, refuse_dashes, refuse_repeats
from symbayes.language.assumptions import is_assumed_at_most
from symbayes.language.columns import column_values
from symbayes.language.data import data_entries, list_entries
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER, literal
from symbayes.language.summaries import SummaryReader, is_a_summary, statistics_in
from symbayes.language.supports import is_nonnegative, possible_values
from symbayes.language.tokens import MISSING
from symbayes.model.events import observed_event
from symbayes.model.model import Draw, Observation, Variable
from symbayes.steps.nodes import Cases, Phi, Ratio, compare, negative, number, vector, walk

_KEPT_IN_ORDER = 200
_FORMS = "Write, for example: observe y = 3, observe y = [1, 0, 1], or observe y >= 100."


def read_observation(formulas: FormulaReader, phrase: Phrase, once: bool = False) -> Observation:
    """Draws of one variable; or an event, where the line itself shows that its variables have one value each."""
    if phrase.kind not in ("comparison", "all", "any", "negation", "group", "name", "item"):
        raise formulas.error(f"An observation needs = or another comparison. {_FORMS}", phrase)
    name, *rest = phrase.parts
    equation = phrase.kind == "comparison" and len(rest) == 2 and rest[0].value == "=" and name.kind == "name"
    variable = formulas.scope.variables.get(name.word) if equation else None
    if variable is None or once or _is_random(formulas, rest[1]):
        return _event(formulas, phrase, once)
    data = rest[1]
    if is_a_summary(formulas, data):
        return observed_summary(formulas, variable, data)
    with formulas.pointing_at(data):
        if data.kind == "call" and data.word == "column":
            draws = _singly(
                _present(formulas, variable, column_values(formulas, variable, data, formulas.check_labels))
            )
        else:
            draws = _draws(formulas, variable, data)
    _check_outcomes(formulas, variable, draws, data)
    return Observation(variable, tuple(draws), formulas.place(phrase))


def observed_values(formulas: FormulaReader, variable: Variable, values: Sequence[Expr], at: Phrase) -> Observation:
    """One draw for each of the values that are not missing."""
    draws = _singly(_present(formulas, variable, values))
    _check_outcomes(formulas, variable, draws, at)
    return Observation(variable, tuple(draws), formulas.place(at))


def observed_summary(formulas: FormulaReader, variable: Variable, call: Phrase) -> Observation:
    size = read_count(formulas, statistics_in(formulas, call)[0][1])
    with formulas.pointing_at(call):
        return SummaryReader(formulas, variable, call, size).observation()


def read_count(formulas: FormulaReader, phrase: Phrase) -> Expr:
    """How many times a value was seen: a whole number, or sums and products of symbols that are assumed to be so."""
    refuse_as_count(formulas, phrase)
    count = formulas.read(phrase, NUMBER)
    exact = formulas.exact(count)
    if exact is not None and exact >= 0 and exact.denominator == 1:
        return number(exact)
    if exact is None and _is_symbolic_count(formulas, formulas.scope.unfold(count)):
        return count
    advice = " Declare symbols to show that it is, as in: assume integer 0 <= k <= n." if exact is None else ""
    raise formulas.error(f"A count is a whole number, 0 or more, not {formulas.typed(phrase)}.{advice}", phrase)


def _is_symbolic_count(formulas: FormulaReader, count: Expr) -> bool:
    integers = {symbol for symbol, assumption in formulas.scope.assumptions.items() if assumption.integer}
    if not all(isinstance(part, Add | Mul | Integer) or part in integers for part in walk(count)):
        return False
    if isinstance(count, Add) and len(count.args) == 2:
        whole, less = count.args
        taken = less.args[-1] if less.args else -less
        if negative(taken) == less and is_assumed_at_most(formulas, taken, whole):
            return True
    return is_nonnegative(count, formulas.scope)


def bounded_side(observation: Observation) -> str | None:
    """Which side, "lower" or "upper", an observation bounds, if it is one bound on its variable."""
    event = observation.draws[0].outcome if observation.draws else None
    if not isinstance(event, Lt | Le | Gt | Ge) or observation.variable.symbol not in event.args:
        return None
    return "lower" if isinstance(event, Gt | Ge) == (event.args[0] == observation.variable.symbol) else "upper"


def _event(formulas: FormulaReader, phrase: Phrase, once: bool) -> Observation:
    event, place = formulas.read(phrase, EVENT), formulas.place(phrase)
    variables = formulas.scope.variables_in(event)
    if not variables:
        raise formulas.error("Only a random variable can be observed. Declare one with ~ and observe that.", phrase)
    variable = variables[0]
    if phrase.kind == "negation" and phrase.parts[1].kind == "name" and phrase.parts[1].word == variable.symbol.name:
        event = compare(variable.symbol, "=", S.Zero)
    if once or len(variables) > 1:
        return observed_event(event, place)
    if _hides_values(formulas, phrase):
        formulas.scope.through_definitions[place] = Observation(variable, (Draw(event, S.One),), place)
        return observed_event(event, place)
    if isinstance(event, Eq):
        for side, other in (event.args, event.args[::-1]):
            if side == variable.symbol and not formulas.scope.variables_in(other):
                _check_outcomes(formulas, variable, [Draw(other, S.One)], phrase)
                event = other
    return Observation(variable, (Draw(event, S.One),), place)


def _names_in(formulas: FormulaReader, phrase: Phrase) -> list[tuple[str, Expr]]:
    """Each name in a phrase that stands for something random, with what it stands for."""
    scope = formulas.scope
    words = (part.word for part in phrase.walk() if part.kind == "name" and part.word in scope.meanings)
    return [(word, scope.meanings[word]) for word in words if scope.variables_in(scope.meanings[word])]


def _is_random(formulas: FormulaReader, phrase: Phrase) -> bool:
    return (
        phrase.kind not in ("list", "data") and not is_a_summary(formulas, phrase) and bool(_names_in(formulas, phrase))
    )


def _hides_values(formulas: FormulaReader, phrase: Phrase) -> bool:
    """Whether a phrase names a definition that is not one-to-one. Saved text says `once` where that matters."""
    scope = formulas.scope
    defined = (meaning for word, meaning in _names_in(formulas, phrase) if word not in scope.variables)
    return not scope.saved and not all(_is_one_to_one(scope.unfold(meaning), formulas) for meaning in defined)


def _is_one_to_one(formula: Expr, formulas: FormulaReader) -> bool:
    """Whether a formula in one variable plainly takes different values at different values of it."""
    scope = formulas.scope
    if type(formula) is Cases:
        values = [case[0] for case in formula.args]
        selector = scope.variables_in(formula)[0].symbol
        are_fixed = not any(map(scope.variables_in, values))
        return are_fixed and len(set(values)) == len(possible_values(selector, scope))
    varying = [part for part in formula.args if scope.variables_in(part)]
    if isinstance(formula, Pow) and varying == [formula.args[0]]:
        exponent = formulas.exact(formula.args[1])
        is_kept = is_nonnegative(varying[0], scope) or bool(exponent and exponent.numerator % 2)
    else:
        is_kept = isinstance(formula, Add | Mul | Ratio | Pow | exp | log | Phi)
    return type(formula) is Symbol or (is_kept and len(varying) == 1 and _is_one_to_one(varying[0], formulas))


def _draws(formulas: FormulaReader, variable: Variable, data: Phrase) -> list[Draw]:
    single = len(variable.components) == 1
    if data.kind == "data":
        values, texts = data_entries(formulas, data, draws=single)
        counts = [literal(text) if text else None for text in texts]
    elif data.kind == "list":
        listed = list_entries(formulas, data, draws=single)
        entries = [entry.parts[::2] if entry.kind == "entry" else [entry] for entry in listed]
        values = [_outcome(formulas, variable, entry[0]) for entry in entries]
        counts = [read_count(formulas, entry[1]) if entry[1:] else None for entry in entries]
    else:
        value = _outcome(formulas, variable, data)
        values, counts = list(value) if isinstance(value, Tuple) else [value], []
    present = _present(formulas, variable, values)
    if any(count is not None for count in counts):
        tally = zip(values, counts, strict=True)
        draws = [
            Draw(value, S.One if count is None else count)
            for value, count in tally
            if count is not S.Zero and value is not MISSING
        ]
        return draws if any(draw.count is not S.One for draw in draws) else _singly([draw.outcome for draw in draws])
    one_vector = not single and values and not isinstance(values[0], Tuple)
    return _singly([vector(values)] if one_vector else present)


def _outcome(formulas: FormulaReader, variable: Variable, phrase: Phrase) -> Expr:
    if phrase.kind == "missing":
        return MISSING
    refuse_dashes(formulas, variable.symbol.name, phrase)
    refuse_repeats(formulas, phrase)
    if formulas.is_counted(variable.symbol):
        refuse_as_count(formulas, phrase)
    return formulas.read_data(phrase, NUMBER, LABEL, LIST)


def _present(formulas: FormulaReader, variable: Variable, values: Sequence[Expr]) -> list[Expr]:
    """The values that are not missing. The others are counted, for the page."""
    present = [value for value in values if value is not MISSING]
    formulas.scope.missing[variable.symbol] += len(values) - len(present)
    return present


def _singly(values: Sequence[Expr]) -> list[Draw]:
    """One draw for each value. Where there are too many to show one by one, all but the first few are tallied."""
    kept = len(values) if len(values) <= limits.SHOWN_UPDATES else _KEPT_IN_ORDER
    rest = values[kept:]
    shared = dict(zip(map(id, rest), rest, strict=True))
    tally: Counter[Expr] = Counter()
    for key, count in Counter(map(id, rest)).items():  # equal values are mostly one object, and SymPy hashes slowly
        tally[shared[key]] += count
    singles = {id(value): Draw(value, S.One) for value in values[:kept]}  # so that they are quick to tally later
    return [*(singles[id(value)] for value in values[:kept]), *(Draw(value, number(n)) for value, n in tally.items())]


def _check_outcomes(formulas: FormulaReader, variable: Variable, draws: Sequence[Draw], at: Phrase) -> None:
    length, name = len(variable.components), variable.symbol.name
    sort = formulas.sort(variable.components[0])
    for outcome in {id(draw.outcome): draw.outcome for draw in draws}.values():
        if (len(outcome) if isinstance(outcome, Tuple) else None) != (length if length > 1 else None):
            wanted = f"a list of {length} numbers" if length > 1 else "one value, so list its draws as [a, b, c]"
            raise formulas.error(f"Each draw of {name} is {wanted}.", at)
        for value in outcome if length > 1 else (outcome,):
            if value.is_Rational and sort == NUMBER:
                continue
            if formulas.sort(value) != sort or value.is_Number or value is MISSING:
                wanted = "labels, in double quotes" if sort == LABEL else "finite numbers"
                raise formulas.error(f"The values of {name} are {wanted}.", at)
            if variables := formulas.scope.variables_in(value):
                message = f"A list of draws holds known values, but {variables[-1].symbol} is random."
                raise formulas.error(f"{message} Give that event a line of its own.", at)
            formulas.check_labels(variable.symbol, value, at)
