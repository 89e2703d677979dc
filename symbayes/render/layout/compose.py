"""Turns the outline into the parts that every format prints."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sympy import Basic, Symbol

from symbayes.model.model import Model
from symbayes.render.layout import boxes
from symbayes.render.layout.chains import Chain, Link, chains_of
from symbayes.render.layout.displays import Display, displays_of
from symbayes.render.layout.ending import answer_chains, closing_line
from symbayes.render.layout.formulas import Typesetter
from symbayes.render.layout.grids import Grid, grids_of
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.names import short_spellings
from symbayes.render.layout.prose import Run, run_of, wrappable
from symbayes.render.layout.sets import collections_in
from symbayes.steps.charts import Diagram, PlotsHere
from symbayes.steps.derivation import Checked, Derivation
from symbayes.steps.display import extreme_of, over
from symbayes.steps.nodes import vector
from symbayes.steps.outline import Block, Heading, Paragraph, Statements, Table, Unshown, Working
from symbayes.steps.step import Verdict
from symbayes.writing.blocks import BookNotation, Conclusion


class Section(NamedTuple):
    """A heading."""

    title: Run
    level: int


class Prose(NamedTuple):
    """A paragraph."""

    run: Run


class Figure(NamedTuple):
    """Some pictures, each in the markup of a format that shows them."""

    pictures: Sequence[str]


class Closing(NamedTuple):
    """The last line of a page, which says what the checker found."""

    text: str


_PLACES = (Diagram, PlotsHere)
Part = Section | Prose | Display | Grid | Figure | Closing


def typesetter_for(derivation: Derivation, medium: Medium) -> Typesetter:
    notations = [block for block in derivation.outline if isinstance(block, BookNotation)]
    printed: dict[int | str, Basic] = {id(part): shown for block in notations for part, shown in block.printed}
    printed.update((x.name, new) for x, new in spellings(derivation.problem).items())
    printed |= _totals(derivation)
    digits = notations[0].most_digits if notations else None
    return Typesetter(0 if medium.flat else 2, collections_in(derivation), derivation.has_decimals, printed, digits)


def spellings(problem: object) -> dict[Symbol, Symbol]:
    """The model's names that a book would spell otherwise."""
    if not isinstance(problem, Model) or problem.plates:  # a plate has names of its own, such as lam_i
        return {}
    symbols = [item.symbol for items in (problem.variables, problem.assumptions) for item in items]
    names = {x.name for x in (*symbols, *dict(problem.definitions))}
    return {Symbol(name): Symbol(new) for name, new in short_spellings(names).items()}


def _totals(derivation: Derivation) -> dict[int | str, Basic]:
    """How each total of any sample is printed, by its symbol's name: ∑yᵢ for sum(y)."""
    shown: dict[int | str, Basic] = {}
    for found in getattr(derivation.problem, "symbolic_lists", ()):
        for symbol, kind, kernel in found.totals:
            if kind in ("sum", "prod"):
                shown[symbol.name] = over("∑", kernel) if kind == "sum" else vector([over("∏", kernel)])
            elif kind != "count":
                *bound, _ = kernel.args or [kernel]
                shown[symbol.name] = extreme_of(kind, found.name, found.size, *bound)
    return shown


def compose(
    checked: Checked,
    medium: Medium,
    outline: Sequence[Block] | None = None,
    pictures: Sequence[str] = (),
    typesetter: Typesetter | None = None,
) -> Iterator[Part]:
    """The parts of the whole outline, or of `outline` in its place, and then the ending.

    `pictures` has one for each diagram, and then the plots, which go at the end unless a block says where.
    A `typesetter` that has set the page before has its formulas ready.
    """
    derivation = checked.derivation
    typesetter = typesetter or typesetter_for(derivation, medium)
    verdicts = zip(derivation.steps, checked.verdicts, strict=True)
    unchecked = {id(step) for step, verdict in verdicts if verdict is Verdict.UNCHECKED}
    blocks, waiting = list(derivation.outline if outline is None else outline), list(pictures)
    blocks = [block for block in blocks if not isinstance(block, Unshown) or (pictures and type(block) in _PLACES)]
    last = [blocks.pop()] if blocks and isinstance(blocks[-1], Conclusion) else []
    for kind, run in groupby(blocks, type):
        if kind is Working:  # with nothing between them, they share one alignment
            steps = [block.steps for block in run if isinstance(block, Working)]
            yield from displays_of((c for part in steps for c in chains_of(part, typesetter, unchecked)), medium)
        elif kind is Diagram:
            yield Figure([waiting.pop(0) for _ in run])
        elif kind is PlotsHere:  # on a page with no diagrams after it
            yield from [Figure(waiting)] * bool(waiting)
            waiting = []
        else:
            yield from (part for block in run for part in _parts(block, typesetter, unchecked, medium))
    shortened = outline is not None
    answers = answer_chains(checked, typesetter) if len(derivation.answers) + shortened > 1 else []
    if len(answers) + shortened > 1:
        yield Section(("Answers",), 1)
        yield from displays_of(answers, medium)
    yield from (part for block in last for part in _parts(block, typesetter, unchecked, medium))
    if waiting:
        yield Figure(waiting)
    if closing := closing_line(checked):
        yield Closing(closing)


def last_working(parts: Sequence[Part]) -> Part | None:
    """The display or table that stays with the last sentence and the closing line, lest they have a page alone."""
    match parts[-3:]:
        case [*_, Display() | Grid() as last, Closing()] | [Display() | Grid() as last, Prose(), Closing()]:
            return last
    return None


def _parts(block: Block, typesetter: Typesetter, unchecked: set[int], medium: Medium) -> Iterator[Part]:
    match block:
        case Heading(text, level):
            yield Section(wrappable(run_of(text, typesetter.small), medium.width * 0.6, medium), level)
        case Paragraph(text):
            room = medium.width * (1 if medium.flat else 0.6)  # a ragged edge has room for a whole formula
            yield Prose(wrappable(run_of(text, typesetter.small), room, medium))
        case Statements(statements):
            chains = (
                Chain(
                    typesetter.box(line.left),
                    [Link(boxes.relation(line.relation), typesetter.box(line.right), line.note)],
                )
                for line in statements
            )
            yield from displays_of(chains, medium)
        case Table():
            yield from grids_of(block, typesetter, unchecked, medium)
