"""What a full page prints for each name in its working."""

from collections.abc import Iterable, Iterator, Sequence

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.solver.inference.stages import Stage
from symbayes.solver.pages.worksheet import is_table
from symbayes.solver.short.board import Board
from symbayes.solver.short.notation import name_by_level
from symbayes.solver.short.statement import book_law
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import Law, Named, Negation, compare, named, substitute, symbols_in
from symbayes.steps.outline import Block, Heading, Paragraph, Result, Table, Working
from symbayes.steps.step import Role, StatedAnswer

_COLUMNS = {Role.PRIOR: "prior", Role.LIKELIHOOD: "likelihood", Role.SHARE: "product", Role.POSTERIOR: "posterior"}
_OPPOSITES = {sympy.Eq: "!=", sympy.Ne: "=", sympy.Lt: ">=", sympy.Le: ">", sympy.Gt: "<=", sympy.Ge: "<"}
_SOUGHT = (Named, Law, sympy.beta, type(S.Pi))
_PI = Symbol("pi_0")


class PageNames:
    """Finds the names that a page shows. It prints them as the board does, and leaves none that it has not defined."""

    def __init__(self, board: Board, outline: Sequence[Block], answers: Sequence[StatedAnswer]) -> None:
        self._board, self._seen, self._found = board, dict[int, Basic](), list[Basic]()
        shown = [block for block in outline if not _is_repeat(block) or not board.is_free("f")]
        self._with_beta = next((b for b in shown if sympy.beta in map(type, self._search(_formulas(b)))), None)
        self._search(part for block in shown for part in _formulas(block))
        self._search(part for a in answers for part in (a.name, a.exact, a.family) if part is not None)
        self._defined = {step.before for block in shown if type(block) is Working for step in block.steps}
        self.used = {part for part in self._found if type(part) is Named}
        for name in self.used:
            name_by_level(board, name)
        self._stages = [
            (stage, stage is stages[-1]) for stages in board.graph.stages for stage in stages if is_table(stage)
        ]

    def _search(self, formulas: Iterable[Basic]) -> list[Basic]:
        """The parts that are sought, among those not seen before. Steps share most of their parts."""
        start, pending = len(self._found), list(formulas)
        while pending:
            part = pending.pop()
            if id(part) not in self._seen:
                self._seen[id(part)] = part
                self._found += [part] if type(part) in _SOUGHT else []
                pending += () if type(part) is Named else part.args
        return self._found[start:]

    def shows_beta_first(self, block: Block) -> bool:
        return block is self._with_beta

    def caveats(self) -> list[Paragraph]:
        if self._board.is_free("pi") or S.Pi not in self._found:
            return []
        return [Paragraph(("Since ", Symbol("pi"), " is a variable here, the number 3.14159… is written ", _PI, "."))]

    def printed(self) -> tuple[tuple[Basic, Expr], ...]:
        pairs = ((part, self._printed(part)) for part in self._found)
        return tuple((part, found) for part, found in pairs if found is not part)

    def _printed(self, part: Basic) -> Expr:
        board = self._board
        if part is S.Pi:
            return part if board.is_free("pi") else _PI
        if type(part) is Law:
            return book_law(part)
        if type(part) is not Named:
            return part
        if part in board.sheet.letters:
            return board.sheet.letters[part]
        if part.head in ("C", "K") and part not in self._defined:
            return self._constant(part)
        if part.head == "Σ" and not part.subscripts:
            draws = {x: indexed(x, board.free_symbol("i", "j")) for x in symbols_in(part)}
            return over("∑", substitute(part.arguments[0], draws))
        return board.printed(self._cell(part) or _without_negation(part))

    def _constant(self, name: Named) -> Expr:
        """A constant whose line is not on the page goes by the name of an equal one that is, or else by its value."""
        fact, find = self._board.facts.find(name), self._board.facts.find
        shown = (other for other in self._defined if type(other) is Named and other.head == "C")
        twin = min((other for other in shown if find(other).value == fact.value), key=str, default=None)
        return twin or substitute(fact.written, {part: self._printed(part) for part in fact.written.atoms(Named)})

    def _cell(self, name: Named) -> Named | None:
        """A cell of a Bayes table goes by its column and its row, unless it is plainly a probability."""
        number, *case = name.subscripts or (None,)
        for stage, is_last in (pair for pair in self._stages if pair[0].number == number):
            index = int(case[0]) - 1 if case else 0
            roles = _COLUMNS if index < len(stage.cases) and (case or name.arguments) else ()
            for role in (role for role in roles if stage.name(role, index) == name):
                (event,) = stage.name(Role.POSTERIOR, index).arguments
                if role is Role.POSTERIOR and (is_last or not stage.stop) and _has_one_row(stage, index):
                    return named("P", event, given=self._board.sheet.questions.data if stage.stop else ())
                return named(_COLUMNS[role], event, sub=[number])
        return None


def _has_one_row(stage: Stage, index: int) -> bool:
    points = stage.cases[index].piece.region.points
    return sum(case.piece.region.points == points for case in stage.cases) == 1


def _without_negation(name: Named) -> Named:
    """P(x = 1), for P(not (x ≠ 1))."""
    event = name.arguments[0] if name.arguments else None
    if type(event) is not Negation or type(inner := event.args[0]) not in _OPPOSITES:
        return name
    opposite = compare(inner.args[0], _OPPOSITES[type(inner)], inner.args[1])
    return named(name.head, opposite, *name.arguments[1:], sub=name.subscripts, given=name.given)


def _is_repeat(block: Block) -> bool:
    """Whether a block is one of a long run of updates, whose only names are the usual ones."""
    return type(block) is Working and block.instance is not None


def _formulas(block: Block) -> Iterator[Basic]:
    """All the formulas that a block shows."""
    match block:
        case Heading(text) | Paragraph(text):
            yield from (part for part in text if not isinstance(part, str))
        case Working(steps):
            yield from (side for step in steps for side in (step.before, step.after))
        case Table(header, rows):
            for cell in (cell for row in (header, *rows, block.footer) for cell in row):
                if isinstance(cell, Result):
                    yield from (step.after for step in cell.steps[-cell.shown :])
                else:
                    yield from (part for part in cell if not isinstance(part, str))
