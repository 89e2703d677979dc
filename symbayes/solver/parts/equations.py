"""How a page shows the questions that are formulas in others: the rule, the numbers, the value, and a sentence."""

from collections.abc import Iterator, Mapping
from functools import partial

from sympy import Basic, Expr, S, log

from symbayes.model.compound import FORMULA, JOINT_EVIDENCE, Breakdown, bits
from symbayes.model.moments import laws_by_moments
from symbayes.model.outcomes import point_null
from symbayes.model.terms import INFORMATION, terms_in, variables_given
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.solver.parts import choices, priors
from symbayes.solver.parts.arithmetic import bayes_factor_for
from symbayes.solver.parts.surroundings import has_its_own_words
from symbayes.solver.short.board import Board, Unfit, size
from symbayes.solver.short.endings import as_last_given
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps.display import BinaryLog
from symbayes.steps.nodes import Law, Named, Negation, Ratio, compare, mul, named, node, ratio, substitute, walk
from symbayes.steps.outline import Block, Text
from symbayes.steps.step import StatedAnswer
from symbayes.values.value import ONE

_MOST_SAID, _PLAIN_ODDS, _MOST_TERMS, _LONGEST = 5, 1000, 12, 400
_INFORMED = "value_of_information"
_HEADS = {"covariance": "Cov", "correlation": "Corr", "entropy": "H", "value_of_information": "VOI"}
_NOUNS = {"mean": "mean", "variance": "variance", "sd": "standard deviation", "entropy": "entropy"}
_NOUNS |= {"covariance": "covariance", "correlation": "correlation"}


