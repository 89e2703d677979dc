"""Builds a model from its statements, and enforces the rules that span several of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sympy import Symbol

from symbayes.errors import InputError, Place
from symbayes.language.ambiguities import typed_numeral
from symbayes.language.assumptions import read_assumption
from symbayes.language.claims import MARGIN
from symbayes.language.evidence import settled
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.laws import LawReader, names_a_law
from symbayes.language.observations import read_observation
from symbayes.language.ordering import observation_order
from symbayes.language.questions import read_claimed, read_question
from symbayes.language.reader import NUMBER
from symbayes.language.scope import Scope
from symbayes.language.statements import ModelStatement
from symbayes.language.supports import support_of
from symbayes.language.tokens import Token
from symbayes.model.model import Claim, Model, Question, Variable
from symbayes.steps.nodes import Law, add, substitute, subtract, vector

_DECIMAL = re.compile(r"\.\d|\d\s*%|\de-\d|column\(")
_HAS_A_LEVEL = re.compile(r"(interval|hdi|quantile)\s*\(")


def build_model(
    formulas: FormulaReader, statements: Sequence[ModelStatement], folder: Path | None, encoding: str
) -> Model:
    scope = formulas.scope
    observations = []
    for statement in statements:
        with formulas.pointing_at(statement.head):
            if statement.kind == "~":
                _declare(formulas, statement.head, statement.phrases[0])
            elif statement.kind == "=":
                _define(formulas, statement.head, statement.phrases[0])
            elif statement.kind == "observe":
                observations.append(read_observation(formulas, statement.phrases[0], folder, encoding, statement.once))
            elif statement.kind.startswith("assume"):
                read_assumption(formulas, statement.phrases[0], integer=statement.kind == "assume integer")
    if not scope.variables:
        raise InputError("The model has no random variable. Declare one, as in: h ~ Beta(1, 1)")
    titles = [statement.head for statement in statements if statement.kind == "title"]
    if titles[1:]:
        raise formulas.error("The model already has a title. Keep one of the two.", titles[1])
    order, counts = observation_order(formulas.source, statements)
    questions, claims = [], []
    for statement, count in zip((s for s in statements if s.kind in ("ask", "claim")), counts, strict=True):
        question = read_question(formulas, statement.phrases[0], statement.clauses[0])
        question = replace(question, observed=count)
        if statement.kind == "ask":
            questions.append(question)
        else:
            claims.append(_claim(formulas, question, statement))
    model = Model(
        tuple(scope.variables.values()),
        tuple(observations[index] for index in order),
        tuple(questions),
        tuple(scope.assumptions.values()),
        tuple(scope.definitions.items()),
        tuple(claims),
        titles[0].value if titles else None,
        any(_has_decimals(formulas, statement) for statement in statements),
    )
    return settled(model, scope)


def _has_decimals(formulas: FormulaReader, statement: ModelStatement) -> bool:
    """Whether a statement gives the problem a number as a decimal. A level such as 0.95 does not count."""
    texts = (formulas.source.text[phrase.start : phrase.end] for phrase in statement.phrases[:1])
    return statement.kind != "claim" and any(_DECIMAL.search(text) and not _HAS_A_LEVEL.match(text) for text in texts)


def variable_of(name: str, law: Law, scope: Scope, place: Place | None) -> Variable:
    """The variable with this law, in which any formula is written in the plain symbol `name`."""
    support = support_of(law, scope)
    known = {"nonnegative": True} if support.nonnegative else {}
    symbol = Symbol(name, **known)
    components = tuple(Symbol(f"{name}_{index + 1}", **known) for index in range(support.length or 0))
    return Variable(symbol, components or (symbol,), substitute(law, {Symbol(name): symbol}), place)


def _declare(formulas: FormulaReader, name: Token, phrase: Phrase) -> None:
    formulas.check_new(name)
    law = LawReader(formulas, Symbol(name.value)).read(phrase)
    variable = variable_of(name.value, law, formulas.scope, formulas.place(phrase))
    for component in variable.components:
        if component.name in formulas.scope.meanings:
            raise formulas.error(
                f"{component} is already declared, but names an item of {name.value}. Rename one.", name
            )
    formulas.scope.declare(variable)


def _define(formulas: FormulaReader, name: Token, phrase: Phrase) -> None:
    formulas.check_new(name)
    if names_a_law(phrase):
        raise formulas.error(f"A distribution follows ~, not =. Write {name.value} ~ {formulas.typed(phrase)}", phrase)
    value = formulas.read(phrase, infinite=True)
    formulas.check_new(name)
    if numeral := typed_numeral(formulas, phrase):
        formulas.scope.numerals[name.value] = numeral
    if formulas.sort(value) == NUMBER and (value.is_Rational or not value.is_Number):
        formulas.scope.define(Symbol(name.value), value)
    else:
        formulas.scope.meanings[name.value] = value


def _claim(formulas: FormulaReader, question: Question, statement: ModelStatement) -> Claim:
    def form(phrase: Phrase, tokens: Sequence[Token]) -> Claim:
        value = read_claimed(formulas, question, phrase)
        if any(token.type == "," and token.value == MARGIN for token in tokens):
            value = vector((subtract(*value.args), add(*value.args)))
        return Claim(question, value, formulas.spelled(tokens))

    first, *further = map(form, statement.phrases[1:], statement.clauses[1:])
    return replace(first, text=formulas.spelled(statement.claimed), also=tuple(further))
