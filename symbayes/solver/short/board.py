"""Where a short page is written: its blocks, each a checked line or a sentence, and what its reader has been told."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sympy import Expr, Le, Symbol, beta, gamma, log, symbols

from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError
from symbayes.solver.inference.pieces import Piece
from symbayes.solver.pages.glossary import functions_in
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.checked_lines import CheckedLines, Unfit, as_printed, size
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps import nodes
from symbayes.steps.derivation import Lemma
from symbayes.steps.nodes import DATA, Law, Named
from symbayes.steps.outline import Block, Cell, Paragraph, Result, Table, Text, Working
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined, Value

__all__ = ["GIVING_UP", "Board", "Hypotheses", "Hypothesis", "NamedLaw", "Unfit", "as_printed", "size"]

_A, _B = symbols("a b")
_GAMMAS = [nodes.node(gamma, x) for x in (_A, _B, nodes.add(_A, _B))]
_BETA = (nodes.compare(nodes.node(beta, _A, _B), "=", nodes.ratio(nodes.mul(*_GAMMAS[:2]), _GAMMAS[2])), ".")


GIVING_UP = (Unfit, Undecided, Undefined, Unreadable, NotImplementedError, InputError)


@dataclass(frozen=True)
class NamedLaw:
    """A distribution that the page has named. `letters` has any of its parameters that the page gave a letter."""

    law: Law
    letters: Mapping[str, Expr] = field(default_factory=dict)


@dataclass(frozen=True)
class Hypothesis:
    """A row of a table on the page: its part of the distribution, and its probability as a value and as printed.

    After an update it has its `product`, which `rule` has in letters, its `likelihood` by name and as printed, and
    its `prior`. A part of a mixture may have a `law`.
    """

    event: Expr
    pieces: Sequence[Piece]
    probability: Value
    printed: Expr
    product: Expr | None = None
    rule: Expr | None = None
    likelihood: tuple[Expr, ...] = ()
    prior: Expr | None = None
    law: Law | None = None


@dataclass(frozen=True)
class Hypotheses:
    """The rows of a table on the page. They are the values of `pivots`, or else the parts of a mixture.

    A long table `is_partial`: it has only its likeliest rows. A shorter one has all, but those that are `hidden`
    are not printed.
    """

    pivots: tuple[Expr, ...]
    rows: Sequence[Hypothesis]
    evidence: Expr | None = None
    is_partial: bool = False
    hidden: frozenset[Expr] = frozenset()


class Board(CheckedLines):
    """The blocks of a short page so far, and what its reader has been told.

    `known` has, for each quantity whose value is on the page, the number of the block that gave it. `laws` and `tables`
    have the distributions that are on the page, by the name of a posterior, and by a group's number and data.
    `ask` shows any further quantity that a route needs, by the first of its `routes` that fits.
    """

    def __init__(
        self,
        sheet: Worksheet,
        numerals: NumberStyle,
        answer: "Callable[[Board, Named], None]",
        routes: "Callable[[Board, Named], Iterator[Callable[[], None]]]",
    ) -> None:
        self.ask, self.routes = partial(answer, self), partial(routes, self)
        super().__init__(sheet, numerals)
        self.blocks: list[Block] = []
        self.known: dict[Hashable, int] = {}
        self.laws: dict[Named, NamedLaw] = {}
        self.tables: dict[tuple[int, int], Hypotheses] = {}
        self.values: dict[Named, Hypotheses] = {}
        self._start = 0
        self.explained: dict[str, None] = {}
        self.lemmas: dict[Lemma, None] = {}
        self.in_hand: set[Named] = set()  # the quantities being worked out, which a route must not need again
        self.title: str | None = None
        self.cited: set[int] = set()

    @classmethod
    def plain(cls, sheet: Worksheet, numerals: NumberStyle) -> "Board":
        """A board for notation, statements and arithmetic, which has no route to a further quantity."""
        return cls(sheet, numerals, lambda *_: None, lambda *_: iter(()))

    def attempt(self, write: Callable[[], object]) -> bool:
        """Writes a part of the page; or, if the route gives up, leaves the page and the derivation as they were."""
        records: Sequence[dict[Any, Any]] = (
            self.known,
            self.laws,
            self.tables,
            self.values,
            self.explained,
            self.lemmas,
            self.numbers,
            self.notation,
        )
        blocks, kept = list(self.blocks), [dict(record) for record in records]
        try:
            with self.sheet.undone_on_failure():
                write()
        except GIVING_UP:
            self.blocks = blocks
            for record, old in zip(records, kept, strict=True):
                record.clear()
                record.update(old)
            return False
        return True

    def has(self, name: Hashable) -> bool:
        """Whether the page has already given a quantity. The part being written then depends on that block."""
        self.cited.update([self.known[name]] if name in self.known else [])
        return name in self.known

    def begin_section(self) -> None:
        """Starts an answer's blocks, which join no paragraph before them."""
        self._start, self.cited = len(self.blocks), set()

    def links(self, steps: Sequence[Step], left: Expr | None = None, reason: str = "") -> tuple[Step, ...]:
        """Steps of one checked line as they are printed. Where some are left out, the rest join up."""
        last, found = self.printed(steps[0].before if left is None else left), list[Step]()
        is_rounded = False
        for step in steps:
            was_rounded, is_rounded = is_rounded, self.is_rounded(step.after)
            is_about = step.relation is Relation.EQUAL and (is_rounded or was_rounded)
            after = step.after if step.rule is Rule.HIGHEST_DENSITY else self.printed(step.after)
            if found and after == last:  # letters that print as the model's own symbols
                continue
            found.append(Step(step.rule, last, Relation.APPROXIMATE if is_about else step.relation, after, reason))
            last, reason = after, ""
        return tuple(found)

    def show(
        self, steps: Sequence[Step], left: Expr | None = None, reason: str = "", given: Sequence[Expr] = (), at: int = 0
    ) -> None:
        """The `reason` stands beside step number `at`."""
        links = enumerate(self.links(steps, left))
        first, *rest = (link._replace(reason=reason) if index == at else link for index, link in links)
        given = [self.within_domain(bound, [step.after for step in steps]) for bound in given]
        self.known[steps[0].before] = len(self.blocks)
        self.blocks.append(Working((first._replace(given=tuple(map(self.printed, given))), *rest), is_recap=True))

    def within_domain(self, bound: Expr, formulas: Sequence[Expr]) -> Expr:
        """λ > 0 for λ ≥ 0, beside a formula that takes the logarithm of λ or divides by it."""
        if type(bound) is not Le:
            return bound
        x, end = sorted(bound.args, key=lambda side: type(side) is not Symbol)
        for part in (part for formula in formulas for part in nodes.walk(formula)):
            if type(part) in (log, nodes.Ratio) and x in nodes.symbols_in(inner := part.args[-1]):
                with suppress(*GIVING_UP):
                    if self.read(nodes.substitute(inner, {x: end})).is_zero:
                        return nodes.compare(bound.args[0], "<", bound.args[1])
        return bound

    def equation(self, start: Expr, *sides: Expr, left: Expr | None = None, reason: str = "") -> None:
        """Checks and shows `start = side = … = value`."""
        is_probability = type(start) is Named and start.head == "P"
        self.show(self.line(start, *sides, probability=is_probability).steps, left, reason)

    def in_decimals(self, start: Expr, *sides: Expr, beside: Value | None = None) -> None:
        """Checks and shows `start = side = … = value`, with the value as `decimals` gives it, here and hereafter."""
        (number,) = self.decimals([self.read(start)], beside)
        self.numbers.update({start: number})
        self.show(self.line(start, *sides, number, ends=False).steps)

    def cell(self, *sides: Expr) -> Cell:
        """A table cell with these forms of one number, which a checked line has shown to be equal."""
        steps = self.links([Step(Rule.ALGEBRA, DATA, Relation.EQUAL, side) for side in dict.fromkeys(sides)])
        return Result(steps, len(steps))

    def table(
        self, header: Sequence[Text], rows: Sequence[Sequence[Cell]], footer: Sequence[Cell] = (), keys: int = 1
    ) -> None:
        def printed(cells: Sequence[Cell]) -> tuple[Cell, ...]:
            return tuple(cell if isinstance(cell, Result) else self.text(cell) for cell in cells)

        titles, cells = tuple(map(self.text, header)), tuple(map(printed, rows))
        self.blocks.append(Table(titles, cells, footer=printed(footer), is_recap=True, keys=keys))

    def text(self, parts: Sequence[str | Expr]) -> Text:
        return tuple(part if isinstance(part, str) else self.printed(part) for part in parts)

    def say(self, *parts: str | Expr, joins: bool = True) -> None:
        """A sentence, which `joins` the paragraph before it if there is one."""
        if joins and self.blocks[self._start :] and isinstance(last := self.blocks[-1], Paragraph):
            self.blocks[-1] = Paragraph((*last.text, " ", *self.text(parts)))
        else:
            self.blocks.append(Paragraph(self.text(parts)))

    def say_once(self, *parts: str | Expr) -> None:
        if (key := "".join(part for part in parts if isinstance(part, str))) not in self.explained:
            self.explained[key] = None
            self.say(*parts)

    @contextmanager
    def explaining_functions(self) -> Iterator[None]:
        """Says afterwards what each special function in the new equations is."""
        start = len(self.blocks)
        yield
        sides = [step.after for block in self.blocks[start:] if isinstance(block, Working) for step in block.steps]
        betas = [_BETA] if any(side.has(beta) for side in sides) else []
        for sentence in (*functions_in(sides), *betas):
            self.say_once("Here ", *sentence)
