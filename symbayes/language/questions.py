"""Reads the questions of `ask` and `claim` lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from sympy import Expr, Symbol, Tuple

from symbayes import limits
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.laws import LawReader, names_a_law
from symbayes.language.names import FUNCTIONS, QUESTIONS, SYNONYMS
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER
from symbayes.language.scope import Scope, nearest
from symbayes.language.sizes import too_deep
from symbayes.language.tokens import SourceText, Token
from symbayes.model.compound import FORMULA, as_a_term
from symbayes.model.model import DISTRIBUTIONS, Question, Variable
from symbayes.model.terms import terms_in
from symbayes.steps.nodes import Label, all_of, compare, substitute, vector

_KINDS = {kind.casefold(): kind for kind in QUESTIONS} | {
    "pr": "P",
    "prob": "P",
    "e": "mean",
    "var": "variance",
    "cov": "covariance",
    "corr": "correlation",
}
_OTHER_NAMES = {
    "mean": "expectation expected average ev",
    "sd": "std stdev stddev",
    "mode": "map argmax",
    "interval": "ci credible credible_interval eti",
    "hdi": "hpd hpdi hdr",
    "P": "probability cdf pmf",
    "density": "pdf",
    "posterior": "predictive distribution",
    "evidence": "marginal marginal_likelihood",
    "bayes_factor": "bf",
    "quantile": "percentile",
    "correlation": "cor rho",
    "value_of_information": "voi vpi evpi evsi",
    "full_conditional": "conditional gibbs",
    "normal_approximation": "laplace laplace_approximation",
}
_MEANT = {other: kind for kind, others in _OTHER_NAMES.items() for other in others.split()}
_ADVICE = {"P": " Join events with and.", **dict.fromkeys(("interval", "hdi"), " For 95%, mass is 0.95.")}
_NOT_NUMBERS = (*DISTRIBUTIONS, "interval", "hdi", "solve", "best")
_IN_A_VARIABLE = ("mean", "variance", "sd", "covariance", "correlation", "entropy", "P")
_OF_VECTORS = ("posterior", "full_conditional", "mean", "mode", "density")
_OF_LABELS = ("posterior", "mode", "full_conditional", "entropy", "value_of_information")
_OF_STATES = ("P", "posterior", "mode")
_NAME, _IS = r"[A-Za-z_]\w*", r' ?= ?"[!#-~]+"'
_ABOUT_STATES = re.compile(
    rf"(?P<kind>(P)|posterior|mode)\({_NAME}(?(2){_IS}) ?\| ?{_NAME}{_IS}(?: and {_NAME}{_IS})*\)", re.ASCII
)
_STATE = re.compile(rf'(?: and |[(|] ?)({_NAME})(?: ?= ?"([^"]+)")?')


def read_question(formulas: FormulaReader, phrase: Phrase, tokens: Sequence[Token]) -> Question:
    """One question, or arithmetic on some."""
    inner = phrase.ungrouped()
    is_bare = inner.kind == "name" and inner.word.casefold() in _KINDS.keys() - {"p", "e"}
    is_one = is_bare or _is_question(formulas, inner) or not _holds_question(formulas, inner)
    question = _one_question(formulas, inner) if is_one else _arithmetic(formulas, inner)
    return replace(question, text=formulas.spelled(tokens), place=formulas.place(phrase))


def about_states(scope: Scope, source: SourceText) -> Question | None:
    """A question such as `P(x = "a" | y = "b" and z = "c")`, if it is plainly typed and all its states exist.

    The grammar would take as long over such a list as a network takes to answer.
    """
    if not (found := _ABOUT_STATES.fullmatch(source.text)) or not scope.meanings.keys().isdisjoint(_OF_STATES):
        return None
    parts = []
    for name, state in _STATE.findall(source.text, found.end("kind")):
        support = scope.supports.get(x := scope.meanings.get(name))
        if not (support and support.labelled and (not state or Label(state) in (support.values or ()))):
            return None
        parts.append(compare(x, "=", Label(state)) if state else x)
    text, place = source.text, source.place(0, len(source.text))
    return Question(found["kind"], (parts[0],), all_of(*parts[1:]), text=text, place=place)


def _is_question(formulas: FormulaReader, phrase: Phrase) -> bool:
    """Whether a phrase is a call that no function has the name of, or is like `E[x]`."""
    if phrase.kind == "item":
        head = phrase.parts[0]
        return bool(head.kind == "name" and head.word.casefold() in _KINDS and head.word not in formulas.scope.meanings)
    return phrase.kind == "call" and SYNONYMS.get(phrase.word, phrase.word) not in (*FUNCTIONS, "sum", "length")


def _holds_question(formulas: FormulaReader, phrase: Phrase) -> bool:
    return any(_is_question(formulas, part) for part in phrase.walk())


def _arithmetic(formulas: FormulaReader, phrase: Phrase) -> Question:
    formula = _with_questions(formulas, phrase, NUMBER)
    _require_nothing_random(formulas, formula, phrase)
    return Question(FORMULA, (formula,))


def _require_nothing_random(formulas: FormulaReader, formula: Expr, phrase: Phrase) -> None:
    if random := formulas.scope.variables_in(substitute(formula, dict.fromkeys(terms_in(formula), Symbol("term")))):
        name = random[0].symbol.name
        raise formulas.error(f"{name} is random, so it must stand inside a question, as in mean({name}).", phrase)


def _with_questions(formulas: FormulaReader, phrase: Phrase, *sorts: str) -> Expr:
    """A formula or an event, which is read with a stand-in for each question in it."""
    terms: dict[Symbol, Expr] = {}

    def with_stand_ins(part: Phrase | Token, depth: int = 0) -> Phrase | Token:
        if isinstance(part, Token):
            return part
        if depth > 4 * limits.NESTING:
            raise too_deep()
        if not _is_question(formulas, part):
            return part._replace(parts=[with_stand_ins(inner, depth + 1) for inner in part.parts])
        question, stand_in = _one_question(formulas, part), Symbol(f"question {len(terms)}")
        if question.kind in _NOT_NUMBERS:
            raise formulas.error(f"{formulas.typed(part)} is not one number, so it has no arithmetic.", part)
        terms[stand_in] = as_a_term(question)
        return Phrase("name", [Token("NAME", stand_in.name, part.start, part.end)], part.start, part.end)

    with formulas.pointing_at(phrase):
        marked = with_stand_ins(phrase)
    formulas.scope.meanings.update({x.name: x for x in terms})
    try:
        return substitute(formulas.read(cast(Phrase, marked), *sorts), terms)
    finally:
        for x in terms:
            del formulas.scope.meanings[x.name]


def _read(formulas: FormulaReader, phrase: Phrase, *sorts: str) -> Expr:
    """An argument, which may hold questions of its own."""
    calls = (part for part in phrase.walk() if _is_question(formulas, part))
    if any(part.kind == "item" or part.word.casefold() in _KINDS for part in calls):
        return _with_questions(formulas, phrase, *sorts)
    return formulas.read(phrase, *sorts)


def _one_question(formulas: FormulaReader, phrase: Phrase) -> Question:
    kind, entries, given = _shape(formulas, phrase)
    arguments = _of_a_mode(formulas, entries) if kind == "mode" else []
    if kind == "entropy":
        arguments = _of_an_entropy(formulas, entries)
    if kind == "solve" and given:
        raise formulas.error(
            "Put a condition inside the question that it is for, as in solve(P(A | B) = 0.6, a).", given
        )
    if kind == "full_conditional":
        if given:
            raise formulas.error("A full conditional is given every other variable, so it takes no condition.", given)
        arguments = _any_item(formulas, entries[0])
    arguments = arguments or [_argument(formulas, kind, *pair) for pair in zip(QUESTIONS[kind], entries, strict=True)]
    if kind == "density":
        meaning = formulas.scope.meanings[arguments[0].name]
        length = len(meaning) if isinstance(meaning, Tuple) else 0
        if (len(arguments[1]) if isinstance(arguments[1], Tuple) else 0) != length:
            wanted = f"a list of {length} numbers" if length else "one number"
            raise formulas.error(f"This density is taken at {wanted}.", entries[1])
    return Question(kind, tuple(arguments), _condition(formulas, kind, given) if given else None)


def _condition(formulas: FormulaReader, kind: str, given: Phrase) -> Expr:
    """An event, or for a formula in some variables, those variables: E[y | x]."""
    inner = given.ungrouped()
    parts = inner.parts[::2] if inner.kind == "all" else [inner]
    bare = [_bare_variable(formulas, kind, part.ungrouped()) for part in parts]
    if not any(bare):
        return formulas.read(given, EVENT)
    return all_of(*(x or formulas.read(part, EVENT) for x, part in zip(bare, parts, strict=True)))


def _bare_variable(formulas: FormulaReader, kind: str, phrase: Phrase) -> Symbol | None:
    """A declared event stands for its being so, but in an entropy; and in a probability, so does any Bernoulli."""
    scope = formulas.scope
    if kind not in _IN_A_VARIABLE or phrase.kind not in ("name", "item"):
        return None
    x = formulas.read(phrase, NUMBER, LABEL, EVENT)
    if type(x) is not Symbol or not (owners := scope.variables_in(x)):
        return None
    is_an_event = x.name in scope.events or ((phrase.kind == "item" or kind == "P") and _is_bernoulli(x, owners[0]))
    return None if is_an_event and kind != "entropy" else x


def _is_bernoulli(x: Symbol, owner: Variable) -> bool:
    return bool(x == owner.symbol and owner.law.family == "Bernoulli")


def read_claimed(formulas: FormulaReader, question: Question, phrase: Phrase) -> Expr:
    """The value in a claim. A region in parts, `[a, b] ∪ [c, d]`, is the list of them."""
    if phrase.kind == "any" and all(part.kind == "list" for part in phrase.parts[::2]):
        return vector(formulas.read(part, LIST, infinite=True) for part in phrase.parts[::2])
    if not names_a_law(phrase):
        return formulas.read(phrase, NUMBER, LABEL, LIST, infinite=True)
    if question.kind not in DISTRIBUTIONS:
        raise formulas.error(f"Only a posterior is a distribution; {question.kind} has a value.", phrase)
    if isinstance(items := question.arguments[0], Tuple):
        name = items[0].name.rpartition("_")[0]
        advice = f"Name one, as in {name}[1], or write {name}[j] and end the line with a range: for j in 1..3"
        raise formulas.error(f"A claim is about one item at a time. {advice}", phrase)
    return LawReader(formulas, question.arguments[0], claimed=True).read(phrase)


def _of_a_mode(formulas: FormulaReader, entries: Sequence[Phrase]) -> list[Expr]:
    """One variable, or the several of a joint mode."""
    found = [x for entry in entries for x in _items(formulas, entry) or [_argument(formulas, "mode", "x", entry)]]
    if found[1:] and (len(set(found)) < len(found) or not set(found) <= formulas.scope.supports.keys()):
        raise formulas.error("A joint mode is of different variables, each declared with ~: mode(a, b).", entries[-1])
    return found


def _of_an_entropy(formulas: FormulaReader, entries: Sequence[Phrase]) -> list[Expr]:
    """One variable, or the several of a joint entropy."""
    found = [x for entry in entries for x in _items(formulas, entry) or [_argument(formulas, "entropy", "x", entry)]]
    return list(dict.fromkeys(found))


def _items(formulas: FormulaReader, phrase: Phrase) -> list[Expr]:
    """The items of an indexed variable, if the phrase names one."""
    scope = formulas.scope
    items = scope.meanings[phrase.word].args if phrase.kind == "name" and phrase.word in scope.indexed else ()
    return list(items) if all(type(item) is Symbol and item in scope.owners for item in items) else []


def _any_item(formulas: FormulaReader, phrase: Phrase) -> list[Expr]:
    """The list of all the items, if the phrase is `theta`, or `theta[j]` for a `j` that has no value."""
    if phrase.kind == "item" and (index := phrase.parts[2]).kind == "name" and not formulas.scope.is_number(index.word):
        phrase = phrase.parts[0]
    items = _items(formulas, phrase) or _vectors(formulas, phrase)
    return [vector(items)] if items[1:] else items


def _vectors(formulas: FormulaReader, phrase: Phrase) -> list[Expr]:
    """The items of an indexed variable, if the phrase names one whose items are random vectors."""
    scope = formulas.scope
    items = scope.indexed.get(phrase.word, {}) if phrase.kind == "name" else {}
    found = [_owner_of(scope, items[at]) for at in sorted(items)]
    return [] if None in found else found


def _owner_of(scope: Scope, item: Expr) -> Symbol | None:
    owners = scope.variables_in(item) if isinstance(item, Tuple) else []
    return next((v.symbol for v in owners if v.components == item.args), None)


def _usage(kind: str) -> str:
    return f"{kind}({', '.join(QUESTIONS[kind])})"


def _shape(formulas: FormulaReader, phrase: Phrase) -> tuple[str, list[Phrase], Phrase | None]:
    """The kind of question, its arguments and its condition. `E[x]` and `P(A | data)` are read as books mean them."""
    if phrase.kind == "item" and _is_question(formulas, phrase):
        head, entries, given = phrase.parts[0], [phrase.parts[2]], None
    elif phrase.kind == "call" or (phrase.kind == "name" and phrase.word.casefold() in _KINDS.keys() - {"p", "e"}):
        head, entries, given = phrase, *((phrase.entries, phrase.condition) if phrase.kind == "call" else ([], None))
    else:
        raise formulas.error("Ask one question, such as posterior(x), mean(x), P(x > 1/2) or evidence().", phrase)
    word = head.word.casefold()
    if word not in _KINDS:
        meant = _MEANT.get(word) or nearest(word, QUESTIONS)
        advice = f"Did you mean {_usage(meant)}?" if meant else f"The questions are {', '.join(QUESTIONS)}."
        raise formulas.error(f"Unknown question {head.word[:60]}. {advice}", head.parts[0])
    kind = _KINDS[word]
    if given and given.kind == "name" and given.word == "data" and "data" not in formulas.scope.variables:
        defined = formulas.scope.meanings.get("data")
        given = given if defined is not None and formulas.sort(defined) == EVENT else None
    wanted = max(1, len(entries)) if kind in ("mode", "entropy") else len(QUESTIONS[kind])
    if phrase.kind == "call":
        formulas.check_commas(phrase, surplus=len(entries) > wanted)
    if len(entries) != wanted:
        raise formulas.error(f"{kind} is written {_usage(kind)}.{_ADVICE.get(kind, '')}", phrase)
    return kind, entries, given


def _of_a_choice(formulas: FormulaReader, role: str, phrase: Phrase) -> Expr:
    """What `solve` and `best` are asked of."""
    scope = formulas.scope
    if role == "equation":
        found = _read(formulas, phrase, EVENT)
        if not found.is_Equality or not terms_in(found):
            raise formulas.error("This is one equation in questions, as in solve(P(A | B) = 0.6, a).", phrase)
        _require_nothing_random(formulas, found, phrase)
        return found
    x = scope.meanings.get(phrase.word) if phrase.kind == "name" else None
    if role == "symbol" and x not in scope.assumptions:
        raise formulas.error("What is solved for is a symbol with a range, declared as in: assume 0 < a < 1", phrase)
    if role == "decision" and x not in scope.decisions:
        raise formulas.error("What is chosen is a decision, declared as in: decide buy in [0, 1]", phrase)
    return x


def _argument(formulas: FormulaReader, kind: str, role: str, phrase: Phrase) -> Expr:
    scope = formulas.scope
    if role == "event":
        return _read(formulas, phrase, EVENT) if kind == "P" else formulas.read(phrase, EVENT)
    if role in ("equation", "symbol", "decision"):
        return _of_a_choice(formulas, role, phrase)
    if role == "gain":
        return formulas.read(phrase, NUMBER)
    if role in ("x", "f", "g"):
        if phrase.kind == "name" and phrase.word in scope.variables and kind in _OF_VECTORS:
            symbol = scope.variables[phrase.word].symbol
            if kind in _OF_LABELS or formulas.sort(symbol) == NUMBER:
                return symbol
        is_a_vector = phrase.kind == "item" and kind in _OF_VECTORS and _vectors(formulas, phrase.parts[0])
        if is_a_vector and (whole := _owner_of(scope, formulas.read(phrase))) is not None:
            return whole
        subject = _read(formulas, phrase, NUMBER, *[LABEL] * (kind in _OF_LABELS))
        if role == "x" and not (type(subject) is Symbol and scope.variables_in(subject)):
            message = f"{kind} is asked of a random variable, by its name: {_usage(kind)}."
            if scope.variables_in(subject):
                message += f" In a model, name the formula first: x = {formulas.typed(phrase)}"
            raise formulas.error(message, phrase)
        return subject
    if phrase.kind == "comparison" and len(phrase.parts) == 3 and formulas.typed(phrase.parts[0]) == role:
        phrase = phrase.parts[2] if phrase.parts[1].value == "=" else phrase
    value = formulas.read(phrase, NUMBER, LIST) if role == "at" else formulas.read(phrase, NUMBER)
    if scope.variables_in(value):
        raise formulas.error(f"In {_usage(kind)}, {role} is a number, and cannot depend on a random variable.", phrase)
    if role != "at" and not 0 <= (formulas.exact(value) or 0) <= 1:
        raise formulas.error(f"In {_usage(kind)}, {role} is between 0 and 1. For 95%, write 0.95.", phrase)
    return value
