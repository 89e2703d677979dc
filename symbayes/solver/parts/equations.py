"""How a page shows the questions that are formulas in others: the rule, the numbers, the value, and a sentence."""

from collections.abc import Iterator, Mapping
from functools import partial

from sympy import Basic, Expr, S

from symbayes.model.compound import FORMULA, JOINT_EVIDENCE, Breakdown
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.parts.arithmetic import terms_in
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.endings import as_last_given
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps.nodes import Named, Negation, mul, named, node, ratio, substitute
from symbayes.steps.outline import Block, Text
from symbayes.steps.step import StatedAnswer
from symbayes.values.value import ONE

_MOST_SAID, _PLAIN_ODDS = 5, 1000
_REASONS = {
    "BF": "the odds after the data, over those before",
    "mean": "the mean of a sum",
    "variance": "the variance of a sum",
}
_MOMENTS = {"mean": "mean", "variance": "variance", "sd": "standard deviation"}


def bayes_factor_for(breakdown: Breakdown, name: Named) -> Named | None:
    """The Bayes factor that a part has found for the same event and data as some odds."""
    odds = breakdown.questions[name]
    wanted = ("bayes_factor", odds.arguments, odds.observed, None)
    alike = (own for own, q in breakdown.plain.items() if (q.kind, q.arguments, q.observed, q.condition) == wanted)
    return next(alike, None) if odds.kind == "odds" and odds.condition is None and name.given else None


class Equations:
    """`blocks` shows each formula. `notation` is how the parts' pages print the data, and yes-or-no variables."""

    def __init__(
        self,
        breakdown: Breakdown,
        answers: Mapping[Named, StatedAnswer],
        sheet: Worksheet,
        numerals: NumberStyle,
        notation: Mapping[Basic, Expr],
        has_working: bool,
    ) -> None:
        self.sheet, self.numerals, self.blocks = sheet, numerals, dict[Named, list[Block]]()
        self._breakdown, self._answers, self._board = breakdown, answers, Board.plain(sheet, numerals)
        board = self._board
        board.notation |= notation
        board.events |= {x for x in notation.values() if x.is_Symbol}
        for name, formula in breakdown.formulas.items():
            start = len(board.blocks)
            board.begin_section()
            board.notation |= {name: formula} if name.head == FORMULA else {}
            if not (has_working and board.attempt(partial(self._with_working, name, formula))):
                board.equation(name)
            self.blocks[name] = board.blocks[start:]

    def _with_working(self, name: Named, formula: Expr) -> None:
        board, terms = self._board, terms_in(self._breakdown, name)
        if board.read(name).is_infinite:
            return board.equation(name, reason="the event is certain")
        if board.attempt(partial(self._by_the_bayes_factor, name)):
            return None
        if any(term.head == JOINT_EVIDENCE for term in terms):
            board.say("Divide the evidence for the data and the condition together by that for the condition alone.")
            formula = substitute(formula, {term: board.number(board.read(term)) for term in terms})
        elif name.head == FORMULA:
            board.say_once("Now do the arithmetic that was asked for.")
        numbers = substitute(formula, {term: board.number(board.read(term)) for term in terms})
        sides = [numbers] if name.head == FORMULA else dict.fromkeys((formula, numbers))
        return board.equation(name, *sides, reason=_REASONS.get(name.head, ""))

    def _by_the_bayes_factor(self, name: Named) -> None:
        """Bayes' rule in odds."""
        board, factor = self._board, bayes_factor_for(self._breakdown, name)
        if factor is None or board.read(factor).is_zero or board.read(factor).is_infinite:
            raise Unfit
        prior, (event,) = board.read(name) / board.read(factor), name.arguments
        chances = (board.number(share / (ONE + prior)) for share in (prior, ONE))
        rule = board.letter(ratio(named("P", event), named("P", node(Negation, event))), prior)
        numbers = mul(ratio(*chances), board.number(board.read(factor)))
        board.equation(name, mul(rule, factor), numbers, reason="prior odds times the Bayes factor")

    def sentences(self) -> Iterator[Text]:
        asked = [name for name in dict.fromkeys(self._breakdown.asked) if name in self.blocks]
        for name in asked[:_MOST_SAID]:
            if value := as_last_given(self._board, self._answers[name]):
                yield self._board.text(self._sentence(name, value))

    def _sentence(self, name: Named, value: Text) -> Text:
        question, exact = self._breakdown.questions[name], self._answers[name].exact
        known: Text = () if question.condition is None else (", given ", question.condition, ",")
        if question.kind == "odds":
            odds = value if exact is S.Infinity else (*value, " to 1")
            if exact is not None and exact.is_Rational and max(exact.p, exact.q) < _PLAIN_ODDS:
                odds = (S(exact.p), " to ", S(exact.q))
            return ("The odds on ", question.arguments[0], *known, " are ", *odds, ".")
        if question.kind == "bayes_factor":
            return ("The data multiply the odds on ", question.arguments[0], *known, " by ", *value, ".")
        if question.kind in _MOMENTS:
            return (f"The {_MOMENTS[question.kind]} of ", question.arguments[0], *known, " is ", *value, ".")
        return ("The value of ", name, " is ", *value, ".")
