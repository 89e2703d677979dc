"""An update by events alone: keep the outcomes in which they hold, and divide by their probability."""

from collections.abc import Callable, Iterator

from sympy import Expr, S

from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short import kernels
from symbayes.solver.short.board import Board, Hypotheses, Hypothesis, NamedLaw, Unfit
from symbayes.solver.short.counting import outcome, say_how_many
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.hypotheses import is_table
from symbayes.solver.short.needs import needed
from symbayes.solver.short.samples import GroupUpdate, chain_rule, kernel_in
from symbayes.solver.short.shifted import by_shifting
from symbayes.solver.short.tabulating import column, yes_first
from symbayes.steps.nodes import Listing, Named, all_of, named, node, ratio
from symbayes.steps.outline import Cell, Text
from symbayes.steps.step import Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import Value
from symbayes.writing.regions import describe

_MOST_LISTED, _MOST_ROWS, _MOST_PIECES = 12, 24, 3


def routes(update: GroupUpdate) -> Iterator[Callable[[Board, GroupUpdate], None]]:
    if update.events and not update.samples:
        yield from (_by_counting, _by_rows) if is_table(update) else (_by_truncating,)


def _chance_name(board: Board, update: GroupUpdate) -> Named:
    """The update's evidence, which the page prints as the probability of its events."""
    name, earlier = update.stage.name(Role.EVIDENCE), (named("earlier data"),) * bool(update.before.stop)
    board.notation[name] = named("P", all_of(*update.events), given=earlier)
    return name


def _values(update: GroupUpdate, case: int) -> list[Value]:
    return [update.stage.cases[case].piece.region.points[x] for x in update.stage.symbols]


def _in_order(board: Board, update: GroupUpdate) -> list[int]:
    return sorted(update.cases, key=lambda case: yes_first(board, update.stage.symbols, _values(update, case)))


def _labels(board: Board, update: GroupUpdate, case: int) -> list[Text]:
    return [board.label(*pair) for pair in zip(update.stage.symbols, _values(update, case), strict=True)]


def _record(
    board: Board, update: GroupUpdate, cases: list[int], products: list[Expr], shown: list[Expr], whole: Expr
) -> None:
    stage, rows = update.stage, []
    for case, product, printed in zip(cases, products, shown, strict=True):
        region = stage.cases[case].piece.region
        weight = board.facts.value(stage.name(Role.POSTERIOR, case), region)
        board.line(board.letter(S.One, weight), ratio(product, whole), printed, ends=False)
        event = all_of(*describe(region, stage.symbols))
        rows.append(Hypothesis(event, [Piece(region, weight)], weight, printed, product))
    board.tables[update.group, stage.stop] = Hypotheses(stage.symbols, rows, whole)
    board.known[update.group, stage.stop] = len(board.blocks) - 1


def _by_counting(board: Board, update: GroupUpdate) -> None:
    """Outcomes that were equally likely stay so. Too many to list are counted again for each question."""
    stage, event = update.stage, all_of(*update.events)
    weights = [case.piece.weight for case in update.before.cases if not case.piece.weight.is_zero]
    if update.before.stop or len(set(weights)) > 1 or not is_table(update._replace(stage=update.before)):
        raise Unfit
    kept = _in_order(board, update)
    say_how_many(board, len(weights), stage.symbols)
    if len(kept) <= _MOST_LISTED:
        outcomes = listing([outcome(board, stage.symbols, stage.cases[case].piece.region) for case in kept])
        rest = ", which stay equally likely." if kept[1:] else "."
        board.say("The event ", event, " leaves ", *outcomes, rest)
    else:
        board.say("The event ", event, f" leaves {len(kept):,} of them, which stay equally likely.")
    board.explained[f"{len(kept)} values of {list(stage.symbols)}"] = None
    name, counts = _chance_name(board, update), ratio(S(len(kept)), S(len(weights)))
    board.show(board.line(name, counts, probability=True).steps)
    if len(kept) <= _MOST_LISTED:
        _record(board, update, kept, [S.One] * len(kept), [S.One / len(kept)] * len(kept), S(len(kept)))


