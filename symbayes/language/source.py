"""Writes a model back as text in the model language, with its data inline. Parsing that text gives an equal model."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter

import sympy
from sympy import Add, Expr, Mul, Pow, S, Symbol, Tuple, oo

from symbayes.errors import Unsupported
from symbayes.exact import fraction_text
from symbayes.model.compound import FORMULA, as_a_term
from symbayes.model.events import Mentions, declared
from symbayes.model.model import Assumption, Model, Observation, Question, SymbolicList
from symbayes.steps.nodes import (
    EVENTS,
    OPERATORS,
    AllOf,
    AnyOf,
    Cases,
    Label,
    Law,
    Named,
    Negation,
    Phi,
    Ratio,
    Weighted,
    add,
    substitute,
    symbols_in,
    vector,
)

_CHOICE, _ANY, _ALL, _NOT, _COMPARISON, _SUM, _SIGNED, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(11)
_FUNCTIONS = {sympy.binomial: "choose", sympy.beta: "B", Phi: "Phi"} | {
    kind: kind.__name__.lower() for kind in (sympy.exp, sympy.log, sympy.Abs, sympy.gamma, sympy.Min, sympy.Max)
}


def model_text(model: Model) -> str:
    """
    >>> from symbayes.language.parsing import parse_model
    >>> print(model_text(parse_model("θ ∼ density(θ(1 − θ), 0, 1)\\nask P(θ ≤ 0.5)")), end="")
    θ ~ Density(θ*(1 - θ), 0, 1)
    ask P(θ <= 1/2)
    """
    totals = {symbol for found in model.symbolic_lists for symbol, _, _ in found.totals}
    lines = [*(_assumption(found) for found in model.assumptions if found.symbol not in totals), *_declarations(model)]
    lines = [_over_any_sample(line, model) for line in lines] if model.symbolic_lists else lines
    return "".join(f"{line}\n" for line in (*lines, *_data_and_questions(model)))


def _over_any_sample(line: str, model: Model) -> str:
    """A line about `y_i`, as one about `y[i]` for each i. Labels are left as they are."""
    items, used = {found.symbol.name: found for found in model.symbolic_lists}, list[SymbolicList]()

    def indexed(word: re.Match[str]) -> str:
        used.extend([items[word[0]]] if word[0] in items else [])
        return f"{used[-1].name}[{used[0].letter}]" if word[0] in items else word[0]

    line = re.sub(r'"[^"]*"|\w+', indexed, line)
    return f"{line} for {used[0].letter} in 1..{formula_text(used[0].size, _ATOM)}" if used else line


def question_text(question: Question) -> str:
    return formula_text(question.arguments[0] if question.kind == FORMULA else as_a_term(question))


def formula_text(expr: Expr, least: int = _CHOICE) -> str:
    """A formula, event, list or distribution, in brackets if it binds less tightly than `least`."""
    text, binding = _written(expr)
    return text if binding >= least else f"({text})"


def _assumption(assumption: Assumption) -> str:
    words = ["assume integer" if assumption.integer else "assume"]
    if assumption.symbol.name in ("pi", "π"):  # beside another symbol it would be read as the constant
        words.insert(0, f"assume {assumption.symbol.name}\n")
    if assumption.lo != -oo:
        words += [formula_text(assumption.lo, _SUM), "<" if assumption.lo_open else "<="]
    words.append(assumption.symbol.name)
    if assumption.hi != oo:
        words += ["<" if assumption.hi_open else "<=", formula_text(assumption.hi, _SUM)]
    return " ".join(words)


def _declarations(model: Model) -> Iterator[str]:
    """Definitions and variables, each kind in its own order, and each definition as early as it can stand."""
    if model.typed:
        defined = {None, *dict(model.definitions)}
        yield from (line for symbol, line in model.typed if symbol in defined)
        return
    definitions = deque(model.definitions)
    undeclared = {component for variable in model.variables for component in variable.components}
    for variable in (*declared(model), None):
        while definitions and not symbols_in(definitions[0][1]) & undeclared:
            symbol, formula = definitions.popleft()
            yield f"{symbol.name} = {formula_text(formula)}"
        if variable:
            undeclared.difference_update(variable.components)
            yield f"{variable.symbol.name} ~ {formula_text(variable.law)}"


def _data_and_questions(model: Model) -> list[str]:
    """Each question below its own data. Where no order of lines says that, `after` counts its data."""
    total = len(model.observations)
    asks = [(question, "ask", "") for question in model.questions]
    claims = [(claim.question, "claim", f" = {claim.text}") for claim in model.claims]
    counts = [total if question.observed is None else question.observed for question, _, _ in asks + claims]
    data, names = _observations(model, set(counts)), _item_names(model)
    in_place = total in counts and all(run == sorted(run) for run in (counts[: len(asks)], counts[len(asks) :]))
    lines = []
    for count, (question, keyword, value) in zip(counts, asks + claims, strict=True):
        after = "" if in_place or count == total else f" after {sum(end <= count for end, _ in data)}"
        lines.append(
            (count if in_place else total, f"{keyword} {question_text(_renamed(question, names))}{after}{value}")
        )
    return [line for _, line in sorted(data + lines, key=itemgetter(0))]


def _observations(model: Model, breaks: set[int]) -> list[tuple[int, str]]:
    """Each `observe` line, after the count of observations so far. No line runs across one of the `breaks`.

    An event is marked `once` where nothing else in the model shows that its variable has one value.
    """
    mentions, names = Mentions(model), _item_names(model)
    shared = mentions.shared() if any(seen.event is not None for seen in model.observations) else set()
    places = {item: (name, at) for name, items in _indexed(model).items() for at, item in enumerate(items)}
    lines: list[tuple[int, str]] = []
    run: list[tuple[int, str, Expr, Expr]] = []  # the count, the line, the item and its value
    for count, seen in enumerate(model.observations, 1):
        is_once = seen.event is not None and not mentions(seen.event) <= shared
        if name := next((found.name for found in model.symbolic_lists if found.symbol == seen.variable.symbol), ""):
            lines += [*_run(run, places, model), (count, f"observe {name}")]
            run = []
            continue
        text = _draws(seen, names) if seen.event is None else f"observe {formula_text(substitute(seen.event, names))}"
        item, value = (None if is_once else value_seen(seen, mentions)) or (None, None)
        name, at = places.get(item, ("", 0))
        if run and (count - 1 in breaks or name != places[run[-1][2]][0] or at <= places[run[-1][2]][1]):
            lines += _run(run, places, model)
            run = []
        if name:
            run.append((count, text, item, value))
        else:
            lines.append((count, text + ", once" * is_once))
    return lines + _run(run, places, model)


def _run(
    run: Sequence[tuple[int, str, Expr, Expr]], places: Mapping[Expr, tuple[str, int]], model: Model
) -> list[tuple[int, str]]:
    """The values of items of one variable, in order: as one list, unless they are few."""
    name = places[run[0][2]][0] if run else ""
    if len(run) < 2 or 4 * len(run) < sum(len(plate.items) for plate in model.plates if plate.name == name):
        return [(count, text) for count, text, _, _ in run]
    values = {item: formula_text(value) for _, _, item, value in run}
    return [(run[-1][0], f"observe {name} = [{', '.join(values.get(item, '?') for item in _indexed(model)[name])}]")]


def value_seen(seen: Observation, mentions: Mentions) -> tuple[Expr, Expr] | None:
    """The variable, or a vector's components, and the one value that an observation gives it; if it gives one."""
    if seen.event is not None:
        fixed = mentions.fixed_by(seen.event)
        return fixed if fixed and fixed[0] == seen.event.args[0] else None
    components = seen.variable.components
    is_value = len(seen.draws) == 1 and seen.draws[0].count is S.One and not isinstance(seen.draws[0].outcome, EVENTS)
    return (vector(components) if components[1:] else components[0], seen.draws[0].outcome) if is_value else None


