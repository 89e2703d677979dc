"""A solved model's questions and answers in words, in the notation and numbers of its short page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, S, Tuple

from symbayes.api.solution import Solution
from symbayes.model.blanket import subjects_of
from symbayes.model.compound import FORMULA, terms_of
from symbayes.model.events import or_every_posterior
from symbayes.model.model import Question, is_conditional
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.elimination.pages.statement import StatedGraph
from symbayes.solver.elimination.solve import Eliminated
from symbayes.solver.gaussian.solve import SolvedLinearly
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.summaries import answer_name, asked
from symbayes.solver.pages.glossary import functions_in
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.solver.parts.joining import SolvedInParts
from symbayes.solver.short import questions
from symbayes.solver.short.board import Board, size
from symbayes.solver.short.notation import choose_notation, name_events
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.statement import book_law
from symbayes.steps.decimals import short_decimal
from symbayes.steps.derivation import Checked
from symbayes.steps.display import infix
from symbayes.steps.nodes import DATA, Law, Listing, Rounded, Span, SpanUnion, Word, walk
from symbayes.steps.outline import Block, Text
from symbayes.steps.step import StatedAnswer
from symbayes.teaching.built_wording import sought_by
from symbayes.verdicts import check
from symbayes.writing.lines import Workspace

from symbayes.steps.nodes import Weighted, add, compare, law, mul, named, power, substitute, vector  # isort: skip

_NOUNS = {"posterior": "distribution", "sd": "standard deviation"}
_COLLECTIONS = (Listing, Span, SpanUnion, Tuple)
_LONGEST_FORMULA, _MOST_ENTRIES = 40, 6


class Narrator:
    """Poses each of a solution's questions, and answers it in a sentence.

    `board` is a blank page that has the short page's notation. A page that `is_short` has no headings of its own.
    """

    def __init__(self, solution: Solution) -> None:
        solved, self.model, self._checked = solution._solved, solution.model, solution.checked
        is_eliminated = isinstance(solved, Eliminated) or is_conditional(
            self.model
        )  # its own sheet knows nothing of the model
        graph = StatedGraph if any(v.law.family == VECTOR_NORMAL for v in self.model.variables) else FactorGraph
        sheet = Worksheet(graph(self.model), solved.sheet.digits) if is_eliminated else solved.sheet
        self._is_linear = isinstance(solved, SolvedLinearly)
        is_eliminated |= self._is_linear  # from here on the two are alike
        self._view, self._checked_blocks = solved.view, len(sheet.outline)
        numerals = NumberStyle(self.model, solution._options["numbers"])
        self.board = Board(sheet, numerals, questions.answer, questions.routes)
        self.is_short = solved.view.cites is not None and solution._options["working"] != "full"
        self.questions = or_every_posterior(self.model) if is_eliminated else asked(self.board.graph)
        self._is_in_parts = is_eliminated or isinstance(solved, SolvedInParts)
        if isinstance(solved, SolvedInParts):
            name_events(self.board, self.model)
            self.board.notation |= solved.notation
        elif not is_eliminated:
            choose_notation(self.board, (), set(map(self.observed_by, self.questions)))

    @property
    def roundings(self) -> list[Block]:
        """The lines that round a number for some sentence, which the solution itself has not had checked."""
        return self.board.sheet.outline[self._checked_blocks :]

    def working_for(self, wanted: Collection[int]) -> list[Block]:
        """The page with only some answers shown, and no last sentence."""
        return self._view.only(wanted, self._checked.derivation.answers)

    def laid_out(self, outline: Sequence[Block], title: str) -> Checked:
        """The solution's steps in another outline. It is checked again if there are `roundings`."""
        derivation = replace(self._checked.derivation, title=title, outline=(*outline, *self.roundings))
        return check(derivation) if self.roundings else replace(self._checked, derivation=derivation)

    def observed_by(self, question: Question) -> int:
        """How many observations a question is asked of."""
        return len(self.model.observations) if question.observed is None else question.observed

    def sought(self, question: Question) -> Text:
        """What a question asks for, such as "the posterior mean of θ"."""
        kind, arguments, board = question.kind, question.arguments, self.board
        seen, structure = self.observed_by(question), board.graph.structure
        is_partway = 0 < seen < len(self.model.observations)
        data = [Word("data so far") if is_partway else DATA] if seen else []
        condition = [] if question.condition is None else [question.condition]
        if kind == FORMULA:
            terms = {term: _in_symbols(own, data) for term, own in terms_of(question).items()}
            return board.text([substitute(arguments[0], terms)])
        if kind == "full_conditional":
            return board.text(["the full conditional of ", *_several(subjects_of(question))])
        if kind in ("P", "odds"):
            return board.text([_abridged(_in_symbols(question, data))])
        if words := sought_by(question):
            return board.text(words)
        if kind == "density" and self._asks_for_a_mass(question):
            return board.text([named("P", compare(arguments[0], "=", arguments[1]), given=[*condition, *data])])
        if kind == "evidence":
            return board.text(["the evidence ", _in_symbols(question, data)])
        is_forecast = any(variable in structure.predicted for variable in structure.mentioned(arguments[0]))
        when = ("predictive " if is_forecast else "posterior ") if seen else "prior " * bool(self.model.observations)
        when = "" if condition and not seen else when
        text: Text = (f"the {when}{_NOUNS.get(kind, kind)} of ", _abridged(arguments[0]))
        if kind == "mode" and arguments[1:]:
            text = ("the likeliest values, together, of ", *_several(arguments))
        elif kind == "bayes_factor":
            text = ("the Bayes factor in favour of ", arguments[0])
        elif kind == "density":
            text = (*text, " at ", arguments[1])
        elif kind == "quantile":
            text = ("the ", *_percentage(arguments[1]), f" {when}quantile of ", arguments[0])
        elif kind == "interval":
            text = ("the central ", *_percentage(arguments[1]), f" {when}interval for ", arguments[0])
        elif kind == "hdi":
            text = ("the ", *_percentage(arguments[1]), f" highest-density {when}region for ", arguments[0])
        return board.text([*text, *[" so far"] * is_partway, *([" given that ", *condition] if condition else [])])

    def _asks_for_a_mass(self, question: Question) -> bool:
        graph = self.board.graph
        if self._is_linear:
            return False
        if not self._is_in_parts:
            return answer_name(question, self.board.sheet.given(self.observed_by(question))).head == "p"
        owners = graph.structure.mentioned(question.arguments[0])
        return all(part.is_mass for owner in owners for part in graph.density_of(owner).parts)

    def answered(self, question: Question, answer: StatedAnswer, digits: int = 0) -> Text:
        """A sentence that gives the answer, or nothing if it is long. A law's decimals have at least `digits`."""
        value = self._distribution(answer, digits) if question.kind == "posterior" else self._value(answer)
        if question.kind == "full_conditional":
            is_brief = type(answer.family) is Law and size(answer.family) <= 2 * _LONGEST_FORMULA
            value = (book_law(answer.family),) if is_brief and answer.family is not None else ()
        first, *rest = self.sought(question)
        opening = first[0].upper() + first[1:] if isinstance(first, str) else first
        verb = " are " if question.kind == "mode" and question.arguments[1:] else " is "
        if question.kind == "normal_approximation" and type(answer.family) is Law:
            value = (book_law(answer.family),)
        if type(answer.exact) is Listing and type(answer.exact.args[0]) is Listing:
            verb = " are any one of the tied paths "
        return (opening, *rest, verb, *self.board.text(value), ".") if value else ()

    def _value(self, answer: StatedAnswer) -> Text:
        exact, decimal = answer.exact, answer.decimal
        if decimal is None:
            return (exact,) if exact is not None and size(exact) <= _LONGEST_FORMULA and _is_familiar(exact) else ()
        return _forms(None if exact is None else self._short(exact), decimal, self.board.numerals)

    def _short(self, exact: Expr) -> Expr | None:
        """The form in which the short page would give an exact value, if it would give one."""
        numerals = self.board.numerals
        if type(exact) in _COLLECTIONS:
            return exact if all(x.is_Atom and numerals.is_short(x) for x in _scalars(exact)) else None
        return exact if numerals.is_short(exact, is_answer=True) and _is_familiar(exact) else numerals.as_a_power(exact)

    def _rounded(self, number: Expr, digits: int) -> Expr:
        """A decimal for a law's parameter. Its line is kept for the checker."""
        board, value = self.board, self.board.read(number)
        if value.free or value.is_infinite:
            return number
        if not value.powers and (plain := _as_a_decimal(board.sheet.writer()(value))) is not None:
            return plain
        line = Workspace(digits, board.facts.everywhere).line(board.letter(DATA, number))
        line.value = value
        board.sheet.hide(line.with_decimal())
        return line.last if line.steps else number

    def _in_decimals(self, expr: Expr, digits: int) -> Expr:
        """A law in a book's notation, with a normal one's standard deviation in place of its variance."""
        rounded = partial(self._in_decimals, digits=digits)
        if isinstance(expr, Tuple):
            return vector(map(rounded, expr))
        if type(expr) is not Law:
            return self._rounded(expr, digits)
        if expr.family == "Mixture":
            return add(*(mul(rounded(entry.args[1]), rounded(entry.args[0])) for entry in expr.arguments))
        if expr.family == "Normal" and expr.keywords[1] == "variance":
            mean, variance = expr.arguments
            return book_law(law("Normal", [rounded(mean), rounded(power(variance, S.Half))], ["", "sd"]))
        return book_law(law(expr.family, list(map(rounded, expr.arguments)), expr.keywords))

    def _distribution(self, answer: StatedAnswer, digits: int) -> Text:
        found, board = answer.family, self.board
        rounded = partial(self._in_decimals, digits=max(digits, board.sheet.digits))
        if found is None:
            return ("given by ", *formula) if (formula := self._value(answer)) else ()
        if any(type(part) is Law and part.family == "Table" for part in walk(found)):
            if found.family != "Table" or len(found.arguments) > _MOST_ENTRIES:
                return ()
            x, entries = answer.name.arguments[0], [entry.args for entry in found.arguments]
            is_exact = answer.exact is not None
            chances = [
                _forms(*(self._short(p), rounded(p)) if is_exact else (None, p), board.numerals) for _, p in entries
            ]
            return joined([(*p, " for ", compare(x, "=", at)) for (at, _), p in zip(entries, chances, strict=True)])
        if any(board.read(number).free for number in _scalars(found)):
            return (book_law(found),) if size(found) <= 2 * _LONGEST_FORMULA else ()
        if not all(self._short(number) is number for number in _scalars(found)):
            return ("about ", rounded(found))
        blocks, decimals = len(board.sheet.outline), rounded(found)
        return (infix(book_law(found), "≈", decimals) if board.sheet.outline[blocks:] else book_law(found),)


