"""A model and its questions as a sheet poses them: in the short page's words, but with nothing cut short."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sympy import Expr, S

from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Observation
from symbayes.solver.pages.plates import indexed_data
from symbayes.solver.short.board import Board
from symbayes.solver.short.statement import state, state_data
from symbayes.steps.nodes import Law, law, named, substitute, walk
from symbayes.steps.outline import Block, Heading, Paragraph, Statement, Statements
from symbayes.teaching.wording import Narrator

_SHORT_LIST = 20
# Books differ on these families' parameters, which are given these letters in order.
_LETTERS = {
    "InverseGamma": "a b",
    "Pareto": "a m",
    "Weibull": "k s",
    "LogNormal": "m s",
    "NegativeBinomial": "r p",
    "Geometric": "p m",
    "BetaBinomial": "n a b",
}


def posed(narrator: Narrator, has_story: bool) -> list[Block]:
    """The model, and then each question after the data that it is asked of."""
    board, observations = narrator.board, narrator.model.observations
    if has_story:
        board.say("In symbols:")
    state(board, is_whole=True)
    _state_long_tables(board)
    numbered = sorted(enumerate(narrator.questions, start=1), key=lambda pair: narrator.observed_by(pair[1]))
    reached = None
    for seen, stage in groupby(numbered, lambda pair: narrator.observed_by(pair[1])):
        _state_all_data(board, observations[reached:seen], is_first=not reached)
        if reached is None:
            board.blocks += [*_conventions(board), Heading(("Questions",))]
        board.blocks += (Paragraph((f"({n}) Find ", *narrator.sought(question), ".")) for n, question in stage)
        board.begin_section()
        reached = seen
    return board.blocks


def _state_long_tables(board: Board) -> None:
    for variable in board.graph.model.variables:
        found = variable.law
        if found.family == "Table" and len(found.arguments) > _SHORT_LIST:
            rows = [[(part,) for part in entry.args] for entry in found.arguments]
            board.table([(variable.symbol,), ("Weight",)], rows)


def _state_all_data(board: Board, observations: Sequence[Observation], is_first: bool) -> None:
    """A solution may cut long data short, but a student needs it all."""
    rest = indexed_data(board.graph.model, observations)[1]
    others = set(map(id, rest))
    state_data(board, [seen for seen in observations if id(seen) not in others], is_first, is_whole=True)
    observations = rest
    short = [observation for observation in observations if len(observation.draws) <= _SHORT_LIST]
    for start in range(0, len(short), _SHORT_LIST):
        state_data(board, short[start : start + _SHORT_LIST], is_first)
    for observation in (observation for observation in observations if len(observation.draws) > _SHORT_LIST):
        parts: list[str | Expr] = []
        for outcome, count in observation.draws:
            parts += [", ", outcome] if count is S.One else [", ", outcome, " (", count, " times)"]
        board.say("We observe these values of ", observation.variable.symbol, ": ", *parts[1:], ".")


def _conventions(board: Board) -> Iterator[Block]:
    """The formula of each family that books do not agree on."""
    used = {part.family: part for v in board.graph.model.variables for part in walk(v.law) if type(part) is Law}
    for name in filter(used.__contains__, _LETTERS):
        family, general = (
            FAMILIES[name],
            law(
                name,
                [board.free_symbol(letter, letter.upper()) for letter in _LETTERS[name].split()],
                used[name].keywords,
            ),
        )
        x = board.free_symbol("x", "z", "u")
        values = {**family_arguments(family, general), X: x}
        lo, hi = (substitute(end, values) for end in (family.lo, family.hi))
        where = (" from ", lo, " up") if hi.is_infinite else (" from ", lo, " to ", hi)
        kind = "the mass function, for whole " if family.discrete else "the density, for "
        yield Paragraph(("Here ", general, f" has {kind}", x, *where, ","))
        yield Statements(
            (Statement(named("p" if family.discrete else "f", x), "=", substitute(family.density, values)),)
        )