def _indexed(model: Model) -> dict[str, list[Expr]]:
    """The items of each indexed name, in order."""
    found: dict[str, list[Expr]] = {}
    for plate in sorted(model.plates, key=lambda plate: plate.first):
        found.setdefault(plate.name, []).extend(plate.items)
    return found


def _item_names(model: Model) -> dict[Expr, Expr]:
    """`y[3]` for `y_3`, `y` for the list of all the items, and `sum(y)` for their sum."""
    names: dict[Expr, Expr] = {
        item: Symbol(f"{plate.name}[{at}]")
        for plate in model.plates
        for at, item in enumerate(plate.items, plate.first)
        if type(item) is Symbol and item.name == f"{plate.name}_{at}"
    }
    symbols = (*(v.symbol for v in model.variables), *(a.symbol for a in model.assumptions), *dict(model.definitions))
    taken = {*(x.name for x in symbols), *dict(model.lists), *(plate.name for plate in model.plates)}
    for name, items in _indexed(model).items():
        if items[1:] and not isinstance(items[0], Tuple):
            names[vector(items)] = Symbol(name)
            names |= {} if "sum" in taken else {add(*items): Symbol(f"sum({name})")}
    return names


def _renamed(question: Question, names: Mapping[Expr, Expr]) -> Question:
    condition = None if question.condition is None else substitute(question.condition, names)
    whole = names.get(vector(question.arguments)) if question.kind == "mode" else None
    arguments = tuple(substitute(x, names) for x in question.arguments) if whole is None else (whole,)
    return replace(question, arguments=arguments, condition=condition)


