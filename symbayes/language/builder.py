"""Builds a model from its statements, and enforces the rules that span several of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain

from symbayes.errors import InputError
from symbayes.language.any_sample import AnySampleReader
from symbayes.language.assumptions import read_assumption, read_indexed_assumption
from symbayes.language.claims import MARGIN
from symbayes.language.decisions import read_decision
from symbayes.language.declarations import DeclarationReader
from symbayes.language.evidence import settled
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.jeffreys import with_jeffreys_priors
from symbayes.language.ordering import observation_order
from symbayes.language.pairing import refuse_misaligned
from symbayes.language.questions import read_claimed, read_question
from symbayes.language.ranges import each_index, stated_range
from symbayes.language.samples import Samples, with_given_data
from symbayes.language.statements import ModelStatement
from symbayes.language.tokens import Token
from symbayes.model.events import Mentions
from symbayes.model.model import Claim, Model, Observation, Question
from symbayes.steps.nodes import add, subtract, vector

_DECIMAL = re.compile(r"\.\d|\d\s*%|\de-\d|column\(")
_HAS_A_LEVEL = re.compile(r"(interval|hdi|quantile)\s*\(")


def build_model(formulas: FormulaReader, statements: Sequence[ModelStatement]) -> Model:
    scope, statements = formulas.scope, with_given_data(formulas, statements)
    samples = Samples(formulas, statements)
    declarations = DeclarationReader(formulas, samples)
    any_sample = AnySampleReader(formulas, declarations.lines)
    lines: list[list[Observation]] = []
    for position, statement in enumerate(statements):
        with formulas.pointing_at(statement.head):
            if any_sample.takes(statement):
                lines += [seen] if (seen := any_sample.read(statement)) else []
            elif statement.kind in ("~", "=", "P", "joint", "network"):
                declarations.read(position)
            elif statement.kind == "decide":
                declarations.lines.add(read_decision(formulas, statement))
            elif statement.kind == "observe":
                lines.append([seen for _ in each_index(formulas, statement) for seen in samples.observed(statement)])
            elif statement.kind.startswith("assume"):
                _assume(formulas, statement)
    if not scope.variables:
        raise InputError("The model has no random variable. Declare one, as in: h ~ Beta(1, 1)")
    titles = [statement.head for statement in statements if statement.kind == "title"]
    if titles[1:]:
        raise formulas.error("The model already has a title. Keep one of the two.", titles[1])
    order, counts = observation_order(formulas.source, statements)
    totals = [0, *accumulate(len(lines[index]) for index in order)]
    questions, claims = [], []
    for statement, count in zip((s for s in statements if s.kind in ("ask", "claim")), counts, strict=True):
        for _ in each_index(formulas, statement):
            question = read_question(formulas, statement.phrases[0], statement.clauses[0])
            question = replace(
                question, observed=None if count is None or totals[count] == totals[-1] else totals[count]
            )
            if statement.kind == "ask":
                questions.append(question)
            else:
                claims.append(_claim(formulas, question, statement))
    refuse_misaligned(scope, statements)
    model = Model(
        tuple(scope.variables.values()),
        tuple(chain.from_iterable(lines[index] for index in order)),
        tuple(questions),
        tuple(scope.assumptions.values()),
        tuple(scope.definitions.items()),
        tuple(claims),
        titles[0].value if titles else None,
        scope.given.has_decimals or any(_has_decimals(formulas, statement) for statement in statements),
        plates=tuple(declarations.plates),
        symbolic_lists=any_sample.finish(),
        missing=tuple((+scope.missing).items()),
        lists=tuple(declarations.lines.lists.items()),
        stated=tuple(declarations.stated),
        typed=declarations.lines.finished(),
        decisions=tuple(scope.decisions),
    )
    for each in model.observations if scope.decisions else ():
        if not Mentions(model).seen(each).isdisjoint(scope.decisions):
            raise InputError("A decision is not observed. Fix an option after a question's bar.", each.place)
    return with_jeffreys_priors(settled(model, scope))


def _assume(formulas: FormulaReader, statement: ModelStatement) -> None:
    phrase, integer = statement.phrases[0], statement.kind == "assume integer"
    if statement.loop is None:
        read_assumption(formulas, phrase, integer)
    else:
        read_indexed_assumption(formulas, phrase, integer, statement.loop.index, stated_range(formulas, statement.loop))


def _has_decimals(formulas: FormulaReader, statement: ModelStatement) -> bool:
    """Whether a statement gives the problem a number as a decimal. A level such as 0.95 does not count."""
    texts = (formulas.source.text[phrase.start : phrase.end] for phrase in statement.phrases[:1])
    if statement.kind == "network":
        return True
    return statement.kind != "claim" and any(_DECIMAL.search(text) and not _HAS_A_LEVEL.match(text) for text in texts)


def _claim(formulas: FormulaReader, question: Question, statement: ModelStatement) -> Claim:
    def form(phrase: Phrase, tokens: Sequence[Token]) -> Claim:
        value = read_claimed(formulas, question, phrase)
        if any(token.type == "," and token.value == MARGIN for token in tokens):
            value = vector((subtract(*value.args), add(*value.args)))
        return Claim(question, value, formulas.spelled(tokens))

    first, *further = map(form, statement.phrases[1:], statement.clauses[1:])
    return replace(first, text=formulas.spelled(statement.claimed), also=tuple(further))