def _several(variables: Sequence[Expr]) -> Text:
    """A list of variables, or the ends of a long run such as z₁, …, z₁₂."""
    return (variables[0], ", …, ", variables[-1]) if _is_a_long_run(variables) else listing(variables)


def _abridged(expr: Expr) -> Expr:
    """With z₁ + … + z₁₂ for the sum of a long run."""
    sums = (part for part in walk(expr) if type(part) is Add and _is_a_long_run(part.args))
    return substitute(expr, {part: add(part.args[0], Word("…"), part.args[-1]) for part in sums})


def _is_a_long_run(terms: Sequence[Expr]) -> bool:
    if len(terms) <= _MOST_ENTRIES or not all(term.is_Symbol for term in terms):
        return False
    stem, _, first = terms[0].name.rpartition("_")
    return first.isdecimal() and all(term.name == f"{stem}_{n}" for n, term in enumerate(terms, int(first)))


def _in_symbols(question: Question, data: list[Expr]) -> Expr:
    condition = [] if question.condition is None else [question.condition]
    if question.kind == "evidence":
        return named("P", *data or [DATA], given=condition)
    return named(question.kind, *question.arguments, given=[*condition, *data * (question.kind != "bayes_factor")])


def _forms(exact: Expr | None, decimal: Expr, numerals: NumberStyle) -> Text:
    """An exact form and a decimal, less one that adds nothing."""
    if exact is None:
        return ("about ", decimal)
    if exact is decimal or all(x.is_Integer or x.is_infinite or numerals.prints_as_decimal(x) for x in _scalars(exact)):
        return (exact,)
    is_equal = type(decimal) is Rounded and exact.is_Rational and short_decimal(exact) == decimal
    return (compare(exact, "=", decimal) if is_equal else infix(exact, "≈", decimal),)


def _is_familiar(expr: Expr) -> bool:
    """Whether a formula has no function that the page would have to define."""
    return not any(functions_in([expr]))


def _as_a_decimal(number: Expr) -> Expr | None:
    return number if number.is_Integer else short_decimal(number)


def _scalars(expr: Expr) -> Iterator[Expr]:
    """The numbers in a law, an interval or a list."""
    if type(expr) not in (*_COLLECTIONS, Law, Weighted):
        yield expr
        return
    for part in expr.arguments if type(expr) is Law else expr.args:
        yield from _scalars(part)


def _percentage(level: Expr) -> Text:
    percent = level * S(100) if level.is_Rational else None
    return (level,) if percent is None else (f"{short_decimal(percent) or percent}%",)