def _draws(observation: Observation, names: Mapping[Expr, Expr]) -> str:
    name, draws = substitute(observation.variable.symbol, names).name, observation.draws
    if summary := observation.summary:
        return f"observe {name} = summary({', '.join(f'{key}={formula_text(x)}' for key, x in summary.statistics)})"
    if len(draws) == 1 and draws[0].count is S.One:
        outcome = substitute(draws[0].outcome, names)
        text = formula_text(outcome) if isinstance(outcome, EVENTS) else f"{name} = {formula_text(outcome, _SUM)}"
        return f"observe {text}"
    entries = (
        formula_text(outcome) if count is S.One else f"{formula_text(outcome)}: {formula_text(count)}"
        for outcome, count in draws
    )
    return f"observe {name} = [{', '.join(entries)}]"


def _listed(items: Iterable[Expr]) -> str:
    return ", ".join(map(formula_text, items))


def _written(expr: Expr) -> tuple[str, int]:
    """The text of `expr`, and how tightly it binds."""
    parts = expr.args
    if expr.is_Rational:
        return fraction_text(Fraction(expr.p, expr.q)), _SIGNED if expr.p < 0 else _QUOTIENT if expr.q > 1 else _ATOM
    if isinstance(expr, Tuple):
        return f"[{_listed(parts)}]", _ATOM
    if not parts:
        text = f'"{expr.name}"' if isinstance(expr, Label) else expr.name if expr.is_Symbol else str(expr)
        return text, _SIGNED if expr is S.NegativeInfinity else _ATOM
    if isinstance(expr, Law):
        pairs = zip(expr.keywords, expr.arguments, strict=True)
        arguments = (f"{key}={formula_text(value)}" if key else formula_text(value) for key, value in pairs)
        return f"{expr.family}({', '.join(arguments)})", _ATOM
    if isinstance(expr, Named):
        bar = " | " if expr.arguments else "| "
        return f"{expr.head}({_listed(expr.arguments)}{''.join(bar + formula_text(e) for e in expr.given)})", _ATOM
    if isinstance(expr, Weighted):
        return ": ".join(map(formula_text, parts)), _CHOICE
    if isinstance(expr, Cases):
        cases = (f"if {formula_text(event)} then {formula_text(value, _SUM)} else " for value, event in parts[:-1])
        return "".join(cases) + formula_text(parts[-1][0], _SUM), _CHOICE
    if type(expr) in _FUNCTIONS:
        return f"{_FUNCTIONS[type(expr)]}({_listed(parts)})", _ATOM
    return _event(expr) if isinstance(expr, EVENTS) else _arithmetic(expr)


def _event(expr: Expr) -> tuple[str, int]:
    if isinstance(expr, Negation):
        return f"not {formula_text(expr.args[0], _NOT)}", _NOT
    joins = {AnyOf: ("or", _ANY), AllOf: ("and", _ALL)}
    word, binding = joins.get(type(expr)) or (OPERATORS[type(expr)], _COMPARISON)
    return f" {word} ".join(formula_text(part, binding + 1) for part in expr.args), binding


def _arithmetic(expr: Expr) -> tuple[str, int]:
    first, last = expr.args[0], expr.args[-1]
    if isinstance(expr, Add):
        return formula_text(first, _SIGNED) + "".join(map(_term, expr.args[1:])), _SUM
    if isinstance(expr, Mul):
        if _is_negation(expr) and not last.is_Number:
            return f"-{formula_text(last, _QUOTIENT)}", _SIGNED
        return "*".join(formula_text(factor, _POWER) for factor in expr.args), _PRODUCT
    if isinstance(expr, Ratio):
        # Without brackets, an integer over an integer would be read as one number.
        beside = first.args[-1] if isinstance(first, Mul) else first
        least = _ATOM + 1 if beside.is_Integer and last.is_Integer else _POWER
        # Without spaces, x^3/2 would be refused as ambiguous.
        bar = " / " if isinstance(beside, Pow) and last == 2 and _may_be_halved(beside.args[1]) else "/"
        return f"{formula_text(first, _PRODUCT)}{bar}{formula_text(last, least)}", _QUOTIENT
    if isinstance(expr, Pow):
        return f"{formula_text(first, _ATOM)}^{formula_text(last, _POWER)}", _POWER
    if isinstance(expr, sympy.factorial):
        return f"{formula_text(first, _ATOM)}!", _POWER
    known = ", ".join(_FUNCTIONS.values())
    raise Unsupported(f"The function {type(expr).__name__} is unsupported in a model. Use only {known}.")


def _may_be_halved(exponent: Expr) -> bool:
    return bool(exponent > 0 and exponent.is_odd) if exponent.is_Number else not exponent.args


def _is_negation(expr: Expr) -> bool:
    return isinstance(expr, Mul) and len(expr.args) == 2 and expr.args[0] is S.NegativeOne


def _term(term: Expr) -> str:
    if term.is_Number and term < 0:
        return f" - {formula_text(-term)}"
    if _is_negation(term) and not (term.args[1].is_Number and term.args[1] > 0):
        return f" - {formula_text(term.args[1], _QUOTIENT)}"
    return f" + {formula_text(term, _QUOTIENT)}"