class Equations:
    """`prelude` works out the priors, and `blocks` shows each formula.

    `notation` is how the parts' pages print the data, and yes-or-no variables."""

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
        names = {part for name in breakdown.questions for part in walk(name) if type(part) is Named}
        board.notation |= {name: printed for name in names if (printed := self._printed(name)) is not None}
        covered = {breakdown.formulas[name].args[0] for name in breakdown.formulas if name.head == _INFORMED}
        for prior in laws_by_moments(breakdown.model):
            priors.confirm_moments(board, breakdown, prior)
            if has_working:
                board.attempt(partial(priors.solve_for_parameters, board, breakdown, prior))
        for own in breakdown.priors if has_working else ():
            board.attempt(partial(priors.derive_jeffreys, board, breakdown, own))
        self.prelude = list(board.blocks)
        for name in (name for name in breakdown.formulas if name.head != INFORMATION):
            start = len(board.blocks)
            board.begin_section()
            is_printed = has_working and breakdown.formulas[name] in breakdown.options
            is_needless = name in covered or is_printed
            is_needless |= self._has_options_put_in(name) and name not in breakdown.asked
            if not (is_needless or (has_working and board.attempt(partial(self._with_working, name)))):
                self._result(name)
            self.blocks[name] = board.blocks[start:]

    def _has_options_put_in(self, name: Named) -> bool:
        """Whether it is just a constant, or an answer that its part has already printed by this name."""
        formula, condition = self._breakdown.formulas[name], self._breakdown.questions[name].condition
        is_decided = condition is not None and condition.has(*self._breakdown.model.decisions)
        return formula in self._breakdown.options or (is_decided and name.head == "mean" and not terms_in(formula))

    def _printed(self, name: Named) -> Expr | None:
        if name.head == FORMULA:
            return name.arguments[0]
        if name.head == "density":
            return named("f", compare(name.arguments[0], "=", name.arguments[1]), given=name.given)
        return named(_HEADS[name.head], *name.arguments, given=name.given) if name.head in _HEADS else None

    def _result(self, name: Named) -> None:
        if name in self._breakdown.tables:
            choices.tabulate(self._board, self._breakdown, name)
        elif name.head in choices.RESULTS:
            self._board.say(*choices.RESULTS[name.head](self._board, self._breakdown, self._answers[name]))
        else:
            self._board.equation(name)

    def _with_working(self, name: Named) -> None:
        board, breakdown = self._board, self._breakdown
        formula, question = breakdown.formulas[name], breakdown.questions[name]
        if name in breakdown.tables:
            return self._result(name)
        if name.head in choices.WORKINGS:
            return choices.WORKINGS[name.head](board, breakdown, self._answers, name)
        if board.read(name).is_infinite:
            return board.equation(name, reason="the event is certain" * (name.head in ("odds", "BF")))
        if board.attempt(partial(self._by_the_bayes_factor, name)):
            return None
        terms = terms_in(formula)
        numbers = substitute(formula, {term: board.number(board.read(term)) for term in terms})
        if any(term.head == JOINT_EVIDENCE for term in terms):
            board.say("Divide the evidence for the data and the condition together by that for the condition alone.")
            formula = numbers
        elif words := self._rule(name):
            board.say_once(*words)
        sides = [numbers] if name.head == FORMULA else list(dict.fromkeys((formula, numbers)))
        sides = sides[:1] if type(formula) is Named else sides
        sides = [self._in_bits(side) if question.kind == "entropy" else side for side in sides]
        if question.kind == "entropy" and board.read(name).powers and not board.read(name).free:
            return board.in_decimals(name, *self._kept(sides))
        return board.equation(name, *self._kept(sides), reason=self._reason(name))

    def _kept(self, sides: list[Expr]) -> Iterator[Expr]:
        """Those that are short enough to read."""
        return (x for x in sides if len(terms_in(x)) <= _MOST_TERMS and size(self._board.printed(x)) <= _LONGEST)

    def _in_bits(self, side: Expr) -> Expr:
        chances = (part.args[0].args[0] for part in walk(side) if type(part) is Ratio and type(part.args[0]) is log)
        letters = {bits(p): self._board.letter(node(BinaryLog, p), bits(p)) for p in dict.fromkeys(chances)}
        return substitute(side, letters)

    def _rule(self, name: Named) -> Text:
        """What a page says before the first formula of its kind."""
        question, formula = self._breakdown.questions[name], self._breakdown.formulas[name]
        if name.head == FORMULA:
            return ("Now do the arithmetic that was asked for.",)
        if name.head == "BF" and point_null(self._breakdown.model, question.arguments[0]):
            rule = "A single value has no probability, so compare its density after the data with that before: "
            return (rule + "the Savage–Dickey ratio.",)
        if name in self._breakdown.regressions:
            return ("The two are jointly normal, so the mean of one is linear in the other, with a constant variance.",)
        if name.head == "entropy" and name.arguments[1:]:
            return ("By the chain rule, a joint entropy adds that of each variable given those before it.",)
        if name.head == "entropy" and variables_given(question):
            return ("The entropy given a variable is the average over its values, weighted by their probabilities.",)
        if name.head == "entropy":
            return ("The entropy, in bits, is the mean of −log₂ of the probability, or density, of the value.",)
        if terms_in(name.arguments[0]) and name.head in ("mean", "variance") and type(formula) is not Named:
            return ("Weigh each value by its probability.",)
        return ()

    def _reason(self, name: Named) -> str:
        if name.head == "BF" and self._breakdown.formulas[name].args[0] is S.One:
            return "one over that of the opposite"
        if name.head == "BF" and not point_null(self._breakdown.model, name.arguments[0]):
            return "the odds after the data, over those before"
        is_of_a_sum = name.head in ("mean", "variance") and name.arguments[0] in self._breakdown.sums
        return f"the {name.head} of a sum" if is_of_a_sum else ""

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

    def ending(self, name: Named) -> Text:
        """The words of an answer that its working leads to, but does not state."""
        if name.head not in choices.RESULTS:
            return ()
        return self._board.text(choices.RESULTS[name.head](self._board, self._breakdown, self._answers[name]))

    def sentences(self) -> Iterator[Text]:
        asked = [
            name
            for name in dict.fromkeys(self._breakdown.asked)
            if name in self.blocks or has_its_own_words(self._breakdown, name)
        ]
        for name in asked[:_MOST_SAID]:
            if name.head in choices.RESULTS:
                yield self.ending(name)
            elif type(family := self._answers[name].family) is Law:
                yield self._board.text(("So ", name.arguments[0], " has the distribution ", family, "."))
            elif name in self._breakdown.tables:
                yield self._board.text(
                    ("The table gives ", name, " for each value of ", self._breakdown.tables[name], ".")
                )
            elif value := as_last_given(self._board, self._answers[name]):
                yield self._board.text(self._sentence(name, value))

    def _sentence(self, name: Named, value: Text) -> Text:
        question, exact = self._breakdown.questions[name], self._answers[name].exact
        known: Text = () if question.condition is None else (", given ", question.condition, ",")
        if question.kind == "odds":
            odds = value if exact is S.Infinity else (*value, " to 1")
            if exact is not None and exact.is_Rational and max(exact.p, exact.q) < _PLAIN_ODDS:
                odds = (S(exact.p), " to ", S(exact.q))
            return ("The odds on ", question.arguments[0], *known, " are ", *odds, ".")
        if question.kind == "bayes_factor" and point_null(self._breakdown.model, event := question.arguments[0]):
            return ("The Bayes factor for ", event, *known, " against the prior's other values is ", *value, ".")
        if question.kind == "bayes_factor":
            return ("The data multiply the odds on ", question.arguments[0], *known, " by ", *value, ".")
        if question.kind == "value_of_information":
            return ("Seeing ", question.arguments[0], " before deciding", *known, " is worth ", *value, ".")
        if question.kind in _NOUNS:
            unit = (" bit" if exact == 1 else " bits",) * (question.kind == "entropy")
            return (f"The {_NOUNS[question.kind]} of ", *listing(name.arguments), *known, " is ", *value, *unit, ".")
        return ("The value of ", name, " is ", *value, ".")
