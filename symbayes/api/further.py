"""Further questions about a model that was solved by elimination, on the tables and messages that it already has."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from symbayes.api.answers import Answer
from symbayes.checker.elimination.premises import EliminationPremises
from symbayes.errors import Unsupported
from symbayes.language.parsing import question_reader
from symbayes.lock import exclusive, exclusive_property
from symbayes.model.model import Model, Question
from symbayes.render.page import Page
from symbayes.solver.elimination.answers import Elimination
from symbayes.solver.parts.joining import has_arithmetic
from symbayes.solver.solve import explained_failures
from symbayes.solver.time_limit import seconds_for, time_limit
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import symbols_in, vector
from symbayes.steps.outline import Unshown
from symbayes.steps.step import StatedAnswer, Verdict
from symbayes.verdicts import check

Again = Callable[[bool], Answer]
"""Gives the same answer as a document of its own; with its fraction, however long, if the flag is set."""


class DeferredAnswer(Answer):
    """A checked answer whose page, and whose fraction if that is huge, are worked out when they are first wanted."""

    def __init__(self, record: StatedAnswer, verdict: Verdict, again: Again) -> None:
        self.record, self._verdict, self.question, self._again = record, verdict, record.ask, again

    if not TYPE_CHECKING:  # to a type checker it is the plain attribute that it replaces

        @exclusive_property
        def page(self) -> Page:
            return self._again(False).page

    @exclusive_property
    def exact(self) -> Any:
        return self._again(True).exact if self.record.exact is None else super().exact

    @property
    @exclusive
    def value(self) -> Any:
        return self.exact if self.record.family is not None else super().value


class FurtherQuestions:
    """The engine and the checker each keep what they have worked out, so only a question's new steps cost time."""

    def __init__(self, model: Model, engine: Elimination, premises: EliminationPremises) -> None:
        self._model, self._work = model, (engine, premises)
        self._read = question_reader(model)
        self._drawn = {seen.variable.symbol for seen in model.observations}

    def ask(self, text: str, digits: int, alone: Callable[[Question, int, bool], Answer]) -> Answer | None:
        """None if the question needs more than these tables: arithmetic, or a second look at what was observed."""
        question = self._read(text)
        is_built = has_arithmetic(replace(self._model, questions=(question,)))
        if is_built or (self._drawn and not self._drawn.isdisjoint(self._symbols(question))):
            return None
        engine, premises = self._work
        premises.questions.append(question)
        try:
            with time_limit(seconds_for(digits)):
                with explained_failures(question.place, self._model.assumptions):
                    steps, answer = engine.further(question, digits)
                working = Derivation("", self._model, (Unshown(steps),), (answer,))
                (verdict,) = check(working, premises=premises).answer_verdicts
        except BaseException as error:
            self._start_afresh(engine)
            if isinstance(error, Unsupported):
                return None
            raise
        if verdict is Verdict.UNCHECKED:
            self._start_afresh(engine)
        return DeferredAnswer(answer, verdict, partial(alone, question, digits))

    def _start_afresh(self, engine: Elimination) -> None:
        """Work that was cut short, or not confirmed, is nothing to build on."""
        self._work = Elimination(self._model, is_exact=engine.is_exact), EliminationPremises(self._model, ())

    def _symbols(self, question: Question) -> set[Any]:
        parts = [part for part in (*question.arguments, question.condition) if part is not None]
        return symbols_in(self._model.unfold(vector(parts)))
