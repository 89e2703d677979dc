"""An update of a mixture: each part by itself, and its weight by the probability that it gave the data."""

from contextlib import suppress

from sympy import Expr, S, Symbol

from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.expectation import accumulated
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import GIVING_UP, Board, Unfit
from symbayes.solver.short.declared import formula_of, integral_by_constants
from symbayes.solver.short.excerpts import abridged
from symbayes.solver.short.hypotheses import Row, bayes_table, cases_to_show, with_products
from symbayes.solver.short.kernels import family_of, law_in_numbers
from symbayes.solver.short.likelihoods import arithmetic, likelihood_name
from symbayes.solver.short.samples import GroupUpdate, by_draws, kernel_in
from symbayes.solver.short.statement import book_law
from symbayes.solver.short.tabulating import column
from symbayes.steps import nodes
from symbayes.steps.display import indexed, infix
from symbayes.steps.nodes import all_of
from symbayes.steps.outline import Text
from symbayes.steps.step import Quantity, Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import Value
from symbayes.writing.regions import describe

_MOST_WORKED = 3


def by_components(board: Board, update: GroupUpdate) -> None:
    """A few parts are each worked out. Of more, one is, and a table has the rest."""
    stage, letter = update.stage, board.free_symbol("H", "M")
    kept, shown = cases_to_show(board, update)
    pieces = {index: stage.cases[index].piece for index in kept}
    weights = {i: board.worked_out([accumulated(p.weight, p.region, p.simplices)]) for i, p in pieces.items()}
    if any(weight.is_infinite or weight.is_zero for weight in weights.values()):
        raise Unfit
    priors = {index: _family(board, piece.weight, piece) for index, piece in pieces.items()}
    pivots, is_few = _pivots(update), len(kept) <= _MOST_WORKED
    if pivots:
        parts = {index: all_of(*describe(piece.region, pivots)) for index, piece in pieces.items()}
        labels = {i: [board.label(x, pieces[i].region.points[x]) for x in pivots] for i in shown}
        heads: list[Text] = [(x,) for x in pivots]
        ranging = listing([x for x in stage.symbols if x not in pivots])
        board.say("For each value of ", *listing(pivots), ", average the likelihood over ", *ranging, ".")
    else:
        parts = {index: indexed(letter, S(index + 1)) for index in kept}
        meanings = {index: _meaning(update, pieces[index], priors[index]) for index in shown}
        labels = {i: [(parts[i],)] if is_few else [(parts[i], ": ", *meanings[i])] for i in shown}
        heads = [("Part",)]
        if is_few:
            board.say("Split the prior into the parts ", *joined([(parts[i], ": ", *meanings[i]) for i in shown]), ".")
        board.say("The likelihood of a part is that of the data, averaged over it.")
    worked = kept if is_few else [next((i for i in shown if random_symbols(pieces[i].region)), shown[0])]
    if not is_few:
        example = () if pivots else (", for ", *labels[worked[0]][0])
        board.say("For example", *example, ",")
    values = [board.facts.value(stage.name(Role.SHARE, index)) / weights[index] for index in kept]
    rows = []
    for index, prior, number in zip(kept, column(board, list(weights.values())), column(board, values), strict=True):
        name = None
        if index in worked:
            density = pieces[index].weight / weights[index]
            name, form = _averaged(board, update, index, density, parts[index], priors[index])
            number = form if board.read(form).free else number
        after = _family(board, stage.joint(index), pieces[index])
        rows.append(Row(index, parts[index], prior, number, S.Zero, name=name, law=after))
    laws = {row.case: () if row.law is None else (book_law(row.law),) for row in rows}
    has_laws = any(laws.values()) and _asks_beyond(board, pivots)
    last = (("Updated to",), laws) if has_laws else None
    bayes_table(board, update, with_products(board, update, rows), heads, labels, pivots, last)


def _pivots(update: GroupUpdate) -> list[Symbol]:
    """The discrete unknowns, if their values tell the cases apart."""
    regions = [case.piece.region for case in update.stage.cases]
    pinned = [x for x in update.stage.symbols if all(x in region.points for region in regions)]
    return pinned if len({tuple(region.points[x] for x in pinned) for region in regions}) == len(regions) else []


def _asks_beyond(board: Board, pivots: list[Symbol]) -> bool:
    """Whether some question may need more than the probability of each value of the pivots."""
    formulas = (board.graph.model.unfold(part) for question in asked(board.graph) for part in question.arguments)
    return any(nodes.symbols_in(formula) - {*pivots, *board.facts.everywhere.ranges} for formula in formulas)


def _meaning(update: GroupUpdate, piece: Piece, prior: nodes.Law | None) -> Text:
    """Where a part lies, and its family."""
    ranging = random_symbols(piece.region)
    where = describe(piece.region, [x for x in update.stage.symbols if prior is None or x not in ranging])
    laws = [] if prior is None else [book_law(prior)]
    return listing(
        [*([all_of(*where)] if where else []), *(infix(ranging[0], "~", found) for found in laws if len(ranging) == 1)]
        or laws
    )


def _family(board: Board, density: Value, piece: Piece) -> nodes.Law | None:
    variables = random_symbols(piece.region)
    found = family_of(kernel_in(density, *variables), piece, board) if variables else None
    if found is not None and found.family == "Beta" and found.arguments == (1, 1):
        return nodes.law("Uniform", [S.Zero, S.One])
    return None if found is None else law_in_numbers(board, found)


def _averaged(
    board: Board, update: GroupUpdate, index: int, prior: Value, part: Expr, family: nodes.Law | None
) -> tuple[Expr, Expr]:
    """Shows the likelihood of one part of a mixture. Gives its name, and its number as that is printed."""
    stage, sheet = update.stage, board.sheet
    piece, name = stage.cases[index].piece, stage.name(Role.LIKELIHOOD, index)
    value, printed = board.facts.value(name, piece.region), likelihood_name(board, update, part)
    if not random_symbols(piece.region):
        letter, sides = board.letter(printed, value), []
        with suppress(*GIVING_UP):
            sides = [arithmetic(board, update, piece.region)]
        board.show(board.line(letter, *sides, ends=not (sides and value.free)).steps)
        return letter, sides[0] if sides and value.free else board.number(value)
    if family is not None and len(ranging := random_symbols(piece.region)) == 1:
        names = list[Expr]()

        def by_constants() -> None:
            (x,), factor = ranging, by_draws(board, update, piece.region)
            density = formula_of(board, family, x) if x in prior.free else board.number(prior)
            names.append(integral_by_constants(board, printed, factor, family, x, density))

        if board.attempt(by_constants):
            return names[0], board.number(board.read(names[0]))
    area = accumulated(unabbreviated(value) * prior, piece.region, piece.simplices)
    line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), sheet.writer()(area))
    work_out(line, [area])
    sheet.hide(line.with_decimal(always=True))
    board.notation[line.start] = printed
    with board.explaining_functions():
        board.show(abridged(board, line))
    return line.start, board.number(line.value)
