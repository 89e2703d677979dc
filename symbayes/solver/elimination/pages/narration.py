"""What every part of an elimination's page needs: the board, the names of factors, and how much to show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from sympy import Add, Expr, Integer, Max, Min, Mul, S, Symbol

from symbayes.model.events import event_of
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.messages import Messages
from symbayes.solver.elimination.pages.entries import TableEntries
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board
from symbayes.steps.display import Dots, phrase
from symbayes.steps.nodes import DATA, Listing, Rounded, Word, compare, named, node, substitute, walk
from symbayes.steps.outline import Table, Text
from symbayes.steps.step import Relation, Rule, Step

Item = TypeVar("Item")
DOTS = node(Dots)


class Allowance(NamedTuple):
    """The most that a page shows of each kind of thing."""

    names: int
    factors: int
    starting_cells: int
    worked_steps: int
    listed_steps: int
    cells: int
    terms: int
    rows: int
    times: int
    worked_questions: int
    worked_entries: int

    def some(self, items: Sequence[str | Expr]) -> Text:
        """A list in words, with the rest counted if it is long."""
        most = self.names
        return listing(items if len(items) <= most else [*items[: most // 2], f"{len(items) - most // 2:,} more"])


SHORT = Allowance(12, 16, 80, 8, 12, 16, 6, 12, 32, 4, 1)
FULL = Allowance(500, 120, 2_000, 200, 500, 100, 12, 200, 1_000, 40, 16)


class Narration:
    """The account of one network: a model given some data and a condition. `numbers` has each message's number."""

    def __init__(
        self, board: Board, entries: TableEntries, plan: Messages, extent: Allowance, numbers: dict[Factor, int]
    ) -> None:
        self.board, self.entries, self.plan, self.extent, self.numbers = board, entries, plan, extent, numbers
        self.network, self.symbols = entries.network, entries.network.declarations.symbols
        self.given: tuple[Expr, ...] = ()

    def value(self, x: int, place: int) -> Expr:
        """One of a variable's values, as a table has it."""
        at = written(self.network.domains[x][place])
        return Word("no" if at is S.Zero else "yes") if self.symbols[x] in self.board.events else at

    def subject(self, x: int) -> Expr:
        """A variable, or the formula of which it is the last partial result."""
        formula = self.network.declarations.partial_sums.get(self.symbols[x])
        return formula if type(formula) in (Add, Mul, Min, Max) else self.symbols[x]

    def event(self, x: int, place: int) -> Expr:
        return compare(self.symbols[x], "=", written(self.network.domains[x][place]))

    def name(self, factor: Factor, key: Mapping[int, int] | None = None) -> Expr:
        """A factor as a book names it; or its entry at a key."""
        name, declarations = factor.name, self.network.declarations
        if name.head == "m":
            number = Integer(self.numbers.setdefault(factor, len(self.numbers) + 1))
            arguments = [self.value(x, key[x]) if key and x in key else self.symbols[x] for x in factor.scope]
            return named(self.board.free_symbol("m", "g", "phi").name, *arguments, sub=[number])
        if name.head == "L":
            seen = declarations.model.observations[name.subscripts[0].p - 1]
            is_one = len(seen.draws) == 1 and seen.draws[0].count is S.One
            data = event_of(seen, seen.draws[0].outcome) if is_one else phrase(DATA, "on", seen.variable.symbol)
            return named("P", data, given=name.arguments)
        name = substitute(name, declarations.links) if name.head in ("g", "I") else name
        if name.head == "g":
            return name.arguments[0]
        if name.head == "I":
            self.board.say_once("Here ", named("I", DOTS), " is 1 if what it holds is true, and otherwise 0.")
        return name

    def equation(self, left: Expr, *sides: Expr, reason: str = "") -> None:
        """Shows a line whose numbers the checker has seen. It has ≈ from the first that is rounded."""
        steps, is_about = list[Step](), False
        for side in sides:
            is_about = is_about or is_rounded(side)
            relation = Relation.APPROXIMATE if is_about else Relation.EQUAL
            steps.append(Step(Rule.ALGEBRA, steps[-1].after if steps else left, relation, side))
        self.board.show(steps, reason=reason)

    def table(
        self, header: Sequence[Text], rows: Sequence[Sequence[Text]], footer: Sequence[Text] = (), caption: Text = ()
    ) -> None:
        cells = (part for row in (*rows, footer) for cell in row for part in cell)
        if any(type(part) is Rounded for part in cells):
            figures = f"{self.board.sheet.digits} figure" + "s" * (self.board.sheet.digits > 1)
            self.board.say_once(f"Long numbers are shown to {figures}, but are used unrounded.")
        self.board.table(header, rows, footer)
        self.board.blocks[-1] = replace(
            cast(Table, self.board.blocks[-1]), is_compact=True, caption=self.board.text(caption)
        )


def is_rounded(expr: Expr) -> bool:
    return any(type(part) is Rounded for part in walk(expr))


def abridged(items: Sequence[Item], most: int, kept: Iterable[int] = (), ends: int = 4) -> Iterator[Item | None]:
    """The items if they are few. Otherwise the first and last few and those at `kept`, with None for each gap."""
    count = len(items)
    places = range(count) if count <= most else sorted({*range(ends), *kept, *range(count - ends // 2, count)})
    last = -1
    for place in (place for place in places if 0 <= place < count):
        yield from [None] if place > last + 2 else items[last + 1 : place]
        yield items[place]
        last = place


def with_dots(items: Sequence[Expr], most: int = 4, dots: Expr = DOTS) -> list[Expr]:
    return list(items) if len(items) <= most else [*items[: 1 + (most > 3)], dots, items[-1]]


def run_of(symbols: Sequence[Symbol], most: int = 4) -> Expr:
    """x₁, x₂, …, xₙ."""
    return node(Listing, *with_dots(symbols, most, Word("…")))