def _by_rows(board: Board, update: GroupUpdate) -> None:
    stage, event = update.stage, all_of(*update.events)
    kept = _in_order(board, update)
    if len(kept) > _MOST_ROWS:
        raise Unfit
    name, subject = _chance_name(board, update), node(Listing, *stage.symbols)
    shares = [board.facts.value(stage.name(Role.SHARE, case)) for case in kept]
    before, after = column(board, shares), column(board, [share / board.read(name) for share in shares])
    whole = board.number(board.read(name), rounded=any(map(board.is_rounded, before)))
    rows: list[list[Cell]] = []
    for case, prior, posterior in zip(kept, before, after, strict=True):
        board.line(stage.name(Role.SHARE, case), prior, ends=False)
        product = chain_rule(board, stage.cases[case].piece.region, prior, update.before.stop)
        product = [] if any(map(board.is_rounded, product)) else product
        rows.append([*_labels(board, update, case), board.cell(*product, prior), board.cell(posterior)])
    board.say("Only these outcomes have ", event, ". Divide the probability of each by their total, ", name, ".")
    if stage.symbols[1:] and any(map(board.is_rounded, before)) and not update.before.stop:
        board.say("Each probability is a product, with one factor for each variable.")
    titles = [(named("P", subject, given=given),) for given in (board.notation[name].given, board.sheet.questions.data)]
    footer = [("Total",), *[()] * (len(stage.symbols) - 1), board.cell(whole), board.cell(S.One)]
    board.known[name] = len(board.blocks)
    board.table([*((x,) for x in stage.symbols), *titles], rows, footer)
    _record(board, update, kept, before, after, whole)


def _by_truncating(board: Board, update: GroupUpdate) -> None:
    """f(x | E) = f(x)/P(E), where E holds."""
    stage, event, sheet = update.stage, all_of(*update.events), board.sheet
    pieces = [stage.cases[case].piece for case in update.cases]
    if update.before.stop or len(pieces) > _MOST_PIECES or any(piece.region.points for piece in pieces):
        raise Unfit
    variables = random_symbols(pieces[0].region)
    head = "p" if all(pieces[0].region.ranges[x].integer for x in variables) else "f"
    noun = ("joint " if variables[1:] else "") + ("mass function" if head == "p" else "density")
    board.say("Keep the ", noun, " where ", event, ", and divide it by the probability of that.")
    chance = named("P", event)
    questions, sheet.questions = sheet.questions, sheet.given(0)
    try:
        number = needed(board, chance)
    finally:
        sheet.questions = questions
    board.known[_chance_name(board, update)] = board.known[chance]
    for case, piece in zip(update.cases, pieces, strict=True):
        name, region = stage.name(Role.POSTERIOR, case), piece.region
        board.notation[name] = named(head, *name.arguments, given=questions.data)
        written = sheet.writer(region)(unabbreviated(piece.weight))
        if not is_readable(board, written):
            raise Unfit
        rule = ratio(update.before.name(Role.POSTERIOR, 0), chance)
        board.notation[rule.args[0]] = named(head, *name.arguments)
        sides = [rule] * (len(update.before.cases) == 1 and piece is pieces[0]) + [ratio(written, number)]
        with board.explaining_functions():
            board.show(board.line(name, *sides, region=region, ends=False).steps, given=describe(region, variables))
    board.known[update.group, stage.stop] = len(board.blocks) - 1
    if len(pieces) == len(variables) == 1:
        board.attempt(lambda: _name_family(board, name, pieces[0]))


def _name_family(board: Board, density: Named, piece: Piece) -> None:
    (x,) = density.arguments
    kernel = kernel_in(unabbreviated(piece.weight), x)
    if kernels.family_of(kernel, piece, board) is None:
        return by_shifting(board, density, kernel, piece.region)
    found = kernels.named_law(board, x)
    board.laws[board.sheet.questions.name("posterior", x)] = NamedLaw(found)
    return kernels.show_law(board, x, found)
