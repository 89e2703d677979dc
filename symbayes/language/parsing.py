"""Parses a model, a template or one question."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sympy import Expr

from symbayes.language.builder import build_model
from symbayes.language.evidence import settled
from symbayes.language.formulas import FormulaReader
from symbayes.language.given import Given
from symbayes.language.grammar import parse
from symbayes.language.questions import about_states, read_question
from symbayes.language.scope import Scope
from symbayes.language.statements import only_statement, read_statements
from symbayes.language.template import Template, parse_template
from symbayes.language.tokens import SourceText
from symbayes.model.model import Model, Question

__all__ = ["Template", "parse_formula", "parse_model", "parse_question", "parse_template", "with_question"]


def parse_model(
    text: str, folder: Path | None = None, encoding: str = "utf-8", *, saved: bool = False, data: object = None
) -> Model:
    """The model that `text` states. Tables are read from `folder` (by default the current one), in `encoding`.

    Text from a `saved` file may read no table. `data` gives names their values from Python.

    >>> model = parse_model("h ~ Beta(2, 2)\\ny ~ Bernoulli(h)\\nobserve y = [1: 140, 0: 110]")
    >>> model.observations[0].draws
    (Draw(outcome=1, count=140), Draw(outcome=0, count=110))
    """
    given = data if isinstance(data, Given) else Given({} if data is None else data)
    formulas = FormulaReader(SourceText(text), Scope(saved, folder, encoding, given))
    statements, formulas.scope.declared_on = read_statements(formulas.source, formulas.scope.given)
    for statement in statements:
        if statement.kind in ("vary", "text"):
            message = f"A {statement.kind} line makes this a template for a class set. Run it with: symbayes exercises"
            raise formulas.error(message, statement.head)
    return build_model(formulas, statements)


def parse_question(text: str, model: Model, *, saved: bool = False) -> Question:
    """A further question about `model`, given all its data.

    >>> parse_question("hdi(h, 95%)", parse_model("h ~ Beta(2, 2)")).arguments
    (h, 19/20)
    """
    return question_reader(model, saved)(text)


def question_reader(model: Model, saved: bool = False) -> Callable[[str], Question]:
    """`parse_question` for one model, whose names are gathered only once."""
    scope = Scope.of(model, saved)

    def read(text: str) -> Question:
        if plain := about_states(scope, source := SourceText(text, numbered=False)):
            return plain
        formulas, tokens = FormulaReader(source, scope), only_statement(source, "question")
        with scope.uncounted():
            return read_question(formulas, parse(source, tokens, scope.meanings, call_first=True), tokens)

    return read


def with_question(model: Model, text: str) -> Model:
    """The model with this question in place of its own."""
    return settled(replace(model, questions=(parse_question(text, model),), claims=()), Scope.of(model))


def parse_formula(text: str, model: Model) -> Expr:
    """A formula, event, label or list in the names of `model`, unevaluated.

    >>> parse_formula("2h*h", parse_model("h ~ Beta(2, 2)")).args
    (2, h, h)
    """
    formulas = FormulaReader(SourceText(text, numbered=False), Scope.of(model))
    tokens = only_statement(formulas.source, "formula")
    return formulas.read(parse(formulas.source, tokens, formulas.scope.meanings), infinite=True)
