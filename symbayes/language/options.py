"""Reads a coin's prior, counts and questions, each typed on its own. Bare names in them become assumed symbols."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sympy import Expr, S, Symbol

from symbayes.errors import InputError
from symbayes.language.assumptions import assume_order, introduce, narrow
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import LAW_NAMES, Phrase, parse
from symbayes.language.laws import LawReader, names_a_law
from symbayes.language.names import CONSTANTS, FUNCTIONS, SYNONYMS
from symbayes.language.observations import read_count
from symbayes.language.questions import read_question
from symbayes.language.scope import Scope, nearest, variable_of
from symbayes.language.statements import only_statement
from symbayes.language.supports import support_of
from symbayes.language.tokens import SourceText, Token
from symbayes.model.model import Assumption, Question, Variable
from symbayes.options import option
from symbayes.steps.nodes import Law, law

_BIASES = ("x", "lo", "peak", "hi", "edges")
_UNSIGNED = ("mean", "location")


class CoinOptionReader:
    """Reads a coin's options into one scope. `name` is the bias's, and the `reserved` names are its other variables."""

    def __init__(self, name: str, reserved: Sequence[str]) -> None:
        self.scope = Scope()
        self.formulas = FormulaReader(SourceText(""), self.scope)
        self.lower_end: Phrase | None = None
        with self._reading(name, "The bias's name") as tokens:
            self.name = tokens[0].value
            if len(tokens) > 1 or tokens[0].type != "NAME" or self.name in (*reserved, "oo"):
                raise InputError(f"{name[:60]} cannot be used. Choose a plain name, such as h or theta.")
        self.reserved = (self.name, *reserved)

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(self.scope.assumptions.values())

    def mentions(self, variable: Variable) -> bool:
        return variable.symbol.name in self.scope.used

    def prior(self, text: str) -> Variable:
        with self._reading(text, option("prior")) as tokens:
            if len(tokens) > 2 and [token.value for token in tokens[:2]] == [self.name, "~"]:
                tokens = tokens[2:]
            phrase = parse(self.formulas.source, tokens, {self.name})
            prior = self._law(phrase)
            bias = variable_of(self.name, prior, support_of(prior, self.scope), self.formulas.place(phrase))
            self.scope.declare(bias)
            if len(bias.components) > 1 or self.scope.supports[bias.symbol].labelled:
                raise self.formulas.error("A coin's bias is one number between 0 and 1. Try Beta(1, 1).", phrase)
        return bias

    def count(self, text: str, named: str) -> Expr:
        with self._reading(text, named) as tokens:
            phrase = parse(self.formulas.source, tokens, self.scope.meanings)
            for name in self._introduced(phrase):
                narrow(self.formulas, self._assumed(name), S.Zero, True, False, name)
            for name in phrase.walk():
                if name.kind == "name" and self.scope.meanings.get(name.word) in self.scope.assumptions:
                    self.scope.assume(replace(self._assumed(name), integer=True))
            self._keep_differences_positive(phrase, strict=False)
            return read_count(self.formulas, phrase)

    def questions(self, texts: Sequence[str], toss: Variable, further: Variable) -> list[Question]:
        self.scope.declare(toss)
        self.scope.declare(further)
        questions = []
        for text in texts:
            with self._reading(text, option("ask")) as tokens:
                for token in tokens:
                    if token.type == "NAME" and token.value == toss.symbol.name:
                        advice = f"For a further toss, ask about {further.symbol}, as in P({further.symbol} = 1)."
                        raise self.formulas.error(f"{toss.symbol} is observed. {advice}", token)
                phrase = parse(self.formulas.source, tokens, self.scope.meanings, call_first=True)
                questions.append(read_question(self.formulas, phrase, tokens))
        return questions

    @contextmanager
    def _reading(self, text: str, named: str) -> Iterator[list[Token]]:
        try:
            self.formulas = FormulaReader(SourceText(text, numbered=False), self.scope)
            yield only_statement(self.formulas.source, "value")
        except InputError as error:
            raise type(error)(named + ": " + error.message, error.place) from None

    def _law(self, phrase: Phrase) -> Law:
        laws = LawReader(self.formulas, Symbol(self.name), self._assume_parameter)
        mentioned = any(part.kind == "name" and part.word == self.name for part in phrase.walk())
        word = phrase.kind in ("name", "call") and len(phrase.word) > 2 and phrase.word not in FUNCTIONS
        if names_a_law(phrase) or (
            word and not mentioned and (phrase.kind == "call" or nearest(phrase.word, LAW_NAMES))
        ):
            return laws.read(phrase)
        formula = laws.density(phrase)
        if not mentioned and formula != 1:
            advice = f"For a known bias write Point({self.formulas.typed(phrase)}), and for a flat prior Beta(1, 1)."
            raise self.formulas.error(f"A prior's formula is in {self.name}. {advice}", phrase)
        return law("Density", (formula, S.Zero, S.One))

    def _assume_parameter(self, parameter: str, phrase: Phrase) -> None:
        introduced = self._introduced(phrase)
        for name in introduced if parameter not in _UNSIGNED else ():
            narrow(self.formulas, self._assumed(name), S.Zero, True, True, name)
            if parameter in (*_BIASES, "p"):
                narrow(self.formulas, self._assumed(name), S.One, False, True, name)
            if parameter in ("n", "start"):
                self.scope.assume(replace(self._assumed(name), integer=True))
        if parameter in ("peak", "hi") and self.lower_end:
            self._order(self.lower_end, phrase, strict=True)
        self.lower_end = phrase if parameter in ("lo", "peak") else None
        if parameter not in _UNSIGNED:
            self._keep_differences_positive(phrase, strict=True)

    def _keep_differences_positive(self, phrase: Phrase, strict: bool) -> None:
        """Assumes what keeps a difference positive: w < 1 for a weight `1 - w`, and k ≤ n for a count `n - k`."""
        if phrase.kind == "sum" and len(phrase.parts) == 3 and phrase.parts[1].type == "-":
            self._order(phrase.parts[2], phrase.parts[0], strict)

    def _order(self, small: Phrase, large: Phrase, strict: bool) -> None:
        """Assumes that `small` is below `large`, where one is a symbol and the other a symbol or a constant."""
        names = [[part.word for part in side.walk() if part.kind == "name"] for side in (small, large)]
        simple = all(side.kind == "name" or not inside for side, inside in zip((small, large), names, strict=True))
        if simple and any(self.scope.meanings.get(word) in self.scope.assumptions for word in names[0] + names[1]):
            assume_order(self.formulas, small, large, strict)

    def _introduced(self, phrase: Phrase) -> list[Phrase]:
        """Declares the names that `phrase` is the first to use. `e` is one of them, except as the base of a power."""
        new = []
        bases = {part.parts[0].start for part in phrase.walk() if part.kind in ("power", "raised")}
        for part in phrase.walk():
            if part.kind != "name" or (self.formulas.is_euler(part) and part.start in bases):
                continue
            if part.word in self.reserved:
                raise self.formulas.error(f"{part.word} is one of the coin's variables. Choose another name.", part)
            if part.word not in self.scope.meanings and SYNONYMS.get(part.word, part.word) not in CONSTANTS:
                introduce(self.formulas, part)
                new.append(part)
        return new

    def _assumed(self, name: Phrase) -> Assumption:
        return self.scope.assumptions[self.scope.meanings[name.word]]
