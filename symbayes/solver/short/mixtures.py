"""An update of a mixture: each part by itself, and its weight by the probability that it gave the data.

A discrete unknown beside continuous ones makes a mixture too, with a part for each of its values.
"""

from contextlib import suppress

from sympy import Expr, S, Symbol

from symbayes.solver.inference.expectation import accumulated
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.bayes_tables import bayes_table, cases_to_show
from symbayes.solver.short.board import GIVING_UP, Board, Unfit
from symbayes.solver.short.parts import NormalSample, as_updated, averaged, family_of_part
from symbayes.solver.short.rows import Row, with_products
from symbayes.solver.short.samples import GroupUpdate
from symbayes.solver.short.statement import book_law
from symbayes.solver.short.tabulating import column
from symbayes.steps.display import indexed, infix
from symbayes.steps.nodes import Law, all_of
from symbayes.steps.outline import Text
from symbayes.steps.step import Role
from symbayes.writing.regions import describe

_MOST_WORKED = 3


def by_components(board: Board, update: GroupUpdate) -> None:
    """A few parts are each worked out. Of more, one is, and a table has the rest."""
    stage, pivots, (kept, shown) = update.stage, _pivots(update), cases_to_show(board, update)
    pieces = {index: stage.cases[index].piece for index in kept}
    weights = {i: board.worked_out([accumulated(p.weight, p.region, p.simplices)]) for i, p in pieces.items()}
    if any(weight.is_infinite or weight.is_zero for weight in weights.values()):
        raise Unfit
    priors = {index: family_of_part(board, piece.weight, piece) for index, piece in pieces.items()}
    laws = {index: family_of_part(board, stage.joint(index), piece) for index, piece in pieces.items()}
    parts, labels = _introduce(board, update, pivots, priors, shown)
    normal = _as_normal(board, update, priors)
    is_few = len(kept) <= _MOST_WORKED
    worked = kept if is_few else [next((i for i in shown if random_symbols(pieces[i].region)), shown[0])]
    if not is_few:
        board.say("For example", *(() if pivots else (", for ", *labels[worked[0]][0])), ",")
    if normal is None:
        values = [board.facts.value(stage.name(Role.SHARE, index)) / weights[index] for index in kept]
    else:
        values = [board.read(normal.density(index)) for index in kept]
    rows = []
    for i, prior, number in zip(kept, column(board, list(weights.values())), column(board, values), strict=True):
        name = None
        if i in worked and normal is not None:
            name = normal.show_density(i, parts[i])
        elif i in worked:
            name, form = averaged(board, update, i, pieces[i].weight / weights[i], parts[i], priors[i])
            number = form if board.read(form).free else number
        rows.append(Row(i, parts[i], prior, number, S.Zero, name=name, law=laws[i]))
    updated = {i: found for i, found in laws.items() if found is not None and i in shown}
    updated = updated if _asks_within_parts(board, list(pieces.values())) else {}
    cells = {i: (as_updated(board, priors[i] if i in worked else None, found),) for i, found in updated.items()}
    heads: list[Text] = [(x,) for x in pivots] or [("Part",)]
    last = (("Updated to",), {i: cells.get(i, ()) for i in shown}) if cells and not is_few else None
    bayes_table(board, update, with_products(board, update, rows), heads, labels, pivots, last)
    if normal is not None and updated:
        board.say("Each normal part is also updated by itself.")
        for index in (index for index in worked if index in updated):
            normal.show_update(index, parts[index], updated[index])
    elif is_few and cells:
        within: list[Text] = [(parts[i], " gives ", *cell) for i, cell in cells.items()]
        board.say("Each part is also updated by itself: ", *joined(within), ".")


def _as_normal(board: Board, update: GroupUpdate, priors: dict[int, Law | None]) -> NormalSample | None:
    found = list[NormalSample]()
    board.attempt(lambda: found.append(NormalSample(board, update, priors)))
    return next(iter(found), None)


def _introduce(
    board: Board, update: GroupUpdate, pivots: list[Symbol], priors: dict[int, Law | None], shown: list[int]
) -> tuple[dict[int, Expr], dict[int, list[Text]]]:
    """Says what the parts are. Gives each one's name, and the first cells of its row."""
    pieces, letter = {index: update.stage.cases[index].piece for index in priors}, board.free_symbol("H", "M")
    if pivots:
        ranging = listing([x for x in update.stage.symbols if x not in pivots])
        board.say("For each value of ", *listing(pivots), ", average the likelihood over ", *ranging, ".")
        events = {index: all_of(*describe(piece.region, pivots)) for index, piece in pieces.items()}
        return events, {i: [board.label(x, pieces[i].region.points[x]) for x in pivots] for i in shown}
    parts = {index: indexed(letter, S(index + 1)) for index in pieces}
    meanings = {i: (parts[i], ": ", *_meaning(update, pieces[i], priors[i])) for i in shown}
    if is_few := len(pieces) <= _MOST_WORKED:
        board.say("Split the prior into the parts ", *joined([*meanings.values()]), ".")
    board.say("The likelihood of a part is that of the data, averaged over it.")
    return parts, {index: [(parts[index],) if is_few else meanings[index]] for index in shown}


def _pivots(update: GroupUpdate) -> list[Symbol]:
    """The discrete unknowns, if their values tell the cases apart."""
    regions = [case.piece.region for case in update.stage.cases]
    pinned = [x for x in update.stage.symbols if all(x in region.points for region in regions)]
    return pinned if len({tuple(region.points[x] for x in pinned) for region in regions}) == len(regions) else []


def _asks_within_parts(board: Board, pieces: list[Piece]) -> bool:
    """Whether some question needs more than the probability of each part."""
    subjects = [(q.kind, board.graph.model.unfold(q.arguments[0])) for q in asked(board.graph) if q.kind != "evidence"]
    with suppress(*GIVING_UP):
        for kind, subject in subjects:
            owners = board.graph.structure.mentioned(subject)
            if kind in ("P", "bayes_factor") and not set(owners) & set(board.graph.structure.predicted):
                for piece in pieces:
                    board.facts.reader(piece.region).holds(subject)  # gives up where the event cuts a part
            elif any(owner.symbol not in piece.region.points for owner in owners for piece in pieces):
                return True
        return False
    return True


def _meaning(update: GroupUpdate, piece: Piece, prior: Law | None) -> Text:
    """Where a part lies, and its family."""
    ranging = random_symbols(piece.region)
    where = describe(piece.region, [x for x in update.stage.symbols if prior is None or x not in ranging])
    laws = [] if prior is None else [book_law(prior)]
    declared = [infix(ranging[0], "~", found) for found in laws if len(ranging) == 1]
    return listing([*([all_of(*where)] if where else []), *declared] or laws)
